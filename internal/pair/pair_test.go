package pair

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func TestIndexAgreesWithAPlainSearch(t *testing.T) {
	pieces := []string{"d", "D", ":", "é", "dd", strings.Repeat("x", 15), strings.Repeat("a:", 16), strings.Repeat("d ", 40)}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		if got, want := Index(text, 'd', ':'), strings.Index(strings.ToLower(text), "d:"); got != want {
			t.Fatalf("in %q: got %d, want %d", text, got, want)
		}
	})
}
