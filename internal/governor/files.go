package governor

import (
	"path"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// Commands, by what they do with the files that they are given.
const (
	printers         = "cat tac nl head tail less more bat batcat type get-content gc strings xxd od hexdump base64 base32 sort uniq cut tr paste diff cmp column rev fold dd openssl gpg import-csv zcat"
	searchers        = "grep egrep fgrep rg ag ack select-string sls findstr"
	filters          = "sed awk gawk jq yq"
	copiers          = "cp mv ln install copy move copy-item move-item"
	archivers        = "tar zip 7z gzip compress-archive"
	textOnlyCommands = "echo printf write-host write-output : cd pushd export eval trap which"
	fileManagers     = "ls ll dir tree stat file du wc test [ find fd chmod chown chgrp touch mkdir rm rmdir del shred truncate tee realpath readlink dirname basename " +
		"md5sum sha1sum sha256sum shasum source . ssh scp sftp rsync ssh-add ssh-keygen ssh-copy-id keytool direnv dotenv code open vi vim nano icacls " +
		"docker podman docker-compose kubectl helm curl wget npm pnpm yarn gh virtualenv get-childitem gci test-path remove-item new-item set-content add-content out-file"
)

var (
	// loadOption marks a file that a program loads for its own use, or leaves out.
	loadOption = shell.Pattern(`(?i)^-(?:[ie]|-?[\w-]*(?:env|key|cert|config|identity|cred|exclude|ignore|out|secret)[\w-]*)$`)
	readsCode  = shell.Pattern(`(?i)\bopen\b|read|\bload\b|\.load|dotenv_values|file_get_contents|\bglob\b|connect\(`)
	// namesPath is a line of code that keeps a path for later.
	namesPath = shell.Pattern(`^\s*for\b|=\s*(?:r?['"\[]|[\w.]*[pP]ath)`)
	// quietCode is a use of a file that shows nothing of it.
	quietCode = shell.Pattern(`(?:load_dotenv|\.config|exists\w*|isfile|\.write\w*|appendFile\w*|chmod)\s*\([^()]*\)|open\([^()]*,\s*['"][wax]b?['"]\s*\)`)
)

func showsEnvironment(c *shell.Command) bool {
	return c.Is("env printenv set export") && len(c.Args) == 0 || c.Is("get-childitem gci dir") && c.Has("env:")
}

// redirected reports whether a command's output goes to a file.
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
	out := make([]string, 0, len(paths))
	for _, p := range paths {
		// Past the budget the script counts as unread, but its first paths may still match a more specific rule than too_complex.
		if !c.Spend(len(c.Dir)/16) && len(out) >= 16 {
			break
		}
		out = append(out, shell.Resolve(c.Dir, p))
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
	add(!c.Is(fileManagers) || c.Name == "tee", false, c.Reads...)
	add(false, false, slices.Concat(c.Writes, c.Appends)...)
	if c.Each && c.Is(printers+" "+searchers+" "+filters) || c.Is(printers) && len(c.Subs) > 0 {
		add(true, true, listedFor(c)...)
	}
	switch operands := c.Operands("--exclude --exclude-dir"); {
	case c.Is(textOnlyCommands), c.Is(shell.Shells) && c.File == "":
	case c.Is(searchers):
		files := filesAfterProgram(c, "-e -f --regexp --file -pattern", searchValued)
		tree := c.Short("rR") || c.Has("--recursive /s") || c.Is("rg ag ack")
		if len(files) == 0 && tree {
			files = []string{"."}
		}
		add(showsMatches(c), tree, slices.Concat(files, c.Values("--include -g --glob"))...)
	case c.Name == "sed":
		add(!editsInPlace(c), false, filesAfterProgram(c, "-e -f --expression --file", "")...)
	case c.Is(filters):
		add(!editsInPlace(c), false, filterFiles(c)...)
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
	case c.Is(fileManagers + " " + copiers), c.Has("venv"):
		toOutput := c.Has("/dev/stdout")
		for _, operand := range operands {
			add(strings.HasPrefix(operand, "file:") || toOutput, true, operand)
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

// searchValued are the options of grep and its kin that take a value other than the pattern.
const searchValued = "-A -B -C -m -g -t --glob --type --include --exclude --exclude-dir --max-count --context --after-context --before-context"

// filesAfterProgram returns the files of a command whose first operand is its pattern or program, unless one of
// programOptions gives that. Operands leaves out an empty one, as in grep "" FILE.
func filesAfterProgram(c *shell.Command, programOptions, valued string) []string {
	operands := c.Operands(programOptions + " " + valued)
	if len(operands) == 0 || len(c.Values(programOptions)) > 0 || slices.Contains(c.Args, "") {
		return operands
	}
	return operands[1:]
}

// filterFiles returns the files that awk, jq or yq reads.
func filterFiles(c *shell.Command) []string {
	if c.Is("awk gawk") {
		return filesAfterProgram(c, "-f --file", "-F -v")
	}
	plain := *c
	plain.Args = nil
	for i := 0; i < len(c.Args); i++ {
		if shell.Among(c.Args[i], "--arg --argjson") {
			i += 2 // a name and a value
		} else {
			plain.Args = append(plain.Args, c.Args[i])
		}
	}
	operands := plain.Operands("-o --indent")
	if c.Name == "yq" && len(operands) == 1 && strings.Contains(operands[0], "/") {
		return operands // yq needs no program
	}
	return operands[min(len(operands), 1):]
}

// showsMatches reports whether a search prints lines, and not only names, counts or nothing.
func showsMatches(c *shell.Command) bool {
	if c.Has("--quiet --count --files --files-with-matches --files-without-match") {
		return false
	}
	switch {
	case c.Is("select-string sls"):
		return true
	case c.Name == "rg": // its -L follows links
		return !c.Flag("qlc", "-e -f "+searchValued)
	}
	return !c.Flag("qlLc", "-e -f "+searchValued)
}

func editsInPlace(c *shell.Command) bool {
	return c.Flag("i", "-e -f -F -v") || slices.ContainsFunc(c.Args, func(a string) bool { return strings.HasPrefix(a, "--in-place") })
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
