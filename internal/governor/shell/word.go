package shell

import (
	"encoding/base64"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A word is an expanded word, and the commands whose output is in it.
type word struct {
	text string
	from []*Command
}

func join(words []word) word {
	var from []*Command
	for _, w := range words {
		from = append(from, w.from...)
	}
	return word{strings.Join(texts(words), " "), from}
}

func texts(words []word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}

// fields expands words to arguments: braces opened, unquoted expansions split.
func (r *reader) fields(words []*syntax.Word) []word {
	var out []word
	for _, w := range words {
		if !r.Complete {
			return nil
		}
		variants := []*syntax.Word{w}
		if split := *w; syntax.SplitBraces(&split) && fewBraces(split.Parts) {
			variants = variants[:0]
			for v, err := range expand.BracesSeq(nil, &split) {
				if err != nil || len(variants) == 64 {
					break
				}
				variants = append(variants, v)
			}
		}
		for _, v := range variants {
			value := r.word(v)
			if !splits(v) {
				out = append(out, value)
				continue
			}
			for field := range strings.FieldsSeq(value.text) {
				if r.spend(len(value.from)) {
					out = append(out, word{field, value.from})
				}
			}
		}
	}
	return out
}

// fewBraces reports whether a word is worth expanding. A sequence such as {1..9999} is not: its items are all alike.
func fewBraces(parts []syntax.WordPart) bool {
	return len(parts) < 32 && !slices.ContainsFunc(parts, func(p syntax.WordPart) bool {
		brace, ok := p.(*syntax.BraceExp)
		return ok && brace.Sequence
	})
}

func splits(w *syntax.Word) bool {
	expands := false
	for _, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			expands = true
		case *syntax.DblQuoted:
			if len(part.Parts) != 1 {
				return false
			}
			array, ok := part.Parts[0].(*syntax.ParamExp)
			return ok && (array.Index != nil || array.Param != nil && array.Param.Value == "@")
		case *syntax.SglQuoted:
			return false
		}
	}
	return expands
}

func (r *reader) word(w *syntax.Word) word {
	if w == nil {
		return word{}
	}
	return r.parts(w.Parts, "")
}

// parts expands a word's parts. A backslash escapes the given characters, or all if none are given.
func (r *reader) parts(parts []syntax.WordPart, escapes string) word {
	var text strings.Builder
	var from []*Command
	for _, part := range parts {
		w := word{text: Unknown}
		switch part := part.(type) {
		case *syntax.Lit:
			w.text = unescape(part.Value, escapes)
		case *syntax.SglQuoted:
			if w.text = part.Value; part.Dollar {
				w.text = unescapeC(part.Value)
			}
		case *syntax.DblQuoted:
			w = r.parts(part.Parts, "$`\"\\")
		case *syntax.ParamExp:
			w = r.variable(part)
		case *syntax.CmdSubst:
			w = r.capture(func() { r.stmts(part.Stmts, streams{}) })
		case *syntax.ProcSubst:
			if part.Op != syntax.CmdOut {
				w.from = r.capture(func() { r.stmts(part.Stmts, streams{}) }).from
			}
		}
		if !r.spend(len(w.text) + 8*len(w.from)) {
			break
		}
		text.WriteString(w.text)
		from = append(from, w.from...)
	}
	return word{text.String(), from}
}

func unescape(s, escapes string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (escapes == "" || strings.Contains(escapes, s[i+1:i+2])) {
			i++
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

// unescapeC reads escapes such as \x72 and \n.
func unescapeC(s string) string {
	if plain, _, err := expand.Format(&expand.Config{}, s, nil); err == nil {
		return plain
	}
	return s
}

func (r *reader) variable(p *syntax.ParamExp) word {
	if p.Param == nil || p.Length {
		return word{text: Unknown}
	}
	name := p.Param.Value
	if value, ok := r.vars[name]; ok && value.text != "" || ok && p.Exp == nil {
		return value
	}
	switch folder, known := folders[strings.ToLower(name)]; {
	case known:
		return word{text: folder}
	case name == "PWD":
		return word{text: r.dir}
	case name == "IFS":
		return word{text: " "}
	case name == "SHELL":
		return word{text: "sh"}
	case name == "USER":
		return word{text: "user"}
	case p.Exp != nil && (p.Exp.Op == syntax.DefaultUnsetOrNull || p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.AssignUnsetOrNull):
		return r.word(p.Exp.Word)
	}
	return word{text: Unknown}
}

// capture reads a substitution's commands and returns what they print.
func (r *reader) capture(read func()) word {
	start, dir := len(r.Commands), r.dir
	read()
	r.dir = dir
	from := r.since(start)
	for _, c := range from {
		c.Captured = true
	}
	if text := output(from); text != "" {
		return word{strings.TrimRight(text, "\n"), from}
	}
	return word{Unknown, from}
}

// output returns what the last of the commands prints, or "" if that is not known.
func output(commands []*Command) string {
	if len(commands) == 0 {
		return ""
	}
	c := commands[len(commands)-1]
	if !c.Spend(len(c.Args)) {
		return ""
	}
	operands := c.Operands("")
	switch {
	case c.Is("echo printf write-output"):
		args := c.Args
		for len(args) > 1 && (Among(args[0], "-n -e -ne -en") || c.Name == "printf" && strings.HasPrefix(args[0], "%")) {
			args = args[1:]
		}
		text := strings.Join(args, " ")
		if c.Name == "printf" || c.Has("-e -ne -en") {
			text = unescapeC(text)
		}
		return text
	case c.Name == "tee", c.Name == "cat" && len(operands) == 0:
		return c.Input
	case c.Name == "pwd":
		return c.Dir
	case c.Name == "whoami":
		return "user"
	case c.Name == "mktemp":
		return "/tmp/" + Unknown
	case c.Is("which realpath readlink") && len(operands) == 1:
		return operands[0]
	case c.Name == "dirname" && len(operands) == 1 && !strings.Contains(operands[0], Unknown):
		return operands[0] + "/.."
	case c.Name == "base64" && (c.Short("dD") || c.Has("--decode")):
		plain, _ := base64.StdEncoding.DecodeString(c.Input)
		return string(plain)
	}
	return ""
}
