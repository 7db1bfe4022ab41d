package governor

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// BM25's usual parameters.
const (
	saturation = 1.2
	lengthNorm = 0.75
)

const stopWords = "a an the of to in on at for from by with and or is are was be it its this that i me my we our you your can could please do does what which how"

// SelectTools returns the indexes, in rising order, of the n tools whose text
// (name and description) ranks highest for the query by BM25. Ties go to the earlier tool.
func SelectTools(query string, tools []string, n int) []int {
	asked := map[string]bool{}
	for _, term := range terms(query) {
		asked[term] = true
	}
	matches, lengths := make([][]string, len(tools)), make([]float64, len(tools))
	toolsWith, mean := map[string]float64{}, 0.0
	for i, tool := range tools {
		all := terms(tool)
		lengths[i] = float64(len(all))
		mean += lengths[i] / float64(len(tools))
		for _, term := range all {
			if asked[term] {
				matches[i] = append(matches[i], term)
			}
		}
		slices.Sort(matches[i])
		for _, term := range slices.Compact(slices.Clone(matches[i])) {
			toolsWith[term]++
		}
	}
	scores, order := make([]float64, len(tools)), make([]int, len(tools))
	for i, found := range matches {
		order[i] = i
		for len(found) > 0 {
			count := 1
			for count < len(found) && found[count] == found[0] {
				count++
			}
			rarity := math.Log(1 + (float64(len(tools))-toolsWith[found[0]]+0.5)/(toolsWith[found[0]]+0.5))
			tf := float64(count)
			scores[i] += rarity * tf / (tf + saturation*(1-lengthNorm+lengthNorm*lengths[i]/mean))
			found = found[count:]
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	order = order[:min(max(n, 0), len(order))]
	slices.Sort(order)
	return order
}

var hanRun = shell.Pattern(`\p{Han}+|\P{Han}+`)

// terms returns a text's stems, and pairs of characters for Chinese.
func terms(text string) []string {
	var out []string
	for _, word := range words(text) {
		runs := []string{word}
		if strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) {
			runs = hanRun().FindAllString(word, -1)
		}
		for _, run := range runs {
			if runes := []rune(run); len(runes) > 1 && unicode.Is(unicode.Han, runes[0]) {
				for i := range len(runes) - 1 {
					out = append(out, string(runes[i:i+2]))
				}
			} else if !shell.Among(run, stopWords) {
				out = append(out, stem(run))
			}
		}
	}
	return out
}

// stem gives "create", "creates", "created", "creating" and "creation" one form.
func stem(word string) string {
	for _, suffixes := range [][]string{{"s"}, {"ing", "ed", "ion", "ment"}, {"e", "y"}, {"i"}} {
		for _, suffix := range suffixes {
			if rest, ok := strings.CutSuffix(word, suffix); ok && len(rest) >= 3 {
				word = rest
				break
			}
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] <= unicode.MaxASCII {
		return word[:n-1]
	}
	return word
}
