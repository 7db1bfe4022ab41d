package tagger

import (
	"slices"
	"testing"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

func TestLikelySpansNeedASureOneNearby(t *testing.T) {
	at := func(start int, sure bool) span { return span{words.Span{Start: start, End: start + 5}, sure} }
	spans := []span{at(0, false), at(1000, false), at(1100, true), at(1200, false), at(3000, false), at(3010, false)}
	want := []words.Span{spans[1].Span, spans[2].Span, spans[3].Span}
	if got := appendSupported(nil, spans); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
