package governor

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// listed returns patterns for the files that a command lists.
func listed(c *shell.Command) []string {
	if !c.Is("find ls dir gci get-childitem") || !c.Spend(c.Cost()) {
		return nil
	}
	if c.Name != "find" {
		return c.Operands("")
	}
	names := findNames(c)
	if len(names) == 0 {
		return findRoots(c)
	}
	var out []string
	for _, root := range findRoots(c) {
		for _, name := range names {
			if !c.Spend(len(c.Dir) + len(root) + len(name) + 16) {
				return out
			}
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

// listedFor returns patterns for the files that are listed into a command's input or arguments, however indirectly.
func listedFor(c *shell.Command) []string {
	var out []string
	seen := map[*shell.Command]bool{}
	for queue := []*shell.Command{c}; len(queue) > 0 && c.Spend(1+len(queue[0].Piped)/8+len(queue[0].Subs)/8); queue = queue[1:] {
		for _, sources := range [...][]*shell.Command{queue[0].Piped, queue[0].Subs} {
			for _, from := range sources {
				if !seen[from] {
					seen[from] = true
					queue, out = append(queue, from), append(out, listed(from)...)
				}
			}
		}
	}
	return out
}
