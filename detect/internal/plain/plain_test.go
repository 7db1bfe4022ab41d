package plain

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func TestDecode(t *testing.T) {
	for source, want := range map[string]string{
		`a\nb\\nc\"d\\"e\/\u00e9\ud83d\ude00\x41`: "a\nb\nc\"d\\\"e/é😀A",
		"%41%20%E4%B8%AD%2540 100% %de %00 %s":    "A 中@ 100% %de %00 %s",
		"&amp;&#64;&#x40;&nbsp;&nope; a&&b;":      "&@@ &nope; a&&b;",
		"Ａ１　\u200b\u00ad٣𝟗–“x”中é":                 `A1 39-"x"中é`,
		`\ud83d \u12 \d \`:                        `\ud83d \u12 \d \`,
	} {
		if got, err := Decode(source); err != nil || got.Text != want {
			t.Errorf("%q: got %q, %v; want %q", source, got.Text, err, want)
		}
	}
}

func TestSourceGivesBackEachSpelling(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"z", "é", "中", `\n`, `\u4e2d`, "%40", "%C3%A9", "&lt;", "９", "\u200b"}))
	rapid.Check(t, func(t *rapid.T) {
		parts := pieces.Draw(t, "parts")
		whole, _ := Decode(strings.Join(parts, ""))
		at, from := 0, 0
		for _, part := range parts {
			if alone, _ := Decode(part); alone.Text != "" {
				if start, end := whole.Source(at, at+len(alone.Text)); start != from || end != from+len(part) {
					t.Fatalf("%q at %d: got %d to %d", part, from, start, end)
				}
				at += len(alone.Text)
			}
			from += len(part)
		}
	})
}
