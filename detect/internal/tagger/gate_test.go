package tagger

import (
	"slices"
	"testing"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

func TestCandidates(t *testing.T) {
	for text, want := range map[string][]string{
		"The report is late because the printer broke.":       nil,
		"for i := range maria_count { jose.david(sarah_id) }": nil,
		"[REDACTED:PERSON:Maria]":                             nil,
		"it was Kowalczyk who spoke to maria":                 {"Kowalczyk", "maria"},
		"wait 500 ms, max 900 ms":                             nil,
		"ask ms xqzzyv":                                       {"xqzzyv"},
		"my name is xqzzyv":                                   {"xqzzyv"},
		"at 12 acorn road":                                    {"road"},
	} {
		var got []string
		words.Embedded().Scan(text, func(w *words.Window) {
			for i := w.From; i < w.To; i++ {
				if candidate(w, i) {
					got = append(got, text[w.Tokens[i].Start:w.Tokens[i].End])
				}
			}
		})
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
