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

// shorten cuts the middle out of a name far longer than any real tool's or parameter's, since a name is read again for each value.
func shorten(name string) string {
	const keep = 128
	if len(name) <= 2*keep {
		return name
	}
	return name[:keep] + " " + name[len(name)-keep:]
}

// named reports whether one of a name's words is in the list.
func named(name, list string) bool {
	return slices.ContainsFunc(words(name), func(w string) bool { return shell.Among(w, list) })
}

// plainKey spells file_path, filePath and FilePath alike: filepath.
func plainKey(key string) string { return strings.Join(words(shorten(key)), "") }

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
