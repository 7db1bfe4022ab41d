package sse_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func TestEventsSurviveAnyCutAndLineEnding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringMatching(`[a-z:]{1,9}(\n[a-z]{1,9})?`)).Draw(t, "data")
		var in string
		for _, data := range want {
			in += ": a comment\n" + string(sse.New("name", data).Raw)
		}
		in = strings.ReplaceAll(in, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line ending"))
		var framer sse.Framer
		var got []string
		var raw []byte
		for chunk := range slices.Chunk([]byte(in), rapid.IntRange(1, 50).Draw(t, "read")) {
			_ = framer.Push(chunk, func(e *sse.Event) {
				if raw = append(raw, e.Raw...); string(e.Name) == "name" && !e.Garbled {
					got = append(got, string(e.Data))
				}
			})
		}
		if !slices.Equal(got, want) || string(raw) != in {
			t.Fatalf("%q gave %q", in, got)
		}
	})
}
