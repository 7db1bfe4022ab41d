// Package shell reads a script, without running it, into the simple commands
// that it would run: wrappers such as sudo removed, nested scripts opened,
// variables filled in, and the flow of data between commands kept.
package shell

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// Unknown stands in a word for a part whose value the script does not show.
const Unknown = "\x00"

// Limits on one script. A script past them, or past its [Budget], is not Complete.
const (
	maxDepth    = 12
	maxCommands = 2000
	maxText     = 256 << 10
	maxBrackets = 1000
)

// A Command is one simple command.
type Command struct {
	Name string // the program's base name in lower case, without .exe
	Path string // the program as written
	Args []string
	Dir  string // where it runs, as [Resolve] spells it

	Reads, Writes, Appends []string // targets of redirections
	Input                  string   // standard input, where the script spells it out

	Piped  []*Command // commands whose output is its standard input
	Subs   []*Command // commands whose output is part of its arguments
	Runs   []*Command // commands whose output it runs as code
	Source string     // the program given to an interpreter that is no shell
	Code   string     // Source without the strings that hold other code or prose
	File   string     // the script file that it runs

	RunsInput bool // it runs its standard input as code
	Each      bool // xargs or find runs it on what Piped lists
	Captured  bool // its output goes to a variable or another command's arguments

	script *Script
}

// A Script is what a text would run.
type Script struct {
	Commands []*Command
	Complete bool // false if it was too large or too deeply nested to read
	ForkBomb bool

	budget *Budget
}

// Parse reads a POSIX, bash, PowerShell or cmd script that starts in dir.
func Parse(budget *Budget, text, dir string) *Script {
	r := newReader(budget, dir)
	r.script(text, nil)
	return r.Script
}

// Quote makes a script of a program and its arguments.
func Quote(argv []string) string {
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// Is reports whether the command has one of the names, which spaces separate.
func (c *Command) Is(names string) bool { return Among(c.Name, names) }

// Among reports whether s is one of the words, which spaces separate.
func Among(s, words string) bool {
	for w := range strings.SplitSeq(words, " ") {
		if w == s {
			return s != ""
		}
	}
	return false
}

func programName(p string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(p, `\`, "/"))), ".exe")
}

// Pattern compiles an expression on first use, so that start-up stays quick.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
