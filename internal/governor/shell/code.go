package shell

import "strings"

var (
	interpreter = Pattern(`^(?:python|pypy|py|node|nodejs|deno|bun|perl|ruby|php|lua|rscript|osascript|tsx)[\d.]*$`)
	// shellOut finds the script that a program hands to a shell, as a string or as a list.
	// The limit on inner brackets keeps each unclosed list from being read to the end of the program.
	shellOut = Pattern(`(?:\b(?:system|popen|execSync|exec|shell_exec|passthru|execute|getoutput|do shell script)|subprocess\.\w+)\s*\(?\s*f?(\[(?:[^\[\]]*\[){0,8}[^\[\]]*\]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')`)
	// literal finds a string, with the call that runs it if there is one.
	// It also matches an escape, so that no search for a closing quote starts at an escaped one.
	literal = Pattern(`\\.|(\b(?:exec\w*|eval|system|popen|run|call|check_output|shell_exec)\s*\(?\s*f?)?("""(?s:.*?)"""|'''(?s:.*?)'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`)

	singleQuotes = strings.NewReplacer(`"""`, `"`, `'''`, `'`)
)

// ParseCode reads an interpreter's program: one command that holds it, and those that it hands to a shell.
func ParseCode(budget *Budget, code string) *Script {
	r := newReader(budget, ".")
	r.run([]word{{text: "python"}, {text: "-c"}, {text: code}}, streams{})
	return r.Script
}

// Literals returns the contents of the quoted strings in a program.
func Literals(code string) []string {
	var out []string
	for _, quoted := range looseQuote().FindAllString(code, -1) {
		out = append(out, quoted[1:len(quoted)-1])
	}
	return out
}

// interpreterOptions returns the letters of the options that give an interpreter its program, and the other options
// that take a value.
func interpreterOptions(c *Command) (inline, valued string) {
	switch {
	case strings.HasPrefix(c.Name, "py"):
		return "c", "-W -X"
	case strings.HasPrefix(c.Name, "php"):
		return "r", "-d -c"
	case c.Is("node nodejs bun"):
		return "ep", "-r --require --import --loader --input-type --env-file"
	case strings.HasPrefix(c.Name, "ruby"):
		return "e", "-r -I"
	}
	return "eE", "-I"
}

// interpret finds where an interpreter gets its program: from an option, a file or standard input.
func (r *reader) interpret(c *Command, args []word) {
	letters, valued := interpreterOptions(c)
	for i := 0; i < len(args) && !Among(args[i].text, "- --"); i++ {
		a := args[i].text
		endsInLetter := len(a) < 7 && short(a, letters) && strings.Contains(letters, a[len(a)-1:]) // as in perl -lane
		switch {
		case Among(a, valued):
			i++
		case (endsInLetter || Among(a, "--eval --print eval")) && i+1 < len(args):
			if strings.HasPrefix(args[i+1].text, Unknown) {
				c.Runs = args[i+1].from
			}
			r.program(c, args[i+1].text)
			return
		case strings.HasPrefix(a, "-m"), Among(a, "--version -V -v"):
			return
		case !strings.HasPrefix(a, "-") && a != "run":
			c.File, c.Runs = a, args[i].from
			return
		}
	}
	c.RunsInput = true
	r.program(c, c.Input)
}

// program records the code that c runs. Agents edit files with scripts whose
// strings hold source code; that is data, and is left out of c.Code.
func (r *reader) program(c *Command, source string) {
	c.Source = source
	c.Code = literal().ReplaceAllStringFunc(source, func(s string) string {
		if run := s[0] != '"' && s[0] != '\''; run {
			return singleQuotes.Replace(s)
		} else if strings.ContainsAny(s, "(\n") {
			return `""`
		}
		return s
	})
	for _, m := range shellOut().FindAllStringSubmatch(c.Code, -1) {
		script := unescape(m[1][1:len(m[1])-1], `"'`)
		if m[1][0] == '[' {
			script = Quote(Literals(m[1]))
		}
		r.nested(c, word{text: script})
	}
}
