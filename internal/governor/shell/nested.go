package shell

import (
	"encoding/base64"
	"slices"
	"strings"
)

// Shells are the programs that read a POSIX script.
const Shells = "sh bash zsh dash ksh ash fish csh tcsh"

// SSHValued are the options of ssh that take a value.
const SSHValued = "-i -p -o -l -F -J -L -R -D -b -c -E -m -S -W"

// open reads the script or command that c is given to run, if it is a program that takes one.
func (r *reader) open(c *Command, args []word) {
	switch {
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
	}
}

// nested reads a script that c runs.
func (r *reader) nested(c *Command, script word) {
	if !r.spend(len(c.Runs) + len(r.dir)) {
		return
	}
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

// shell finds where a POSIX shell gets its script: from -c, a file or standard input.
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
		case short(a, "oO") || Among(a, "--rcfile --init-file"):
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

// find reads the commands that find runs on what it lists.
func (r *reader) find(c *Command, args []word) {
	r.depth++
	defer func() { r.depth-- }()
	for i := 0; i < len(args); i++ {
		if !Among(args[i].text, "-exec -execdir -ok") {
			continue
		}
		inner := args[i+1:]
		if end := slices.IndexFunc(inner, func(w word) bool { return Among(w.text, `; + \;`) }); end >= 0 {
			inner = inner[:end]
		}
		i += len(inner) // an -exec among these words belongs to the inner command
		s := streams{piped: []*Command{c}, each: true}
		if len(inner) > 0 {
			r.run(r.fill(inner, &s, "{}"), s)
		}
	}
}
