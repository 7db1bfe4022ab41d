package governor

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

const wildcards = "*?[]{}"

// A glob is a path pattern's segments. It matches the paths that it names, and everything below them.
type glob []string

// newGlob reads a pattern. A relative one applies in any folder.
func newGlob(pattern string) (glob, bool) {
	p := shell.Resolve(".", pattern)
	for strings.HasPrefix(p, "../") {
		p = p[3:]
	}
	if p[0] != '/' && p[0] != '~' && !strings.HasPrefix(p, "**/") {
		p = "**/" + p
	}
	g := glob(strings.Split(strings.TrimSuffix(p, "/"), "/"))
	return g, strings.TrimSpace(pattern) != "" && !slices.ContainsFunc(g, func(s string) bool { return !doublestar.ValidatePattern(s) })
}

// covers reports whether the glob covers a path, itself perhaps a pattern. With
// tree set, the path is read with all that is below it.
func (g glob) covers(path string, tree bool) bool {
	segments := strings.Split(path, "/")
	if overlap(g, segments, tree) {
		return true
	}
	if g[0] == "**" || segments[0] == "" || segments[0] == "~" {
		return false
	}
	// The work folder is unknown, so a relative path may be the end of an
	// absolute pattern. One name alone, such as "config", says too little.
	climbs := false
	for len(segments) > 1 && (segments[0] == ".." || segments[0] == shell.Unknown) {
		segments, climbs = segments[1:], true
	}
	for i := 1; i < len(g); i++ {
		specific := i < len(g)-1 || i == 1 && (climbs || len(segments) > 1)
		if specific && g[i] == segments[0] && overlap(g[i:], segments, tree) {
			return true
		}
	}
	return false
}

// overlap matches a glob and a path segment by segment. Until one of the glob's names has matched, a bare
// wildcard or folder in the path does not count: "grep -r x ." is not taken for reading a key.
func overlap(g glob, path []string, tree bool) bool {
	// After a mismatch, the latest ** takes one more segment. Going back to an earlier one cannot help.
	var retryGlob glob
	var retryPath []string
	nameMatched, retryMatched := false, false
	for len(g) > 0 {
		switch {
		case len(path) == 0 && nameMatched && (tree || len(g) == 1 && g[0] == "**"):
			return true
		case len(path) > 0 && g[0] == "**":
			g = g[1:]
			retryGlob, retryPath, retryMatched = g, path, nameMatched
		case len(path) > 0 && path[0] == "**" && nameMatched:
			return true
		case len(path) > 0 && segmentsMeet(g[0], path[0], nameMatched):
			nameMatched = nameMatched || g[0] != "" && g[0] != "~"
			g, path = g[1:], path[1:]
		case len(retryPath) > 0:
			retryPath = retryPath[1:]
			g, path, nameMatched = retryGlob, retryPath, retryMatched
		default:
			return false
		}
	}
	return true
}

// segmentsMeet reports whether a glob's segment and a path's can name the same file. Either may hold wildcards.
func segmentsMeet(want, have string, nameMatched bool) bool {
	if want == have || strings.ContainsAny(want, wildcards) && doublestar.MatchUnvalidated(want, have) {
		return true
	}
	switch at := strings.IndexAny(have, wildcards); {
	case at < 0:
		return false
	case !nameMatched && at < 3: // a pattern such as * or a* could name anything
		return false
	case at == 0 && strings.HasPrefix(want, "."): // a shell's * leaves out hidden files
		return false
	case want == "*" || strings.Count(have, ",") > 8: // many braces take exponential time, so they count as a match
		return true
	}
	ok, _ := doublestar.Match(have, strings.ReplaceAll(want, "*", ""))
	return ok
}

// names reports whether the glob covers the path as it is written, wildcards and all.
func (g glob) names(path string) bool {
	return g.covers(strings.ReplaceAll(path, "*", "_"), false)
}
