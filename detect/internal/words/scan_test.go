package words

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func tokensOf(l Lexicon, text string) (tokens []Token) {
	l.Scan(text, func(w *Window) { tokens = append(tokens, w.Tokens[w.From:w.To]...) })
	return tokens
}

func TestScanGivesEachTokenOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.OneOf(rapid.IntRange(0, 3*windowSize), rapid.IntRange(windowSize-2*Reach, windowSize)).Draw(t, "words")
		tokens := tokensOf(Embedded(), strings.Repeat("ab ", count))
		if len(tokens) != count {
			t.Fatalf("got %d tokens", len(tokens))
		}
		for i, token := range tokens {
			if token.Start != 3*i {
				t.Fatalf("token %d starts at %d", i, token.Start)
			}
		}
	})
}

func TestScanPrefersTheLongestPhrase(t *testing.T) {
	l := encoded(t, Listing{"net", Entry{Concept: 1}}, Listing{"net pay", Entry{Concept: 2}}, Listing{"net pay due now", Entry{Concept: 3}})
	for text, want := range map[string][]Concept{
		"NET PAY":         {2, 0},
		"net_pay due":     {2, 0, 0},
		"net pay due now": {3, 0, 0, 0},
		"net, pay":        {1, 0},
	} {
		var got []Concept
		for _, token := range tokensOf(l, text) {
			got = append(got, token.Concept)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
