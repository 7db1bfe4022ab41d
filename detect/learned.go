package detect

import (
	"regexp"
	"slices"
	"strings"
)

var introduced = regexp.MustCompile(`(?:\b(?:Mrs?|Ms|Dr)\.?|[Mm]y name is|Dear) (\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+){0,2})`)

// learned finds the names that follow a title or an introduction.
func learned(text string) []Finding {
	var found []Finding
	for _, m := range introduced.FindAllStringSubmatchIndex(text, -1) {
		found = append(found, Finding{Kind: Person, Start: m[2], End: m[3], Rule: "tagger"})
	}
	return found
}

// Ordinary reports whether value is an everyday word or a common word of code, in any letter case.
func Ordinary(value string) bool {
	return slices.Contains(strings.Fields("will mark rose bill may postgres admin root password test 高兴"), strings.ToLower(value))
}
