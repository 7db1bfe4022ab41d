package engine

import (
	"slices"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
)

func TestAppendLinesLeavesTheGutter(t *testing.T) {
	for text, want := range map[string][]string{
		"12 Acorn Road\n28013 Madrid":         {"12 Acorn Road", "28013 Madrid"},
		"BEGIN\r\n     7\t12ab+/\r\n8\tEND":   {"BEGIN", "12ab+/", "END"},
		"BEGIN\n 9→  +abc\n\n10: x\n11 \nEND": {"BEGIN", "+abc", "x", "11 ", "END"},
	} {
		var got []string
		for _, f := range appendLines(nil, text, detect.Finding{End: len(text)}) {
			got = append(got, text[f.Start:f.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
