package shell

import (
	"slices"
	"strings"
)

// Has reports whether an argument is one of the words, in any letter case.
func (c *Command) Has(words string) bool {
	return slices.ContainsFunc(c.Args, func(a string) bool { return Among(strings.ToLower(a), words) })
}

// Short reports whether one of the letters is given as a short option, alone or in a group.
func (c *Command) Short(letters string) bool {
	return slices.ContainsFunc(c.Args, func(a string) bool { return short(a, letters) })
}

// Flag is like Short, but does not look into a value that is joined to one of the valued options, as in grep -ecolor.
func (c *Command) Flag(letters, valued string) bool {
	return slices.ContainsFunc(c.Args, func(a string) bool {
		if end := strings.IndexFunc(a, func(r rune) bool { return Among("-"+string(r), valued) }); end >= 0 {
			a = a[:end]
		}
		return short(a, letters)
	})
}

func short(arg, letters string) bool {
	return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(arg, letters)
}

// cmdletOption tells PowerShell's -Force from a group of short options.
var cmdletOption = Pattern(`^-[A-Z][a-z]?[aeiouy][a-z]{2}`)

// takesValue reports whether the word after arg is the value of one of the options: arg is that option, or a group of
// letters that ends in it, as in sudo -Eu root. Options longer than a letter match in any letter case.
func takesValue(arg, options string) bool {
	if len(arg) <= 2 || options == "" {
		return Among(arg, options)
	}
	if Among(strings.ToLower(arg), options) {
		return true
	}
	if arg[0] != '-' || arg[1] == '-' || cmdletOption().MatchString(arg) {
		return false
	}
	for i := 1; i < len(arg); i++ {
		if Among("-"+arg[i:i+1], options) {
			return i == len(arg)-1 // otherwise the rest of the group is the value
		}
	}
	return false
}

// Operands returns the arguments that are neither options nor values of the valued options.
func (c *Command) Operands(valued string) []string {
	var out []string
	for i := 0; i < len(c.Args); i++ {
		switch a := c.Args[i]; {
		case a == "--":
			return append(out, c.Args[i+1:]...)
		case takesValue(a, valued):
			i++
		case a != "" && a[0] != '-':
			out = append(out, a)
		}
	}
	return out
}

// Values returns the values of the options, written apart, after = or joined to the letter.
func (c *Command) Values(options string) []string {
	var out []string
	for i, a := range c.Args {
		name, value, joined := strings.Cut(a, "=")
		last := i+1 == len(c.Args)
		switch {
		case joined && Among(name, options):
			out = append(out, value)
		case !last && takesValue(a, options):
			out = append(out, c.Args[i+1])
		case len(a) > 2 && a[0] == '-' && Among(a[:2], options):
			out = append(out, a[2:])
		}
	}
	return out
}

var assignment = Pattern(`^\$?[A-Za-z_]\w*=`)

// skipOptions returns the words from the first that is no option, option's value or assignment.
func skipOptions(words []word, valued string) []word {
	for len(words) > 0 {
		switch text := words[0].text; {
		case takesValue(text, valued) && len(words) > 1:
			words = words[2:]
		case strings.HasPrefix(text, "-") || assignment().MatchString(text):
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}
