package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type reader struct {
	*Script
	dir   string
	vars  map[string]word
	depth int
	bytes int // read or expanded so far
}

// streams are a command's standard input and redirections.
type streams struct {
	piped                  []*Command
	input                  string
	reads, writes, appends []string
	each                   bool
}

// spend counts work against the limits, and reports whether any is left.
func (r *reader) spend(bytes int) bool {
	r.bytes += bytes
	if r.depth > maxDepth || len(r.Commands) > maxCommands || r.bytes > maxBytes {
		r.Complete = false
	}
	return r.Complete
}

func (r *reader) script(text string, piped []*Command) {
	r.depth++
	defer func() { r.depth-- }()
	if len(text) > maxWord {
		r.Complete = false
	}
	if !r.spend(len(text)) {
		return
	}
	// The parser drops NUL bytes, so unknown parts pass through it as a variable.
	source := strings.NewReplacer(Unknown, "${_}", "\r\n", "\n").Replace(text)
	var stmts []*syntax.Stmt
	failed := false
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if failed = err != nil; failed {
			break
		}
		stmts = append(stmts, stmt)
	}
	dir, rest := r.dir, source
	if slices.ContainsFunc(stmts, forWindows) {
		r.loose(source, piped)
		r.dir = dir
	} else if failed && len(stmts) > 1 {
		// What parsed is known exactly. The last statement may be cut short.
		rest = source[min(int(stmts[len(stmts)-1].Pos().Offset()), len(source)):]
	}
	r.stmts(stmts, streams{piped: piped})
	if failed {
		r.loose(rest, piped)
	}
}

func (r *reader) stmts(list []*syntax.Stmt, s streams) {
	for _, stmt := range list {
		r.stmt(stmt, s)
	}
}

func (r *reader) stmt(stmt *syntax.Stmt, s streams) {
	if !r.spend(16) {
		return
	}
	for _, redirect := range stmt.Redirs {
		r.redirect(redirect, &s)
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
		r.run([]word{{text: ":"}}, s)
	case *syntax.CallExpr:
		r.assign(cmd.Assigns)
		r.run(r.fields(cmd.Args), s)
	case *syntax.DeclClause:
		r.assign(cmd.Args)
	case *syntax.BinaryCmd:
		start := len(r.Commands)
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			r.stmt(cmd.X, streams{piped: s.piped, input: s.input})
			s.piped = r.since(start)
			s.input = output(s.piped)
		} else {
			r.stmt(cmd.X, s)
		}
		r.stmt(cmd.Y, s)
	case *syntax.Subshell:
		dir := r.dir
		r.stmts(cmd.Stmts, s)
		r.dir = dir
	case *syntax.ForClause:
		r.loop(cmd, s)
	case *syntax.FuncDecl:
		start := len(r.Commands)
		r.stmt(cmd.Body, s)
		for _, c := range r.Commands[start:] {
			if cmd.Name != nil && c.Path == cmd.Name.Value && slices.ContainsFunc(c.Piped, func(p *Command) bool { return p.Path == c.Path }) {
				r.ForkBomb = true
			}
		}
	default:
		syntax.Walk(cmd, func(node syntax.Node) bool {
			inner, ok := node.(*syntax.Stmt)
			if ok {
				r.stmt(inner, s)
			}
			return !ok
		})
	}
}

// since returns the latest commands from an index on.
func (r *reader) since(start int) []*Command {
	return slices.Clip(r.Commands[max(start, len(r.Commands)-64):])
}

func (r *reader) loop(loop *syntax.ForClause, s streams) {
	iter, ok := loop.Loop.(*syntax.WordIter)
	if !ok || len(iter.Items) == 0 {
		r.stmts(loop.Do, s)
		return
	}
	for _, item := range r.fields(iter.Items) {
		r.vars[iter.Name.Value] = item
		r.stmts(loop.Do, s)
	}
}

func (r *reader) assign(list []*syntax.Assign) {
	for _, a := range list {
		var value word
		switch {
		case a.Value != nil:
			value = r.word(a.Value)
		case a.Array != nil:
			var items []word
			for _, elem := range a.Array.Elems {
				items = append(items, r.word(elem.Value))
			}
			value = join(items)
		case a.Naked:
			continue
		}
		if a.Name != nil {
			if a.Append {
				value.text = r.vars[a.Name.Value].text + value.text
			}
			r.vars[a.Name.Value] = value
		}
	}
}

func (r *reader) redirect(redirect *syntax.Redirect, s *streams) {
	target := r.word(redirect.Word)
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if redirect.Hdoc != nil {
			body := r.parts(redirect.Hdoc.Parts, "$`")
			s.input, s.piped = body.text, body.from
		}
	case syntax.WordHdoc:
		s.input, s.piped = target.text, target.from
	case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn:
		s.reads = append(slices.Clip(s.reads), target.text)
		s.piped = slices.Concat(s.piped, target.from)
	case syntax.AppOut, syntax.AppAll:
		s.appends = append(slices.Clip(s.appends), target.text)
	default:
		toDescriptor := redirect.Op == syntax.DplOut && len(target.text) == 1
		errorsOnly := redirect.N != nil && redirect.N.Value == "2" && target.text == "/dev/null"
		if !toDescriptor && !errorsOnly {
			s.writes = append(slices.Clip(s.writes), target.text)
		}
	}
}
