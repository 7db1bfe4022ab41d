package governor

import (
	"path"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// A use is a path that a call works on.
type use struct {
	path  string // as shell.Resolve spells it
	shown bool   // its content can be in the output
	tree  bool   // and so can that of the files below it
}

// Commands, by what they do with the files that they are given.
const (
	printers  = "cat tac nl head tail less more bat batcat type get-content gc strings xxd od hexdump base64 base32 sort uniq cut tr paste diff cmp column rev fold dd openssl gpg import-csv zcat"
	searchers = "grep egrep fgrep rg ag ack select-string sls findstr"
	filters   = "sed awk gawk jq yq"
	copiers   = "cp mv ln install copy move copy-item move-item"
	archivers = "tar zip 7z gzip compress-archive"
	talkers   = "echo printf write-host write-output : cd pushd export eval trap which"
	handlers  = "ls ll dir tree stat file du wc test [ find fd chmod chown chgrp touch mkdir rm rmdir del shred truncate tee realpath readlink dirname basename " +
		"md5sum sha1sum sha256sum shasum source . ssh scp sftp rsync ssh-add ssh-keygen ssh-copy-id keytool direnv dotenv code open vi vim nano icacls " +
		"docker podman docker-compose kubectl helm curl wget npm pnpm yarn gh virtualenv get-childitem gci test-path remove-item new-item set-content add-content out-file"
)

var (
	pathKey = shell.Pattern(`(?:path|file|filename|dir|directory|folder|uri|url|glob)s?$|^(?:source|src|target|destination|location|include|cwd)$`)
	// loadOption marks a file that a program loads for its own use, or leaves out.
	loadOption = shell.Pattern(`(?i)^-(?:[ie]|-?[\w-]*(?:env|key|cert|config|identity|cred|exclude|ignore|out|secret)[\w-]*)$`)
	readsCode  = shell.Pattern(`(?i)\bopen\b|read|\bload\b|\.load|dotenv_values|file_get_contents|\bglob\b|connect\(`)
	pathLike   = shell.Pattern(`[^\s"'();|&<>=,]+`)
	// namesPath is a line of code that keeps a path for later.
	namesPath = shell.Pattern(`^\s*for\b|=\s*(?:r?['"\[]|[\w.]*[pP]ath)`)
	// quietCode is a use of a file that shows nothing of it.
	quietCode = shell.Pattern(`(?:load_dotenv|\.config|exists\w*|isfile|\.write\w*|appendFile\w*|chmod)\s*\([^()]*\)|open\([^()]*,\s*['"][wax]b?['"]\s*\)`)
)

// uses returns the paths that a call works on.
func uses(call router.Call) []use {
	args := parseArguments(call.Arguments)
	var out []use
	for _, script := range scripts(call, args) {
		out = append(out, scriptUses(script)...)
		if !script.Complete {
			// What was not read may show any file that it names.
			for _, p := range pathLike().FindAllString(strings.Join(args.all(commandKeys+" "+inputKeys), " "), -1) {
				out = append(out, use{shell.Resolve(".", p), true, true})
			}
		}
	}
	shown := !named(call.Name, "write create delete remove move rename copy list ls glob stat info mkdir append tree") &&
		args.first("command") != "create" && args.first("outputmode") != "files_with_matches"
	base := shell.Resolve(".", args.first(dirKeys))
	for _, f := range args {
		free := f.key == "input" && !shellName(call.Name) && !codeName(call.Name)
		isPath := free || pathKey().MatchString(f.key) && !strings.HasPrefix(f.key, "exclude") ||
			f.key == "pattern" && named(call.Name, "glob") || f.key == "name" && named(call.Name, "file")
		for _, value := range f.values {
			remote := strings.Contains(value, "://") && !strings.HasPrefix(strings.ToLower(value), "file:")
			if !isPath || remote || strings.Contains(value, "\n") {
				continue
			}
			u := use{path: shell.Resolve(base, strings.TrimSpace(value)), shown: shown, tree: true}
			if shell.Among(f.key, dirKeys) {
				u.path, u.shown = shell.Resolve(".", value), named(call.Name, "grep search")
			}
			out = append(out, u)
		}
	}
	return out
}

// readsFile reports whether a call does nothing but show a file.
func readsFile(call router.Call) bool {
	args := parseArguments(call.Arguments)
	if named(call.Name, "read view open cat") || named(call.Name, "get") && named(call.Name, "file") || args.first("command") == "view" {
		return slices.ContainsFunc(args, func(f field) bool { return f.key == "input" || pathKey().MatchString(f.key) })
	}
	all := scripts(call, args)
	return len(all) == 1 && !slices.ContainsFunc(all[0].Commands, func(c *shell.Command) bool {
		return !c.Is(printers + " sed cd " + shell.Shells)
	})
}

func scriptUses(script *shell.Script) []use {
	var out []use
	// Output reaches the result unless it is captured, and then only if something prints it.
	printed, consumed := map[*shell.Command]bool{}, map[*shell.Command]bool{}
	dumpsEnv := false
	for _, c := range script.Commands {
		dumpsEnv = dumpsEnv || showsEnvironment(c) || c.Name == "printenv"
		for _, from := range c.Subs {
			printed[from] = printed[from] || c.Is(talkers+" "+printers) && !c.Is("eval export") && !redirected(c)
		}
		for _, from := range c.Piped {
			consumed[from] = consumed[from] || redirected(c) || c.Is("wc pbcopy sha256sum md5sum ssh-add")
		}
	}
	copies := map[string][]use{}
	for _, c := range script.Commands {
		used := commandUses(c)
		for _, u := range used {
			used = append(used, reuse(copies[u.path], u.shown)...)
		}
		for _, target := range outputs(c) {
			copies[target] = used[:min(len(used), 64)]
		}
		quiet := (c.Captured && !printed[c] && !dumpsEnv) || consumed[c] || redirected(c)
		for _, u := range used {
			u.shown = u.shown && !quiet || dumpsEnv && c.Is("source .")
			out = append(out, u)
		}
	}
	return out
}

// reuse returns the files that a copy was made of, as used through that copy.
func reuse(originals []use, shown bool) []use {
	out := slices.Clone(originals)
	for i := range out {
		out[i].shown = shown
	}
	return out
}

func showsEnvironment(c *shell.Command) bool {
	return c.Is("env printenv set") && len(c.Args) == 0 || c.Is("get-childitem gci dir") && c.Has("env:")
}

func redirected(c *shell.Command) bool {
	return slices.ContainsFunc(slices.Concat(c.Writes, c.Appends), func(to string) bool {
		return !shell.Among(to, "/dev/stdout /dev/stderr /dev/tty 1 2")
	})
}

// outputs returns the files that a command writes.
func outputs(c *shell.Command) []string {
	out := slices.Concat(c.Writes, c.Appends)
	switch operands := c.Operands(""); {
	case c.Is("tee out-file set-content"):
		out = append(out, operands...)
	case c.Is(copiers) && len(operands) > 1:
		to := operands[len(operands)-1]
		out = append(out, to, to+"/"+path.Base(operands[0]))
	case c.Is(archivers):
		out = append(out, c.Values("-f --file -destinationpath")...)
		for _, operand := range operands {
			if archiveName().MatchString(operand) {
				out = append(out, operand)
			}
		}
	case c.Is("openssl gpg base64"):
		out = append(out, c.Values("-out -o --output")...)
	}
	return resolve(c, out)
}

var archiveName = shell.Pattern(`\.(?:zip|tar|tgz|gz|7z|bz2|xz|zst)$`)

func resolve(c *shell.Command, paths []string) []string {
	out := make([]string, len(paths))
	for i, p := range paths {
		out[i] = shell.Resolve(c.Dir, p)
	}
	return out
}

// commandUses returns the paths that one command works on.
func commandUses(c *shell.Command) []use {
	var out []use
	add := func(shown, tree bool, paths ...string) {
		for _, p := range resolve(c, paths) {
			out = append(out, use{p, shown, tree})
		}
	}
	add(!c.Is(handlers) || c.Name == "tee", false, c.Reads...)
	add(false, false, slices.Concat(c.Writes, c.Appends)...)
	if c.Each && c.Is(printers+" "+searchers+" "+filters) || c.Is(printers) && len(c.Subs) > 0 {
		for _, lister := range shell.Upstream(c.Piped, c.Subs) {
			add(true, true, listed(lister)...)
		}
	}
	switch operands := c.Operands("--exclude --exclude-dir"); {
	case c.Is(talkers), c.Is(shell.Shells) && c.File == "":
	case c.Is(searchers):
		files := c.Operands("-e -f -A -B -C -m -g -t --glob --include --exclude --exclude-dir --regexp -pattern")
		if len(files) > 0 && !c.Has("-e -f --regexp -pattern") || len(files) > 0 && (slices.Contains(c.Args, "-E") || slices.Contains(c.Args, "-F")) && !slices.Contains(c.Args, "-e") {
			files = files[1:]
		}
		tree := c.Short("rR") || c.Has("--recursive /s") || c.Is("rg ag ack")
		if len(files) == 0 && tree {
			files = []string{"."}
		}
		quiet := !c.Is("select-string sls") && c.Short("qlLc") || c.Has("--quiet --count --files --files-with-matches")
		add(!quiet, tree, slices.Concat(files, c.Values("--include -g --glob"))...)
	case c.Is(filters):
		if files := c.Operands("-F -v"); len(files) > 0 {
			add(!c.Short("i"), false, files[1:]...)
		}
	case c.Code != "":
		add(true, true, codePaths(c.Code)...)
		add(true, false, slices.DeleteFunc(operands, func(a string) bool { return a == c.Source })...)
	case c.Name == "git":
		shown := c.Has("show diff blame cat-file grep -p")
		for _, operand := range c.Operands("-m --message --grep") {
			add(shown, false, operand[strings.LastIndexByte(operand, ':')+1:])
		}
	case c.Is(archivers):
		add(c.Has("- --stdout") || c.Name == "gzip" && c.Short("c"), true, operands...)
	case c.Is(handlers + " " + copiers), c.Has("venv"):
		for _, operand := range operands {
			add(strings.HasPrefix(operand, "file:") || c.Has("/dev/stdout"), true, operand)
		}
	default:
		for i, arg := range c.Args {
			option, value, joined := strings.Cut(arg, "=")
			if !joined {
				if value, option = arg, ""; i > 0 {
					option = c.Args[i-1]
				}
			}
			if value != "" && value[0] != '-' && !strings.Contains(value, "://") {
				loaded := loadOption().MatchString(option) && (!c.Is(printers) || c.Name == "openssl") || option == "of"
				add(!loaded, c.Name == "diff", value)
			}
		}
	}
	return out
}

// listed returns patterns for the files that a command lists.
func listed(c *shell.Command) []string {
	if c.Is("ls dir gci get-childitem") {
		return c.Operands("")
	}
	if c.Name != "find" {
		return nil
	}
	var out []string
	names := findNames(c)
	for _, root := range findRoots(c) {
		if len(names) == 0 {
			out = append(out, root)
		}
		for _, name := range names {
			out = append(out, root+"/"+name)
		}
	}
	return out
}

func findRoots(c *shell.Command) []string {
	var roots []string
	for _, arg := range c.Args {
		if shell.Among(arg, "-L -H -P") {
			continue
		}
		if arg == "" || strings.ContainsAny(arg[:1], "-(!") {
			break
		}
		roots = append(roots, arg)
	}
	if len(roots) == 0 {
		return []string{"."}
	}
	return roots
}

func findNames(c *shell.Command) []string {
	var names []string
	for i := 1; i < len(c.Args); i++ {
		if shell.Among(c.Args[i-1], "-name -iname") && (i < 2 || !shell.Among(c.Args[i-2], "! -not")) {
			names = append(names, c.Args[i])
		}
	}
	return names
}

// codePaths returns the strings that a program may open, alone and joined as parts of a path.
func codePaths(code string) []string {
	code = quietCode().ReplaceAllString(code, "")
	if !readsCode().MatchString(code) {
		return nil
	}
	var out []string
	for line := range strings.Lines(code) {
		if !readsCode().MatchString(line) && !namesPath().MatchString(line) {
			continue
		}
		literals := shell.Literals(line)
		for i, literal := range literals {
			if out = append(out, literal); i > 0 {
				out = append(out, literals[i-1]+"/"+literal)
			}
			if strings.HasPrefix(literal, "/.") {
				out = append(out, "~"+literal)
			}
		}
	}
	return out
}
