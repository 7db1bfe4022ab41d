package governor

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// maxNesting is how deep arguments and schemas are read.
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
	if !object && !gjson.Valid(text) {
		return arguments{{key: "input", values: []string{text}}}
	}
	var args arguments
	args.add("input", root, 0)
	return args
}

func (a *arguments) add(key string, value gjson.Result, depth int) {
	switch {
	case depth > maxNesting:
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
