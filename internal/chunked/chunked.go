// Package chunked lets a detector that can read only so much at once read a text of any size.
package chunked

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
)

// Chunks overlap so that none cuts a value in two.
const overlap = 300

// Detect calls read with each chunk of at most size bytes, and returns the findings as places in text, in order.
func Detect(text string, size int, read func(chunk string) ([]detect.Finding, error)) ([]detect.Finding, error) {
	var found []detect.Finding
	for start := 0; ; {
		end := runeStart(text, min(start+size, len(text)))
		inChunk, err := read(text[start:end])
		if err != nil {
			return nil, err
		}
		for _, f := range inChunk {
			f.Start, f.End = f.Start+start, f.End+start
			found = append(found, f)
		}
		if end == len(text) {
			slices.SortFunc(found, func(a, b detect.Finding) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
			return slices.Compact(found), nil
		}
		start = runeStart(text, end-overlap)
	}
}

func runeStart(text string, i int) int {
	for n := 0; n < utf8.UTFMax && i < len(text) && !utf8.RuneStart(text[i]); n++ {
		i--
	}
	return i
}
