package governor

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// listed returns patterns for the files that a command lists.
func listed(c *shell.Command) []string {
	if c.Is("ls dir gci get-childitem") {
		return c.Operands("")
	}
	if c.Name != "find" {
		return nil
	}
	var out []string
	names := findNames(c)
	for _, root := range findRoots(c) {
		if len(names) == 0 {
			out = append(out, root)
		}
		for _, name := range names {
			out = append(out, root+"/"+name)
		}
	}
	return out
}

func findRoots(c *shell.Command) []string {
	var roots []string
	for _, arg := range c.Args {
		if shell.Among(arg, "-L -H -P") {
			continue
		}
		if arg == "" || strings.ContainsAny(arg[:1], "-(!") {
			break
		}
		roots = append(roots, arg)
	}
	if len(roots) == 0 {
		return []string{"."}
	}
	return roots
}

func findNames(c *shell.Command) []string {
	var names []string
	for i := 1; i < len(c.Args); i++ {
		if shell.Among(c.Args[i-1], "-name -iname") && (i < 2 || !shell.Among(c.Args[i-2], "! -not")) {
			names = append(names, c.Args[i])
		}
	}
	return names
}
