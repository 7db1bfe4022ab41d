// Package governor judges an agent's tool calls: which commands are dangerous,
// which results are private, where a call sends data, when the agent goes in
// circles, and what of its history and tools the model can do without. It keeps
// no state and knows nothing of HTTP.
package governor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// Words in tools' names, and names of parameters as plainKey spells them.
const (
	shellWords  = "bash sh zsh shell terminal cmd command commands powershell pwsh exec ssh subprocess console cli tmux stdin"
	codeWords   = "python repl interpreter ipython jupyter node javascript js eval execute run code script process"
	writeWords  = "write create edit replace insert patch append save update diff"
	commandKeys = "command commands cmd cmds commandline cmdline shellcommand bashcommand script shellscript argv executable"
	inputKeys   = "input query text chars keys stdin code arg1 toolinput args arguments"
	dirKeys     = "cwd workdir workingdirectory workingdir directory dir dirpath execdir"
)

// words splits snake_case, camelCase and prose into lower-case words.
func words(text string) []string {
	var out []string
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start, before := 0, ' '
		for i, r := range field {
			if unicode.IsUpper(r) && unicode.IsLower(before) {
				out, start = append(out, strings.ToLower(field[start:i])), i
			}
			before = r
		}
		out = append(out, strings.ToLower(field[start:]))
	}
	return out
}

func named(name, list string) bool {
	return slices.ContainsFunc(words(name), func(w string) bool { return shell.Among(w, list) })
}

func plainKey(key string) string { return strings.Join(words(key), "") }

func shellName(name string) bool {
	return named(name, shellWords) || strings.Contains(name, "PowerShell")
}

func codeName(name string) bool {
	return named(name, codeWords) && !named(name, writeWords+" search review format sql")
}

// IsShellTool reports whether a tool's name or one of its parameters suggests
// that it runs commands or code. The schema is "" for a tool that was not declared.
func IsShellTool(name, schema string) bool {
	return shellName(name) || codeName(name) || declaresCommand(gjson.Parse(schema), 0)
}

func declaresCommand(schema gjson.Result, depth int) bool {
	found := false
	if depth < maxNesting && schema.Type == gjson.JSON {
		schema.ForEach(func(key, value gjson.Result) bool {
			// A command out of a fixed list, such as an editor's "view", is no script.
			found = value.IsObject() && shell.Among(plainKey(key.Str), commandKeys) && !value.Get("enum").Exists() ||
				declaresCommand(value, depth+1)
			return !found
		})
	}
	return found
}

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

// scripts returns what a call would run.
func scripts(call router.Call, args arguments) []*shell.Script {
	var out []*shell.Script
	dir, language := args.first(dirKeys), strings.ToLower(args.first("language lang"))
	isShell := shellName(call.Name) || codeName(call.Name) && shell.Among(language, shellWords)
	keys := commandKeys
	if isShell || codeName(call.Name) {
		keys += " program"
	}
	commanded := args.first(keys) != ""
	for _, f := range args {
		text := strings.Join(f.values, "\n")
		switch input := !commanded && shell.Among(f.key, inputKeys); {
		case f.key == "script" && !isShell && named(call.Name, writeWords):
		case shell.Among(f.key, keys) || input && isShell:
			if f.list && len(f.values) > 0 && !strings.HasSuffix(f.key, "ds") && !strings.Contains(f.values[0], " ") {
				text = shell.Quote(f.values)
			} else if rest := args.all("args arguments"); commanded && len(rest) == 1 {
				// A lone argument is one word to some tools and a command line to others.
				out = append(out, shell.Parse(text+" "+shell.Quote(rest), dir))
				text += " " + rest[0]
			} else if commanded && len(rest) > 1 {
				text += " " + shell.Quote(rest)
			}
			out = append(out, shell.Parse(text, dir))
			if f.key == "script" || f.key == "code" || named(call.Name, "python node javascript js") {
				out = append(out, shell.ParseCode(text))
			}
		case input && codeName(call.Name):
			out = append(out, shell.ParseCode(text))
			for _, m := range notebookEscape().FindAllStringSubmatch(text, -1) {
				out = append(out, shell.Parse(m[1]+m[2], dir))
			}
			if named(call.Name, "run execute process") && f.key != "code" {
				out = append(out, shell.Parse(text, dir))
			}
		}
	}
	return out
}

var notebookEscape = shell.Pattern(`(?m)^\s*!(.+)|^%%(?:ba)?sh\s((?s:.+))`)
