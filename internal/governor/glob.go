package governor

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

const wildcards = "*?[]{}"

// A glob is a path pattern's segments. It covers what it names and all below.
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
	if overlap(g, segments, tree, false) {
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
		if (i < len(g)-1 || i == 1 && (climbs || len(segments) > 1)) && g[i] == segments[0] && overlap(g[i:], segments, tree, false) {
			return true
		}
	}
	return false
}

// overlap matches segment by segment. Until a name has matched (anchored), a
// bare wildcard or folder says nothing: "grep -r x ." is no read of a key.
func overlap(g glob, path []string, tree, anchored bool) bool {
	switch {
	case len(g) == 0:
		return true
	case len(path) == 0:
		return anchored && (tree || len(g) == 1 && g[0] == "**")
	case g[0] == "**":
		return overlap(g[1:], path, tree, anchored) || overlap(g, path[1:], tree, anchored)
	case path[0] == "**" && anchored:
		return overlap(g, path[1:], tree, true) || overlap(g[1:], path, tree, true)
	}
	want, have := g[0], path[0]
	ok := want == have || strings.ContainsAny(want, wildcards) && doublestar.MatchUnvalidated(want, have)
	if at := strings.IndexAny(have, wildcards); !ok && at >= 0 && (anchored || at >= 3) && (at > 0 || !strings.HasPrefix(want, ".")) {
		// Many braces take exponential time, so they count as a match.
		if ok = want == "*" || strings.Count(have, ",") > 8; !ok {
			ok, _ = doublestar.Match(have, strings.ReplaceAll(want, "*", ""))
		}
	}
	return ok && overlap(g[1:], path[1:], tree, anchored || want != "" && want != "~")
}

// names reports whether the glob covers the path as it is written, wildcards and all.
func (g glob) names(path string) bool {
	return g.covers(strings.ReplaceAll(path, "*", "_"), false)
}

// A needle is a piece of text that a call must hold to match a glob.
type needle struct {
	text  string
	start bool // it starts a name
}

var bracketed = shell.Pattern(`\[[^\]]*\]|\{.*\}|[^a-z0-9._-]`)

// needles returns texts of which a matching call holds at least one, or none if there are no such.
func (g glob) needles() []needle {
	var out []needle
	for i, segment := range g {
		longest := ""
		for _, run := range bracketed().Split(segment, -1) {
			if len(run) > len(longest) {
				longest = run
			}
		}
		if len(longest) >= 3 && (i < len(g)-1 || len(out) == 0) {
			out = append(out, needle{longest, strings.HasPrefix(segment, longest)})
		}
	}
	return out
}

// A sieve finds any of its needles in one pass, in any letter case.
type sieve struct {
	open    bool // some glob has no needle, so everything passes
	starts  [1 << 12]bool
	needles []needle
}

func trigram(a, b, c byte) int { return (int(a|0x20)*961 + int(b|0x20)*31 + int(c|0x20)) & (1<<12 - 1) }

func (s *sieve) add(needles ...needle) {
	s.open = s.open || len(needles) == 0
	for _, n := range needles {
		if !slices.Contains(s.needles, n) {
			s.starts[trigram(n.text[0], n.text[1], n.text[2])] = true
			s.needles = append(s.needles, n)
		}
	}
}

func (s *sieve) passes(text string) bool {
	for i := 0; i+2 < len(text); i++ {
		if !s.starts[trigram(text[i], text[i+1], text[i+2])] {
			continue
		}
		// A letter after a backslash may be an escaped line break.
		inWord := i > 0 && text[i-1]|0x20-'a' < 26 && (i < 2 || text[i-2] != '\\')
		for _, n := range s.needles {
			if n.text[0]|0x20 != text[i]|0x20 || n.start && inWord {
				continue
			}
			// A wildcard may stand for the rest of a name.
			same := 1
			for same < len(n.text) && i+same < len(text) && n.text[same]|0x20 == text[i+same]|0x20 {
				same++
			}
			if same == len(n.text) || same >= 3 && i+same < len(text) && strings.IndexByte("*?[{", text[i+same]) >= 0 {
				return true
			}
		}
	}
	return s.open
}
