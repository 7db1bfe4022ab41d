package complexity

import "strings"

// OwnSpans returns the ranges of text that its user wrote, and not a harness.
func OwnSpans(text string) (spans [][2]int) {
	words, _ := ownWords(ends(text, endBytes))
	if at := strings.LastIndex(text, words); at >= 0 && words != "" {
		return [][2]int{{at, at + len(words)}}
	}
	from := 0
	for line := range strings.Lines(words) {
		line = strings.TrimSpace(line)
		at := strings.Index(text[from:], line)
		if line == "" || at < 0 {
			continue
		}
		if n := len(spans); n > 0 && strings.TrimSpace(text[from:from+at]) == "" {
			spans[n-1][1] = from + at + len(line)
		} else {
			spans = append(spans, [2]int{from + at, from + at + len(line)})
		}
		from += at + len(line)
	}
	return spans
}
