package governor

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice-proxy/sluice/router"
)

// A Rule gives a level to the results of some tools, and of calls that use some paths.
type Rule struct {
	Name         string
	Level        router.Level
	Tools, Paths []string // globs
	Except       []string // paths that Paths does not cover after all

	shipped bool // in such a rule, a path counts only where the result can show its content
}

//go:embed data/files.txt
var defaultFiles string

// section returns the lines under a [name] heading, without comments.
func section(file, name string) []string {
	file = strings.ReplaceAll(file, "\r\n", "\n") // as Git checks it out on Windows
	_, body, _ := strings.Cut(file, "\n["+name+"]\n")
	body, _, _ = strings.Cut(body, "\n[")
	return slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// CredentialFiles is the shipped rule for private keys and well-known credential stores.
func CredentialFiles(level router.Level) Rule {
	return shipped("privacy.rules.credential_files", "credentials", level)
}

// EnvFiles is the shipped rule for .env files.
func EnvFiles(level router.Level) Rule { return shipped("privacy.rules.env_files", "env", level) }

func shipped(name, heading string, level router.Level) Rule {
	rule := Rule{Name: name, Level: level, shipped: true}
	for _, line := range section(defaultFiles, heading) {
		if except, ok := strings.CutPrefix(line, "!"); ok {
			rule.Except = append(rule.Except, except)
		} else {
			rule.Paths = append(rule.Paths, line)
		}
	}
	return rule
}

// Checkpoints rates calls by a set of rules. It is safe for concurrent use.
type Checkpoints struct {
	rules     []checkpoint // highest level first
	prefilter prefilter
	// Exempt paths are no credential or .env files. The user's own rules hold for them all the same.
	Exempt *Exemption
}

type checkpoint struct {
	Rule
	paths, except []glob
}

// NewCheckpoints compiles rules. Among rules of one level, the first that matches is named.
func NewCheckpoints(rules ...Rule) (*Checkpoints, error) {
	c := &Checkpoints{}
	for _, rule := range rules {
		point := checkpoint{Rule: rule}
		point.Tools = nil
		for i, tool := range rule.Tools {
			if !doublestar.ValidatePattern(tool) {
				return nil, fmt.Errorf("%s: tool %d is not a valid glob; close every [ and {", rule.Name, i+1)
			}
			point.Tools = append(point.Tools, strings.ToLower(tool))
		}
		for i, pattern := range slices.Concat(rule.Paths, rule.Except) {
			g, ok := newGlob(pattern)
			switch {
			case !ok:
				return nil, fmt.Errorf("%s: path %d is empty or not a valid glob; close every [ and { before the next /", rule.Name, i+1)
			case i < len(rule.Paths):
				point.paths = append(point.paths, g)
				c.prefilter.add(g.keywords()...)
			default:
				point.except = append(point.except, g)
			}
		}
		c.rules = append(c.rules, point)
	}
	// Braces, percent signs, variables and JSON escapes can hide a keyword.
	for _, text := range strings.Fields(`/.{ file:/ xdg_config \u002e \u002f \u005 \u006 \u007`) {
		c.prefilter.add(keyword{text: text})
	}
	slices.SortStableFunc(c.rules, func(a, b checkpoint) int { return cmp.Compare(b.Level, a.Level) })
	return c, nil
}

// Level returns the highest level that a rule gives the call's result, and that rule's name; 0 if none does.
// If ctx ends first, the answer means nothing.
func (c *Checkpoints) Level(ctx context.Context, call router.Call) (router.Level, string) {
	used := map[use]bool{}
	names, mayMatch := []string{call.Name}, c.mayMatch(call.Arguments)
	if mayMatch || slices.ContainsFunc(c.rules, func(rule checkpoint) bool { return len(rule.Tools) > 0 }) {
		calls, budget, complete := expandCall(ctx, call)
		if !complete {
			for _, u := range mentionedPaths(call.Arguments) {
				used[u] = true
			}
		}
		for _, call := range calls {
			if names = append(names, call.Name); mayMatch && ctx.Err() == nil {
				for _, u := range uses(budget, call) {
					used[u] = true
				}
			}
		}
	}
	for i := range c.rules {
		rule := &c.rules[i]
		if slices.ContainsFunc(names, rule.coversTool) {
			return rule.Level, rule.Name
		}
		for u := range used {
			if ctx.Err() != nil || rule.covers(u) {
				if rule.shipped && c.Exempt.CoversPaths(ctx, call) {
					break
				}
				return rule.Level, rule.Name
			}
		}
	}
	return 0, ""
}

func (c *checkpoint) coversTool(name string) bool {
	if len(c.Tools) == 0 {
		return false
	}
	name = strings.ToLower(name)
	// Clients put a server's name before an MCP tool's: mcp__hr__get_salary.
	bare := name
	if i := strings.LastIndex(name, "__"); i >= 0 {
		bare = name[i+2:]
	}
	return slices.ContainsFunc(c.Tools, func(tool string) bool {
		return doublestar.MatchUnvalidated(tool, name) || doublestar.MatchUnvalidated(tool, bare)
	})
}

func (c *checkpoint) covers(u use) bool {
	return (u.shown || !c.shipped) &&
		slices.ContainsFunc(c.paths, func(g glob) bool { return g.covers(u.path, u.tree) }) &&
		!slices.ContainsFunc(c.except, func(g glob) bool { return g.names(u.path) })
}
