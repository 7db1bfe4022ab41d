package shell

import (
	"encoding/base64"
	"slices"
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
	assignment  = Pattern(`^\$?[A-Za-z_]\w*=`)
	interpreter = Pattern(`^(?:python|pypy|py|node|nodejs|deno|bun|perl|ruby|php|lua|rscript|osascript|tsx)[\d.]*$`)
	// shellOut finds the script that a program hands to a shell, as a string or as a list.
	shellOut = Pattern(`(?:\b(?:system|popen|execSync|exec|shell_exec|passthru|execute|getoutput|do shell script)|subprocess\.\w+)\s*\(?\s*f?(\[[^\]]*\]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')`)
)

// ParseCode reads an interpreter's program: one command that holds it, and those that it hands to a shell.
func ParseCode(code string) *Script {
	r := reader{Script: &Script{Complete: true}, dir: ".", vars: map[string]word{}}
	r.run([]word{{text: "python"}, {text: "-c"}, {text: code}}, streams{})
	return r.Script
}

// Literals returns the contents of the quoted strings in a program.
func Literals(code string) []string {
	var out []string
	for _, quoted := range looseQuote().FindAllString(code, -1) {
		out = append(out, quoted[1:len(quoted)-1])
	}
	return out
}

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
		if len(rest) <= w.operands {
			break
		}
		words = skipOptions(rest[w.operands:], "")
		if Among(name, "xargs parallel") {
			s.each = true
			words = fill(words, s)
		}
		if len(words) == 1 && Among(name, "env watch flock") && strings.Contains(words[0].text, " ") {
			return []word{{text: "eval"}, words[0]}
		}
	}
	return words
}

// fill gives a command under xargs its input as arguments.
func fill(words []word, s *streams) []word {
	words = slices.Clone(words)
	input := s.input
	if s.input = ""; input == "" {
		input = Unknown
	}
	filled := false
	for i, w := range words {
		if n := strings.Count(w.text, "{}"); n > 0 && n*len(input) < maxWord {
			words[i], filled = word{strings.ReplaceAll(w.text, "{}", input), w.from}, true
			if w.text == "{}" {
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
	if !strings.Contains(c.Path, "/") {
		c.Runs = words[0].from
	}
	r.Commands = append(r.Commands, c)
	switch {
	case c.Is("cd pushd chdir set-location sl"):
		r.changeDir(c)
	case c.Is("eval iex invoke-expression trap"):
		c.RunsInput = len(args) == 0
		r.nested(c, join(args))
	case c.Is(Shells + " su runuser source ."):
		r.shell(c, args)
	case c.Is("powershell pwsh cmd"):
		r.windowsShell(c, args)
	case interpreter().MatchString(c.Name):
		r.interpret(c, args)
	case c.Is("awk gawk"):
		c.Code = strings.Join(c.Args, " ")
		r.shellOuts(c)
	case c.Name == "ssh":
		if rest := skipOptions(args, SSHValued); len(rest) > 1 {
			r.nested(c, word{text: join(rest[1:]).text})
		}
	case c.Is("crontab at") && c.Input != "":
		r.nested(c, word{text: cronTimes().ReplaceAllString(c.Input, "")})
	case c.Name == "find":
		r.find(c, args)
	case c.Name == "read":
		for _, name := range c.Operands("-p -d -t -n") {
			r.vars[name] = word{Unknown, c.Piped}
		}
	}
	if c.RunsInput {
		c.Runs = slices.Concat(c.Runs, c.Piped)
		if len(c.Reads) > 0 {
			c.File = c.Reads[0]
		}
		if c.Code == "" && c.Input != "" {
			r.script(c.Input, nil)
		}
	}
}

var cronTimes = Pattern(`(?m)^\s*(?:@\w+|(?:[\d*/,-]+\s+){5})`)

func (r *reader) changeDir(c *Command) {
	to := slices.DeleteFunc(c.Operands(""), func(a string) bool { return strings.EqualFold(a, "/d") })
	switch {
	case len(to) > 0:
		r.dir = Resolve(r.dir, to[0])
	case len(c.Args) == 0:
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
	dir := r.dir
	r.script(script.text, c.Piped)
	if c.Name != "eval" {
		r.dir = dir
	}
}

func (r *reader) shell(c *Command, args []word) {
	for i := 0; i < len(args); i++ {
		switch a := args[i].text; {
		case short(a, "c") || a == "--command":
			if at := slices.IndexFunc(args[i:], func(w word) bool { return !strings.HasPrefix(w.text, "-") }); at > 0 {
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
		case more && len(a) > 1 && (strings.HasPrefix("-encodedcommand", a) || a == "-ec"):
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

func (r *reader) interpret(c *Command, args []word) {
	letters := "eE"
	switch {
	case strings.HasPrefix(c.Name, "py"):
		letters = "c"
	case strings.HasPrefix(c.Name, "php"):
		letters = "r"
	case c.Is("node nodejs bun"):
		letters = "ep"
	}
	for i, arg := range args {
		a := arg.text
		inline := len(a) < 7 && short(a, letters) && strings.Contains(letters, a[len(a)-1:]) || Among(a, "--eval --print eval")
		switch {
		case inline && i+1 < len(args):
			if c.Code = args[i+1].text; strings.HasPrefix(c.Code, Unknown) {
				c.Runs = args[i+1].from
			}
			r.shellOuts(c)
			return
		case strings.HasPrefix(a, "-m"), Among(a, "--version -V -v"):
			return
		case a != "-" && a != "--" && !strings.HasPrefix(a, "-") && a != "run":
			c.File, c.Runs = a, arg.from
			return
		}
		if a == "-" || a == "--" {
			break
		}
	}
	c.RunsInput, c.Code = true, c.Input
	r.shellOuts(c)
}

func (r *reader) shellOuts(c *Command) {
	for _, m := range shellOut().FindAllStringSubmatch(c.Code, -1) {
		script := unescape(m[1][1:len(m[1])-1], `"'`)
		if m[1][0] == '[' {
			script = Quote(Literals(m[1]))
		}
		r.nested(c, word{text: script})
	}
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
			r.run(fill(inner, &s), s)
		}
	}
}
