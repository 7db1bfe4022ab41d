package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	windowsPath    = Pattern(`(?i)^(?:[a-z]:\\|%\w+%|[~.]\\\.?\w|\.\.\\)`)
	windowsCommand = Pattern(`(?i)^(?:(?:get|set|remove|invoke|new|start|copy|move|clear|select|import|compress)-\w+|del|erase|rd|iex|iwr|irm|gc|gci|cmd|powershell|pwsh)(?:\.exe)?$`)
	looseToken     = Pattern(`(?:"[^"]*"|'[^']*'|\$\{[^{}]*\}|[^\s;|&(){}<>,"'` + "`" + `])+|\|\||>>|[\n;|&(){}<>` + "`" + `]`)
	looseQuote     = Pattern(`"([^"]*)"|'([^']*)'`)
	looseVariable  = Pattern(`\$\w+`)
)

// forWindows reports whether a statement looks like PowerShell or cmd, where a backslash is no escape.
func forWindows(stmt *syntax.Stmt) bool {
	found, document := false, false
	syntax.Walk(stmt, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			document = document || node.Hdoc != nil
		case *syntax.CallExpr:
			found = found || windowsCall(node.Args)
		case *syntax.ParamExp:
			found = found || node.Param != nil && strings.EqualFold(node.Param.Value, "env") && node.Short
		}
		return true
	})
	return found && !document
}

func windowsCall(words []*syntax.Word) bool {
	if len(words) == 0 {
		return false
	}
	name := words[0].Lit()
	assigns := name == "" && len(words) > 1 && words[1].Lit() == "=" // $a = 1
	if assigns || windowsCommand().MatchString(name) {
		return true
	}
	return slices.ContainsFunc(words, func(w *syntax.Word) bool {
		if first, ok := w.Parts[0].(*syntax.Lit); ok && windowsPath().MatchString(first.Value) {
			return true
		}
		// $HOME\a, or type a\b.
		_, variable := w.Parts[0].(*syntax.ParamExp)
		last, ok := w.Parts[len(w.Parts)-1].(*syntax.Lit)
		return ok && strings.Contains(last.Value, `\`) && (variable || name == "type")
	})
}

// loose reads what the shell parser cannot: PowerShell, cmd and broken scripts.
// It knows only words, quotes, pipes, redirections and brackets.
func (r *reader) loose(text string, piped []*Command) {
	for tokens := looseToken().FindAllString(text, -1); len(tokens) > 0 && r.Complete; {
		tokens = r.looseGroup(tokens, piped, 0)
	}
}

// looseGroup reads up to a closing bracket, and returns the tokens after it.
func (r *reader) looseGroup(tokens []string, piped []*Command, depth int) []string {
	var words []word
	s := streams{piped: piped}
	flush := func() []*Command {
		start := len(r.Commands)
		r.looseCommand(words, s)
		words, s = nil, streams{}
		return r.since(start)
	}
	defer flush()
	for len(tokens) > 0 {
		token := tokens[0]
		tokens = tokens[1:]
		switch token {
		case ")":
			return tokens
		case "(":
			if depth < maxDepth {
				words = append(words, r.capture(func() { tokens = r.looseGroup(tokens, nil, depth+1) }))
			}
		case "|":
			from := flush()
			s.piped, s.input = from, output(from)
		case "\n", ";", "&", "||", "{", "}", "`":
			flush()
		case "<", ">", ">>":
			if len(tokens) > 1 && tokens[0] == "&" {
				tokens = tokens[1:]
			}
			if len(tokens) > 0 {
				list := map[string]*[]string{"<": &s.reads, ">": &s.writes, ">>": &s.appends}[token]
				*list, tokens = append(*list, r.looseWord(tokens[0]).text), tokens[1:]
			}
		case "$", "@":
		default:
			if len(words) == 0 && token[0] == '$' && len(tokens) > 0 && tokens[0] == "=" {
				words = append(words, word{text: token})
			} else if len(words) > 0 || !Among(token, "if then else elif do while until !") {
				words = append(words, r.looseWord(token))
			}
		}
	}
	return nil
}

func (r *reader) looseWord(token string) word {
	var w word
	w.text = looseVariable().ReplaceAllStringFunc(looseQuote().ReplaceAllString(token, "$1$2"), func(name string) string {
		value, ok := r.vars[name[1:]]
		if !ok || !r.spend(len(value.text)+8*len(value.from)) {
			return name
		}
		w.from = append(w.from, value.from...)
		return value.text
	})
	return w
}

func (r *reader) looseCommand(words []word, s streams) {
	if len(words) > 0 && strings.HasPrefix(words[0].text, "$") {
		if name, value, ok := strings.Cut(words[0].text, "="); ok && value != "" {
			words = append([]word{{text: name}, {text: "="}, {value, words[0].from}}, words[1:]...)
		}
	}
	if len(words) > 2 && words[1].text == "=" {
		value := r.capture(func() { r.run(words[2:], s) })
		if len(words) == 3 {
			value = words[2]
		}
		r.vars[strings.TrimPrefix(words[0].text, "$")] = value
		return
	}
	for len(words) > 0 && assignment().MatchString(words[0].text) {
		name, value, _ := strings.Cut(words[0].text, "=")
		r.vars[strings.TrimPrefix(name, "$")] = word{text: value}
		words = words[1:]
	}
	// In (New-Object Net.WebClient).DownloadString(url) the method is the command.
	if len(words) > 1 && words[0].text == Unknown && strings.HasPrefix(words[1].text, ".") {
		words = words[1:]
	}
	r.run(words, s)
}
