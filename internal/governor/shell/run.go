package shell

import (
	"slices"
	"strconv"
	"strings"
)

// run records a simple command, and reads the scripts that it would run.
func (r *reader) run(words []word, s streams) {
	if words = r.unwrap(words, &s); len(words) == 0 || !r.spend(len(words)) {
		return
	}
	args := words[1:]
	c := &Command{
		Name: programName(words[0].text), Path: words[0].text, Args: texts(args), Dir: r.dir,
		Reads: s.reads, Writes: s.writes, Appends: s.appends, Input: s.input,
		Piped: s.piped, Subs: join(args).from, Each: s.each, script: r.Script,
	}
	if s.dir != "" {
		c.Dir = Resolve(r.dir, s.dir)
	}
	if !strings.Contains(c.Path, "/") {
		c.Runs = words[0].from
	}
	if !r.spend(c.Cost()) {
		return
	}
	r.Commands = append(r.Commands, c)
	switch {
	case r.funcs[c.Path] != nil:
		// The function is removed while its body is read, so that recursion ends.
		body := r.funcs[c.Path]
		delete(r.funcs, c.Path)
		r.setArguments(args)
		r.stmt(body, s)
		r.funcs[c.Path] = body
	case c.Name == "set" && c.Has("--"):
		r.setArguments(skipOptions(args, ""))
	case c.Is("cd pushd popd chdir set-location sl"):
		r.changeDir(c)
	case c.Name == "read":
		for _, name := range c.Operands("-p -d -t -n") {
			r.vars[name] = word{Unknown, c.Piped}
		}
	default:
		r.open(c, args)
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

func (r *reader) setArguments(args []word) {
	r.vars["@"] = join(args)
	for i, arg := range args[:min(len(args), 9)] {
		r.vars[strconv.Itoa(i+1)] = arg
	}
}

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
