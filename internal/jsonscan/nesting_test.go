package jsonscan_test

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func TestNestingClosesWithTheLastByte(t *testing.T) {
	tricky := rapid.StringOf(rapid.SampledFrom([]rune(`{}[]"\a `)))
	rapid.Check(t, func(t *rapid.T) {
		text, _ := json.Marshal(rapid.MapOf(tricky, rapid.SliceOf(tricky)).Draw(t, "object"))
		var n jsonscan.Nesting
		for i := range text {
			if n.Add(string(text[i : i+1])); n.Closed() != (i == len(text)-1) {
				t.Fatalf("after %s: %t", text[:i+1], n.Closed())
			}
		}
	})
}
