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

// A ToolIndex ranks tools by their texts (name and description) with BM25.
type ToolIndex struct {
	counts  map[string]map[int]float64 // how often each term stands in each tool
	lengths []float64
	mean    float64
}

// NewToolIndex reads the tools' texts.
func NewToolIndex(tools []string) *ToolIndex {
	x := &ToolIndex{counts: map[string]map[int]float64{}, lengths: make([]float64, len(tools))}
	for i, tool := range tools {
		all := terms(tool)
		x.lengths[i] = float64(len(all))
		x.mean += x.lengths[i] / float64(len(tools))
		for _, term := range all {
			if x.counts[term] == nil {
				x.counts[term] = map[int]float64{}
			}
			x.counts[term][i]++
		}
	}
	return x
}

// Rank returns the tools' indexes, best first, and how many of them match the query at all. Ties go to the earlier tool.
func (x *ToolIndex) Rank(query string) (order []int, matching int) {
	asked, scores := terms(query), make([]float64, len(x.lengths))
	slices.Sort(asked)
	for _, term := range slices.Compact(asked) {
		toolsWith := float64(len(x.counts[term]))
		rarity := math.Log(1 + (float64(len(scores))-toolsWith+0.5)/(toolsWith+0.5))
		for i, tf := range x.counts[term] {
			scores[i] += rarity * tf / (tf + saturation*(1-lengthNorm+lengthNorm*x.lengths[i]/x.mean))
		}
	}
	for i, score := range scores {
		if order = append(order, i); score > 0 {
			matching++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order, matching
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
