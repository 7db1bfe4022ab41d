package governor

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

var (
	// A closing quote is optional. Otherwise the search would start again at every quote of an unclosed string.
	jsToken     = shell.Pattern(`//.*|/\*(?s:.*?)(?:\*/|$)|"(?:[^"\\\n]|\\(?s:.))*"?|'(?:[^'\\\n]|\\(?s:.))*'?|` + "`(?:[^`\\\\]|\\\\(?s:.))*`?" + `|[\w$]+|\S`)
	placeholder = shell.Pattern(`\$\{[^{}]*\}`)
)

const (
	// computedValue stands for a value that the program computes. To a shell it is a variable that is not set.
	computedValue = "${computedValue}"
	// maxExpansion bounds the bytes that constants and lists may add to a program's calls.
	maxExpansion = 1 << 20
)

// expandCall returns the calls that a call makes, and the budget for reading their scripts.
// complete is false if some calls or values were left out, because they are too large or ctx has ended.
func expandCall(ctx context.Context, call router.Call) (calls []router.Call, budget *shell.Budget, complete bool) {
	calls, complete = innerCalls(ctx, call)
	size := 0
	for i := range calls {
		calls[i].Name = shorten(calls[i].Name)
		size += len(calls[i].Arguments)
	}
	// Expanded calls add only an eighth of their size to the budget, since a short program can produce a great many.
	return calls, shell.NewBudget(ctx, max(len(call.Arguments), size/8)), complete
}

// innerCalls returns the calls that a program makes, or else the call itself. Codex offers the model
// one tool, exec, whose input is JavaScript that calls the others as tools.NAME({...}).
func innerCalls(ctx context.Context, call router.Call) (calls []router.Call, complete bool) {
	if !strings.Contains(call.Arguments, "tools.") || call.Name != "exec" && !codeName(call.Name) || isJSON(call.Arguments) {
		return []router.Call{call}, true
	}
	p := jsProgram{constants: map[string]string{}, bytesLeft: maxExpansion}
	calls = p.calls(jsTokens(ctx, call.Arguments))
	if call.Name != "exec" || len(calls) == 0 { // "exec" itself is left out: by its name, its JavaScript would be read as a shell script
		calls = append(calls, call)
	}
	return calls, p.bytesLeft >= 0 && ctx.Err() == nil
}

// jsTokens returns a program's tokens without its comments. It stops early when ctx ends.
func jsTokens(ctx context.Context, source string) (tokens []string) {
	for ctx.Err() == nil {
		at := jsToken().FindStringIndex(source)
		if at == nil {
			break
		}
		if t := source[at[0]:at[1]]; !strings.HasPrefix(t, "//") && !strings.HasPrefix(t, "/*") {
			tokens = append(tokens, t)
		}
		source = source[at[1]:]
	}
	return tokens
}

// A jsProgram is what is known of a program's values without running it.
type jsProgram struct {
	constants map[string]string
	listed    []string // the strings in its lists, any of which a loop may put into a call
	bytesLeft int      // of maxExpansion; negative once something did not fit
}

func (p *jsProgram) calls(tokens []string) (calls []router.Call) {
	for i := 0; i+2 < len(tokens); i++ {
		switch t, rest := tokens[i], tokens[i+1:]; {
		case startsCall(tokens[i:]):
			argument := expression(rest[3:])
			i += 3 + len(argument)
			for _, arguments := range p.variants(encode(p.argument(argument))) {
				calls = append(calls, router.Call{Name: rest[1], Arguments: arguments})
			}
		case rest[0] == "=" && isString(rest[1]):
			p.constants[t] = p.text(rest[1:2])
		case (t == "[" || t == ",") && isString(rest[0]) && (rest[1] == "," || rest[1] == "]"):
			p.listed = append(p.listed, p.text(rest[:1]))
		}
	}
	return calls
}

// variants returns the arguments as they are, and then once for each listed string, put in place of the computed values.
func (p *jsProgram) variants(arguments string) []string {
	all, gaps := []string{arguments}, strings.Count(arguments, computedValue)
	for i := 0; gaps > 0 && i < len(p.listed) && p.bytesLeft >= 0; i++ {
		item := encode(p.listed[i])
		if p.bytesLeft -= len(arguments) + gaps*len(item); p.bytesLeft >= 0 {
			all = append(all, strings.ReplaceAll(arguments, computedValue, item[1:len(item)-1]))
		}
	}
	return all
}

func encode(value any) string {
	text, _ := json.Marshal(value) // strings, and lists and maps of them, always encode
	return string(text)
}

func startsCall(tokens []string) bool {
	return len(tokens) > 3 && tokens[0] == "tools" && tokens[1] == "." && tokens[3] == "("
}

func isString(token string) bool { return strings.ContainsAny(token[:1], "\"'`") }

// expression returns the tokens up to the comma or bracket that ends an expression, or up to another call.
func expression(tokens []string) []string {
	depth := 0
	for i, t := range tokens {
		switch t {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth < 0 || depth == 0 && t == "," || startsCall(tokens[i:]) {
			return tokens[:i]
		}
	}
	return tokens
}

// elements splits a list or an object, given with its opening bracket, at its commas.
func elements(tokens []string) (all [][]string) {
	for len(tokens) > 1 {
		element := expression(tokens[1:])
		if len(element) > 0 {
			all = append(all, element)
		}
		tokens = tokens[1+len(element):]
	}
	return all
}

// argument reads a call's argument: text, or an object of texts and lists.
func (p *jsProgram) argument(tokens []string) any {
	if len(tokens) == 0 || tokens[0] != "{" {
		return p.text(tokens)
	}
	object := map[string]any{}
	for _, member := range elements(tokens) {
		key, value := strings.Trim(member[0], `"'`), member // {cmd} is short for {cmd: cmd}
		if len(member) > 2 {
			value = member[2:]
		}
		if value[0] != "[" {
			object[key] = p.text(value)
			continue
		}
		var list []string
		for _, element := range elements(value) {
			list = append(list, p.text(element))
		}
		object[key] = list
	}
	return object
}

// text reads strings and constants that are joined by plus signs.
func (p *jsProgram) text(tokens []string) string {
	var text strings.Builder
	for len(tokens) > 0 {
		term := tokens
		if plus := slices.Index(tokens, "+"); plus >= 0 {
			term = tokens[:plus]
		}
		tokens = tokens[min(len(term)+1, len(tokens)):]
		switch {
		case len(term) > 0 && term[0][0] == '`':
			text.WriteString(placeholder().ReplaceAllStringFunc(unquote(term[0]), func(s string) string { return p.constant(s[2 : len(s)-1]) }))
		case len(term) > 0 && isString(term[0]):
			text.WriteString(unquote(term[0]))
		default:
			text.WriteString(p.constant(strings.Join(term, "")))
		}
	}
	return text.String()
}

func (p *jsProgram) constant(name string) string {
	if value, ok := p.constants[name]; ok {
		if p.bytesLeft = max(p.bytesLeft-len(value), -1); p.bytesLeft >= 0 {
			return value
		}
	}
	if _, err := strconv.Atoi(name); err == nil || name == "true" || name == "false" {
		return name
	}
	return computedValue
}

// unquote decodes a string. Go's escapes are JavaScript's, except that there any other character stands for itself.
func unquote(literal string) string {
	var text strings.Builder
	for rest := strings.TrimSuffix(literal[1:], literal[:1]); rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			rest = rest[1:]
			continue
		}
		text.WriteRune(r)
		rest = tail
	}
	return text.String()
}
