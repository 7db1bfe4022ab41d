// Package wildcard matches patterns in which only * is special. Globs will not do for values such as
// keys and addresses, which hold slashes, brackets and question marks.
package wildcard

import "strings"

// Match reports whether all of text fits pattern, in any letter case. A * stands for any characters, or none.
func Match(pattern, text string) bool {
	parts := strings.Split(strings.ToLower(pattern), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(text), parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
