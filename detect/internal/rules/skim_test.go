package rules

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/detect/internal/words"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func checkSkimming(t interface{ Fatalf(string, ...any) }, text string, from int) {
	want, wantEncoded := Begin(text, from, len(text)).End()
	pass := Begin(text, from, len(text))
	words.Embedded().Scan(text, func(w *words.Window) { pass.Skim(w.Tokens[w.From:w.To], 0) })
	if got, gotEncoded := pass.End(); !slices.Equal(got, want) || !slices.Equal(gotEncoded, wantEncoded) {
		t.Fatalf("%q: got %v, want %v", text, got, want)
	}
}

func TestSkimmingMissesNothing(t *testing.T) {
	texts := []string{"the secret abc8Q~Zx9k2LmN4pQr7StUv0WxYz3AbCdEf6GhIj is new", "see aGVsbG8gdGhlcmUgZnJpZW5k here"}
	for _, marked := range cases(t) {
		texts = append(texts, mark.ReplaceAllString(marked, "$2"))
	}
	for _, text := range texts {
		checkSkimming(t, text+"\n\nThat is all.", 0)
	}
	rapid.Check(t, func(t *rapid.T) {
		glue := rapid.SampledFrom([]string{"", " ", "\n", "é", "中", "-", ":", "~"}).Draw(t, "glue")
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(texts), 1, 20).Draw(t, "texts"), glue)
		checkSkimming(t, text, rapid.IntRange(0, len(text)).Draw(t, "from"))
	})
}
