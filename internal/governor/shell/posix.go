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
	files map[string][]byte // what the script wrote, where it spells that out
	funcs map[string]*syntax.Stmt
	depth int
}

func newReader(budget *Budget, dir string) *reader {
	return &reader{
		Script: &Script{Complete: budget.Spend(len(dir)), budget: budget}, dir: Resolve(".", dir),
		vars: map[string]word{}, files: map[string][]byte{}, funcs: map[string]*syntax.Stmt{},
	}
}

// streams are a command's standard input and redirections.
type streams struct {
	piped                  []*Command
	input                  string
	reads, writes, appends []string
	each                   bool
	dir                    string // from env -C
	document               bool   // input is a here-document, and piped only fills its gaps
}

// spend counts work against the limits, and reports whether any is left.
func (r *reader) spend(bytes int) bool {
	if r.depth > maxDepth || len(r.Commands) > maxCommands || !r.budget.Spend(bytes) {
		r.Complete = false
	}
	return r.Complete
}

// The parser drops NUL bytes, so unknown parts pass through it as a variable.
var forParser = strings.NewReplacer(Unknown, "${_}", "\r\n", "\n")

func (r *reader) script(text string, piped []*Command) {
	r.depth++
	defer func() { r.depth-- }()
	if len(text) > maxText || nesting(text) > maxBrackets {
		r.Complete = false
	}
	const parserSetup = 128
	if !r.spend(len(text) + parserSetup) {
		return
	}
	source := forParser.Replace(text)
	var stmts []*syntax.Stmt
	failed := false
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if failed = err != nil; failed {
			break
		}
		stmts = append(stmts, stmt)
	}
	for i, stmt := range stmts {
		if !r.Complete {
			return
		}
		start := min(int(stmt.Pos().Offset()), len(source))
		switch windows := forWindows(stmt); {
		case failed && (windows || i == len(stmts)-1):
			// The last statement before an error may be cut short.
			if !windows {
				r.stmt(stmt, streams{piped: piped})
			}
			r.loose(source[start:], piped)
			return
		case windows:
			r.loose(source[start:max(start, min(int(stmt.End().Offset()), len(source)))], piped)
		default:
			r.stmt(stmt, streams{piped: piped})
		}
	}
	if failed {
		r.loose(source, piped)
	}
}

// nesting returns how deep brackets go. The parser takes stack for each level.
func nesting(text string) int {
	depth, deepest := 0, 0
	for i := range len(text) {
		switch text[i] {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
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
	// The lists are shared with the enclosing statement, so they are clipped: the first append then copies them.
	s.reads, s.writes, s.appends, s.piped = slices.Clip(s.reads), slices.Clip(s.writes), slices.Clip(s.appends), slices.Clip(s.piped)
	if len(stmt.Redirs) > 0 && !r.spend(len(s.reads)+len(s.writes)+len(s.appends)+len(s.piped)) {
		return
	}
	for _, redirect := range stmt.Redirs {
		if sink := outputSink(redirect.Word); sink != nil {
			defer r.feed(sink, len(r.Commands))
		} else {
			r.redirect(redirect, &s)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
		r.run([]word{{text: ":"}}, s)
	case *syntax.CallExpr:
		r.assign(cmd.Assigns)
		for _, arg := range cmd.Args {
			if sink := outputSink(arg); sink != nil {
				defer r.feed(sink, len(r.Commands))
			}
		}
		r.run(r.fields(cmd.Args), s)
	case *syntax.DeclClause:
		r.assign(cmd.Args)
		if !slices.ContainsFunc(cmd.Args, func(a *syntax.Assign) bool { return a.Name != nil || !strings.HasPrefix(a.Value.Lit(), "-") }) {
			r.run([]word{{text: "export"}}, s) // with only options, export and declare print the environment
		}
	case *syntax.BinaryCmd:
		start := len(r.Commands)
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			r.stmt(cmd.X, streams{piped: s.piped, input: s.input})
			s.piped = r.since(start)
			s.input, s.document = output(s.piped), false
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
		if cmd.Name != nil {
			r.funcs[cmd.Name.Value] = cmd.Body
		}
		for _, c := range r.Commands[start:] {
			if r.spend(1) && cmd.Name != nil && c.Path == cmd.Name.Value && slices.ContainsFunc(c.Piped, func(p *Command) bool { return p.Path == c.Path }) {
				r.ForkBomb = true
			}
		}
	default:
		syntax.Walk(cmd, func(node syntax.Node) bool {
			inner, ok := node.(*syntax.Stmt)
			if ok {
				r.stmt(inner, s)
			}
			return !ok && r.spend(1)
		})
	}
}

// outputSink returns the >(...) that a word consists of, if it does.
func outputSink(w *syntax.Word) *syntax.ProcSubst {
	if w != nil && len(w.Parts) == 1 {
		if sink, ok := w.Parts[0].(*syntax.ProcSubst); ok && sink.Op == syntax.CmdOut {
			return sink
		}
	}
	return nil
}

func (r *reader) feed(sink *syntax.ProcSubst, start int) {
	r.stmts(sink.Stmts, streams{piped: r.since(start)})
}

// since returns the commands from index start on, or the last 64 of them.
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
		if !r.spend(len(loop.Do)) {
			return
		}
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
			if before := r.vars[a.Name.Value].text; a.Append && r.spend(len(before)/16) { // a copy costs far less than reading
				value.text = before + value.text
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
			s.input, s.piped, s.document = body.text, body.from, true
		}
	case syntax.WordHdoc:
		s.input, s.piped, s.document = target.text, target.from, true
	case syntax.DplIn:
	case syntax.RdrIn, syntax.RdrInOut:
		s.reads = append(s.reads, target.text)
		s.piped = append(s.piped, target.from...)
	case syntax.AppOut, syntax.AppAll:
		s.appends = append(s.appends, target.text)
	default:
		toDescriptor := redirect.Op == syntax.DplOut && len(target.text) == 1
		errorsOnly := redirect.N != nil && redirect.N.Value == "2" && !strings.HasPrefix(target.text, "/dev/tcp/")
		if !toDescriptor && !errorsOnly {
			s.writes = append(s.writes, target.text)
		}
	}
}
