package detect

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
)

// The models see no marker as such, and the letters that end one may spell a name.
var marker = regexp.MustCompile(`\[REDACTED:\w+:\w+\]`)

// keepApart cuts each name and address around the markers and the values that the rules found. A rule knows exactly
// where its value ends, and that value's kind may be treated differently.
func keepApart(text string, found []Finding) []Finding {
	var tagged, exact, documents []Finding
	for _, f := range found {
		switch f.Rule {
		case taggerRule:
			tagged = append(tagged, f)
		case documentRule:
			documents = append(documents, f)
		default:
			exact = append(exact, f)
		}
	}
	if len(tagged) == 0 {
		return found
	}
	holes := slices.Clone(exact)
	for _, m := range marker.FindAllStringIndex(text, -1) {
		holes = append(holes, Finding{Start: m[0], End: m[1]})
	}
	return slices.Concat(exact, Without(text, tagged, holes), documents)
}

// Without returns the findings less the parts that lie in any of the holes. What is left
// of a finding loses the spaces and punctuation at its ends. The arguments are not changed.
func Without(text string, findings, holes []Finding) []Finding {
	if len(holes) == 0 {
		return findings
	}
	holes = Merge(holes)
	kept := make([]Finding, 0, len(findings))
	keep := func(f Finding, start, end int) {
		if start >= end {
			return
		}
		rest := strings.TrimLeftFunc(text[start:end], isSeparator)
		f.Start = end - len(rest)
		if f.End = f.Start + len(strings.TrimRightFunc(rest, isSeparator)); f.Start < f.End {
			kept = append(kept, f)
		}
	}
	for _, f := range findings {
		start, i := f.Start, sort.Search(len(holes), func(i int) bool { return holes[i].End > f.Start })
		for ; i < len(holes) && holes[i].Start < f.End; i++ {
			keep(f, start, holes[i].Start)
			start = holes[i].End
		}
		keep(f, start, f.End)
	}
	return kept
}

func isSeparator(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) }
