package governor

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// notebookEscape finds the shell commands in a notebook's cell.
var notebookEscape = shell.Pattern(`(?m)^\s*!(.+)|^%%(?:ba)?sh\s((?s:.+))`)

// scripts returns what a call would run. Where a text could be read in several ways, it returns each reading.
func scripts(budget *shell.Budget, call router.Call, args arguments) []*shell.Script {
	dir, language := args.first(dirKeys), strings.ToLower(args.first("language lang"))
	runsCode := codeName(call.Name)
	isShell := shellName(call.Name) || runsCode && shell.Among(language, shellWords)
	keys := commandKeys
	if isShell || runsCode {
		keys += " program"
	}
	// If the call has a command field, fields such as "input" are that command's data. Otherwise they are what the tool runs.
	hasCommand := args.first(keys) != ""
	var programArgs []string
	if hasCommand {
		programArgs = args.all("args arguments")
	}

	var out []*shell.Script
	for _, f := range args {
		if len(out) > 0 && !budget.Spend(0) {
			return append(out, &shell.Script{Complete: false}) // it stands for the fields not read
		}
		isInput := !hasCommand && shell.Among(f.key, inputKeys)
		switch {
		case f.key == "script" && !isShell && named(call.Name, writeWords): // it is saved, not run
		case shell.Among(f.key, keys) || isInput && isShell:
			lines := commandLines(f, programArgs)
			for _, line := range lines {
				out = append(out, shell.Parse(budget, line, dir))
			}
			if f.key == "script" || f.key == "code" || named(call.Name, "python node javascript js") {
				out = append(out, shell.ParseCode(budget, lines[len(lines)-1]))
			}
		case isInput && runsCode:
			text := strings.Join(f.values, "\n")
			out = append(out, shell.ParseCode(budget, text))
			for _, m := range notebookEscape().FindAllStringSubmatch(text, -1) {
				if !budget.Spend(0) {
					return append(out, &shell.Script{Complete: false})
				}
				out = append(out, shell.Parse(budget, m[1]+m[2], dir))
			}
			if named(call.Name, "run execute process") && f.key != "code" {
				out = append(out, shell.Parse(budget, text, dir))
			}
		}
	}
	return out
}

// commandLines returns the readings of a field that holds a command, with the arguments that the call gives apart.
func commandLines(f field, args []string) []string {
	text, plural := strings.Join(f.values, "\n"), strings.HasSuffix(f.key, "ds") // commands, cmds
	switch {
	case f.list && !plural && len(f.values) > 0 && !strings.Contains(f.values[0], " "): // a program and its arguments
		return []string{shell.Quote(f.values)}
	case len(args) == 1: // one word to some tools, and a command line to others
		return []string{text + " " + shell.Quote(args), text + " " + args[0]}
	case len(args) > 1:
		return []string{text + " " + shell.Quote(args)}
	}
	return []string{text}
}
