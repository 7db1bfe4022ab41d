package shell

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// A wrapper runs the command that follows its own options and operands.
type wrapper struct {
	valued   string // options that take a value
	operands int
}

var wrappers = map[string]wrapper{
	"sudo": {valued: "-u -g -h -p -C -D -R -T -U --user --group"}, "doas": {valued: "-u"}, "pkexec": {valued: "--user"},
	"env": {valued: "-u -C --unset --chdir"}, "nice": {valued: "-n"}, "ionice": {valued: "-c -n"}, "exec": {valued: "-a"},
	"timeout": {"-s -k --signal", 1}, "chroot": {operands: 1}, "flock": {"-w", 1}, "taskset": {operands: 1},
	"xargs": {valued: "-I -n -P -L -d -s -E -a"}, "parallel": {valued: "-j"}, "watch": {valued: "-n"},
	"sshpass": {valued: "-p -f"}, "strace": {valued: "-o -e"}, "wsl": {valued: "-d -u"}, "stdbuf": {valued: "-i -o -e"},
	"nohup": {}, "time": {}, "command": {}, "builtin": {}, "setsid": {}, "busybox": {}, "caffeinate": {},
	"unshare": {}, "systemd-run": {}, "proxychains": {}, "torsocks": {}, "npx": {}, "call": {}, "start": {}, "start-process": {},
}

// Shells are the programs that read a POSIX script.
const Shells = "sh bash zsh dash ksh ash fish csh tcsh"

// SSHValued are the options of ssh that take a value.
const SSHValued = "-i -p -o -l -F -J -L -R -D -b -c -E -m -S -W"

var (
	assignment = Pattern(`^\$?[A-Za-z_]\w*=`)
	// startupFile is a file that runs by itself later.
	startupFile = Pattern(`^~/\.(?:bashrc|zshrc|zshenv|z?profile|bash_profile)$|^/etc/(?:cron|profile|rc\.local)|^/var/spool/cron`)
)

func unwrap(words []word, s *streams) []word {
	for len(words) > 1 {
		name := programName(words[0].text)
		if Among(name, "uv poetry pipenv bundle") && Among(words[1].text, "run exec") && len(words) > 2 && !strings.HasPrefix(words[2].text, "-") {
			words = words[2:]
			continue
		}
		w, ok := wrappers[name]
		if !ok || name == "command" && Among(words[1].text, "-v -V") {
			break
		}
		rest := skipOptions(words[1:], w.valued)
		if len(rest) == 0 && name == "sudo" && short(words[len(words)-1].text, "si") {
			return []word{{text: "sh"}}
		}
		if len(rest) <= w.operands {
			break
		}
		options := Command{Args: texts(words[1 : len(words)-len(rest)])}
		words = skipOptions(rest[w.operands:], "")
		if dirs := options.Values("-C --chdir"); name == "env" && len(dirs) > 0 {
			s.dir = dirs[0]
		}
		if Among(name, "xargs parallel") {
			s.each = true
			words = fill(words, s, append(options.Values("-I"), "{}")[0])
		}
		if len(words) == 1 && Among(name, "env watch flock") && strings.Contains(words[0].text, " ") {
			return []word{{text: "eval"}, words[0]}
		}
	}
	return words
}

// fill gives a command under xargs its input as arguments.
func fill(words []word, s *streams, slot string) []word {
	words = slices.Clone(words)
	input := s.input
	if s.input = ""; input == "" {
		input = Unknown
	}
	filled := false
	for i, w := range words {
		if n := strings.Count(w.text, slot); n > 0 && n*len(input) < maxText {
			words[i], filled = word{strings.ReplaceAll(w.text, slot, input), w.from}, true
			if w.text == slot {
				words[i].from = s.piped
			}
		}
	}
	if filled {
		return words
	}
	for field := range strings.FieldsSeq(input) {
		words = append(words, word{field, s.piped})
	}
	return words
}

func skipOptions(words []word, valued string) []word {
	for len(words) > 0 {
		switch text := words[0].text; {
		case Among(text, valued) && len(words) > 1:
			words = words[2:]
		case strings.HasPrefix(text, "-") || assignment().MatchString(text):
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}

// run records a simple command, and reads the scripts that it would run.
func (r *reader) run(words []word, s streams) {
	if words = unwrap(words, &s); len(words) == 0 || !r.spend(len(words)) {
		return
	}
	args := words[1:]
	c := &Command{
		Name: programName(words[0].text), Path: words[0].text, Args: texts(args), Dir: r.dir,
		Reads: s.reads, Writes: s.writes, Appends: s.appends, Input: s.input,
		Piped: s.piped, Subs: join(args).from, Each: s.each,
	}
	if s.dir != "" {
		c.Dir = Resolve(r.dir, s.dir)
	}
	if !strings.Contains(c.Path, "/") {
		c.Runs = words[0].from
	}
	r.Commands = append(r.Commands, c)
	switch {
	case r.funcs[c.Path] != nil:
		// Taken out while it runs, a function cannot call itself.
		body := r.funcs[c.Path]
		delete(r.funcs, c.Path)
		r.setArguments(args)
		r.stmt(body, s)
		r.funcs[c.Path] = body
	case c.Name == "set" && c.Has("--"):
		r.setArguments(skipOptions(args, ""))
	case c.Name == "alias" && len(args) > 0:
		_, script, _ := strings.Cut(args[0].text, "=")
		r.nested(c, word{text: script})
	case c.Name == "git":
		for _, setting := range c.Values("-c") {
			if _, script, ok := strings.Cut(setting, "=!"); ok {
				r.nested(c, word{text: script})
			}
		}
	case c.Is("tmux screen"):
		for _, arg := range args {
			if strings.Contains(arg.text, " ") {
				r.nested(c, arg)
			}
		}
	case c.Is("docker podman kubectl docker-compose") && c.Has("exec"):
		r.container(c, args)
	case c.Is("cd pushd popd chdir set-location sl"):
		r.changeDir(c)
	case c.Is("eval iex invoke-expression trap"):
		c.RunsInput = len(args) == 0
		r.nested(c, join(args))
	case c.Is(Shells + " su runuser script source ."):
		r.shell(c, args)
	case c.Is("powershell pwsh cmd"):
		r.windowsShell(c, args)
	case interpreter().MatchString(c.Name):
		r.interpret(c, args)
	case c.Is("awk gawk"):
		r.program(c, strings.Join(c.Args, " "))
	case c.Name == "ssh":
		if rest := skipOptions(args, SSHValued); len(rest) > 1 {
			r.nested(c, word{text: join(rest[1:]).text})
		} else if c.Input != "" {
			r.nested(c, word{text: c.Input})
		}
	case c.Is("crontab at"):
		c.Runs = c.Piped
		r.nested(c, word{text: cronTimes().ReplaceAllString(c.Input, "")})
	case c.Name == "find":
		r.find(c, args)
	case c.Name == "read":
		for _, name := range c.Operands("-p -d -t -n") {
			r.vars[name] = word{Unknown, c.Piped}
		}
	}
	if c.RunsInput {
		if !s.document || strings.HasPrefix(c.Input, Unknown) {
			c.Runs = slices.Concat(c.Runs, c.Piped)
		}
		if len(c.Reads) > 0 {
			c.File = c.Reads[0]
		}
		if c.Source == "" && c.Input != "" {
			r.script(c.Input, nil)
		}
	}
	r.runWritten(c)
	r.noteWritten(c)
}

// runWritten reads a file that the script wrote before, when c runs it.
func (r *reader) runWritten(c *Command) {
	if len(r.files) == 0 || c.File == "" && !strings.Contains(c.Path, "/") {
		return
	}
	text := r.files[Resolve(c.Dir, cmp.Or(c.File, c.Path))]
	if interpreter().MatchString(c.Name) && r.spend(len(text)) {
		r.program(c, cmp.Or(text, c.Source))
	} else if text != "" {
		r.nested(c, word{text: text})
	}
}

func (r *reader) noteWritten(c *Command) {
	targets := slices.Concat(c.Writes, c.Appends)
	if c.Name == "tee" {
		targets = append(targets, c.Operands("")...)
	}
	for _, target := range targets {
		file, text := Resolve(c.Dir, target), output([]*Command{c})
		if text == "" || !r.spend(len(r.files[file])) {
			continue
		}
		r.files[file] += text + "\n"
		if startupFile().MatchString(file) {
			r.nested(c, word{text: cronTimes().ReplaceAllString(text, "")})
		}
	}
}

func (r *reader) setArguments(args []word) {
	r.vars["@"] = join(args)
	for i, arg := range args[:min(len(args), 9)] {
		r.vars[strconv.Itoa(i+1)] = arg
	}
}

// container reads the command after "exec [options] NAME".
func (r *reader) container(c *Command, args []word) {
	const valued = "-e -u -w -n -c --env --env-file --user --workdir --namespace --container"
	if rest := skipOptions(args[slices.Index(c.Args, "exec")+1:], valued); len(rest) > 1 {
		dir := r.dir
		r.dir = "."
		r.depth++
		r.run(skipOptions(rest[1:], valued), streams{piped: c.Piped, input: c.Input, writes: c.Writes})
		r.depth--
		r.dir = dir
	}
}

var cronTimes = Pattern(`(?m)^\s*(?:@\w+|(?:[\d*/,-]+\s+){5})(?:\s*root\s)?`)

func (r *reader) changeDir(c *Command) {
	to := slices.DeleteFunc(c.Operands(""), func(a string) bool { return strings.EqualFold(a, "/d") })
	switch {
	case len(to) > 0:
		r.dir = Resolve(r.dir, to[0])
	case len(c.Args) == 0 && c.Name != "popd":
		r.dir = "~"
	default:
		r.dir = Unknown
	}
}

// nested reads a script that c runs.
func (r *reader) nested(c *Command, script word) {
	// Output that is only an argument within the script is not run.
	if strings.HasPrefix(strings.TrimSpace(script.text), Unknown) || script.text == output(script.from) || c.Is("iex invoke-expression") {
		c.Runs = slices.Concat(c.Runs, script.from)
	}
	dir, unknown := r.dir, r.vars["_"]
	r.vars["_"] = word{Unknown, script.from}
	r.script(script.text, c.Piped)
	r.vars["_"] = unknown
	if c.Name != "eval" {
		r.dir = dir
	}
}

func (r *reader) shell(c *Command, args []word) {
	for i := 0; i < len(args); i++ {
		switch a := args[i].text; {
		case short(a, "c") || a == "--command":
			if at := slices.IndexFunc(args[i:], func(w word) bool { return !strings.HasPrefix(w.text, "-") }); at > 0 {
				r.setArguments(args[min(i+at+2, len(args)):])
				r.nested(c, args[i+at])
			}
			return
		case short(a, "s") && !c.Is("su runuser"), a == "/dev/stdin":
			c.RunsInput = true
			return
		case short(a, "n"):
			return
		case short(a, "oO"):
			i++
		case !strings.HasPrefix(a, "-") && !c.Is("su runuser"):
			c.File, c.Runs = a, args[i].from
			return
		}
	}
	c.RunsInput = true
}

func (r *reader) windowsShell(c *Command, args []word) {
	for i := 0; i < len(args); i++ {
		a := strings.ToLower(args[i].text)
		switch more := i+1 < len(args); {
		case more && (Among(a, "-e -ec") || strings.HasPrefix(a, "-en")):
			wide, _ := base64.StdEncoding.DecodeString(args[i+1].text)
			r.nested(c, word{text: strings.ReplaceAll(string(wide), "\x00", "")})
			return
		case more && Among(a, "-f -file"):
			c.File = args[i+1].text
			return
		case Among(a, "-executionpolicy -ep -exec -w -windowstyle"):
			i++
		case a != "" && a[0] != '-' && (a[0] != '/' || len(a) > 2):
			r.nested(c, join(args[i:]))
			return
		}
	}
	c.RunsInput = true
}

func (r *reader) find(c *Command, args []word) {
	r.depth++
	defer func() { r.depth-- }()
	for i, arg := range args {
		if !Among(arg.text, "-exec -execdir -ok") {
			continue
		}
		inner := args[i+1:]
		if end := slices.IndexFunc(inner, func(w word) bool { return Among(w.text, `; + \;`) }); end >= 0 {
			inner = inner[:end]
		}
		s := streams{piped: []*Command{c}, each: true}
		if len(inner) > 0 {
			r.run(fill(inner, &s, "{}"), s)
		}
	}
}
