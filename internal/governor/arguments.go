package governor

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// maxNesting is how deep the structure of arguments and schemas is followed. Each level reads its content again.
const maxNesting = 8

// A field is a string, or a list of strings, in a call's arguments.
type field struct {
	key    string // as plainKey spells it; "input" for free text
	values []string
	list   bool
}

type arguments []field

func parseArguments(text string) arguments {
	root := gjson.Parse(text)
	// Free text may start like JSON, as in "{ a; b; }". An object that is cut short still counts.
	object := root.IsObject() && strings.HasPrefix(strings.TrimSpace(root.Raw[1:]), `"`)
	if !object && !isJSON(text) {
		return arguments{{key: "input", values: []string{text}}}
	}
	var args arguments
	args.add("input", root, 0)
	return args
}

// isJSON does not use gjson.Valid, which recurses without a limit: megabytes of "[" would overflow the stack and end the process.
func isJSON(text string) bool { return json.Valid([]byte(text)) }

func (a *arguments) add(key string, value gjson.Result, depth int) {
	switch {
	case depth > maxNesting && value.Type == gjson.JSON:
		a.addFlat(key, value.Raw)
	case value.Type == gjson.String && shell.Among(key, "input arguments args") && strings.HasPrefix(value.Str, `{"`):
		a.add(key, gjson.Parse(value.Str), depth+1)
	case value.Type == gjson.String:
		*a = append(*a, field{key: key, values: []string{value.Str}})
	case value.IsArray():
		list := field{key: key, list: true}
		for _, item := range value.Array() {
			if item.Type == gjson.JSON {
				a.add(key, item, depth+1)
			} else {
				list.values = append(list.values, item.String())
			}
		}
		*a = append(*a, list)
	case value.IsObject():
		value.ForEach(func(name, item gjson.Result) bool {
			a.add(plainKey(name.Str), item, depth+1)
			return true
		})
	}
}

// addFlat adds the strings in JSON of any depth in one pass, each under the last key before it.
func (a *arguments) addFlat(key, source string) {
	inList := false
	for {
		start := strings.IndexByte(source, '"')
		if start < 0 {
			return
		}
		between, text := source[:start], gjson.Parse(source[start:])
		source = source[start+len(text.Raw):]
		switch {
		case strings.HasPrefix(strings.TrimSpace(source), ":"):
			key, inList = plainKey(text.Str), false
		case inList && !strings.ContainsAny(between, "[]"):
			last := &(*a)[len(*a)-1]
			last.values = append(last.values, text.Str)
		default:
			inList = strings.Contains(between, "[")
			*a = append(*a, field{key: key, values: []string{text.Str}, list: inList})
		}
	}
}

func (a arguments) all(keys string) []string {
	var out []string
	for _, f := range a {
		if shell.Among(f.key, keys) {
			out = append(out, f.values...)
		}
	}
	return out
}

func (a arguments) first(keys string) string {
	if all := a.all(keys); len(all) > 0 {
		return all[0]
	}
	return ""
}
