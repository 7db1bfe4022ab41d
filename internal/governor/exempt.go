package governor

import (
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// A rule that raises a level matches a call that may use one of its paths. An exemption is the other
// way round: it matches only a call that can be seen to use nothing else.

// An Exemption picks the calls whose results are never a private document. A nil Exemption picks none.
type Exemption struct{ rule checkpoint }

// NewExemption compiles a rule's tools and paths.
func NewExemption(rule Rule) (*Exemption, error) {
	c, err := NewCheckpoints(rule)
	if err != nil {
		return nil, err
	}
	return &Exemption{c.rules[0]}, nil
}

// Covers reports whether all that a call does is to use exempt tools, or to work on exempt paths.
func (e *Exemption) Covers(ctx context.Context, call router.Call) bool {
	return e.covers(ctx, call, true)
}

// CoversPaths is Covers by the paths alone.
func (e *Exemption) CoversPaths(ctx context.Context, call router.Call) bool {
	return e.covers(ctx, call, false)
}

func (e *Exemption) covers(ctx context.Context, call router.Call, byName bool) bool {
	if e == nil {
		return false
	}
	calls, budget, complete := expandCall(ctx, call)
	for _, inner := range calls {
		complete = complete && (byName && e.rule.coversTool(inner.Name) || e.staysWithin(budget, inner))
	}
	return complete && !hidesTools(ctx, call) && ctx.Err() == nil
}

func (e *Exemption) staysWithin(budget *shell.Budget, call router.Call) bool {
	if len(e.rule.paths) == 0 {
		return false
	}
	args := parseArguments(call.Arguments)
	runs := scripts(budget, call, args)
	if len(runs) == 0 && !named(call.Name, fileToolWords) {
		return false
	}
	for _, script := range runs {
		if !script.Complete || slices.ContainsFunc(script.Commands, mayShowMore) {
			return false
		}
	}
	for _, f := range args {
		if holdsPaths(call.Name, f.key) && slices.ContainsFunc(f.values, isNoPlainPath) || len(runs) > 0 && slices.ContainsFunc(f.values, looseCd().MatchString) {
			return false
		}
	}
	folder := shell.Resolve(".", args.first(dirKeys))
	used := slices.DeleteFunc(uses(budget, call), func(u use) bool { return !u.shown && (u.path == folder || u.path == "/dev/null") })
	return len(used) > 0 && !slices.ContainsFunc(used, func(u use) bool { return !e.holds(u.path) })
}

// fileToolWords are in the names of tools that work on files alone. Any other tool, such as a query that saves
// its rows to an exempt path, may get its result from anywhere.
const fileToolWords = "read view open cat head tail grep search find glob list ls write create edit editor replace patch"

// isNoPlainPath reports whether a value is a URL, a list, or a glob such as !testdata/** that means all other files.
func isNoPlainPath(value string) bool {
	return strings.Contains(value, "://") || strings.Contains(value, "\n") || strings.HasPrefix(strings.TrimSpace(value), "!")
}

// looseCd matches a cd after which a command may still run in the old folder. Only && rules that out.
var looseCd = shell.Pattern(`\bcd\s(?:[^&]*\||(?s:.*?)(?:\|\||[;)]|\n\s*\S|[^&>]&[^&]))`)

// sedReads matches sed's commands that read another file or run a program, as in "1r hr.csv".
var sedReads = shell.Pattern(`(?:^|[;{}\n/$\d])\s*[rRe](?:\s|$)`)

// mayShowMore reports whether a command's output can come from anywhere but the files that it names.
func mayShowMore(c *shell.Command) bool {
	const plain = "cat tac nl head tail less more bat batcat type get-content gc sort uniq cut tr paste diff column fold import-csv " +
		searchers + " sed jq ls wc cd echo pwd"
	return !c.Is(plain) || c.Has("--") || c.Each || len(c.Subs) > 0 || slices.ContainsFunc(c.Args, func(arg string) bool {
		return strings.Contains(arg, shell.Unknown) || strings.HasPrefix(arg, "--files0-from") || c.Is("sed") && sedReads().MatchString(arg)
	})
}

// holds reports whether every file that a path can name is exempt. The path is clean, so testdata/../.env is .env by now.
func (e *Exemption) holds(path string) bool {
	mayClimb := func(segment string) bool { // a shell may expand .* to ..
		return strings.HasPrefix(segment, ".") && strings.ContainsAny(segment, wildcards)
	}
	if strings.ContainsAny(path, "{$`"+shell.Unknown) || slices.ContainsFunc(strings.Split(path, "/"), mayClimb) {
		return false
	}
	return slices.ContainsFunc(e.rule.paths, func(g glob) bool {
		pattern := strings.Join(g, "/")
		return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
	})
}
