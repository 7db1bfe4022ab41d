package detect

import (
	"context"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMergeTakesTheLongestKindAndKeepsNeighboursApart(t *testing.T) {
	given := []Finding{{Phone, 12, 15, "d"}, {Email, 3, 10, "b"}, {Person, 0, 4, "a"}, {Card, 9, 12, "c"}}
	before := slices.Clone(given)
	want := []Finding{{Email, 0, 12, "b"}, {Phone, 12, 15, "d"}}
	if got := Merge(given); !slices.Equal(got, want) || !slices.Equal(given, before) {
		t.Errorf("got %v, want %v; the argument is now %v", got, want, given)
	}
}

func TestMergeCoversTheSameBytesOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var given []Finding
		var want, got [40]int
		for _, n := range rapid.SliceOf(rapid.IntRange(0, 299)).Draw(t, "ranges") {
			f := Finding{Start: n / 10, End: n/10 + n%10 + 1}
			given = append(given, f)
			for i := f.Start; i < f.End; i++ {
				want[i] = 1
			}
		}
		for _, f := range Merge(given) {
			for i := f.Start; i < f.End; i++ {
				got[i]++
			}
		}
		if got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAllOrdersFindingsAndFailsWithAnyDetector(t *testing.T) {
	d := All(Keywords(Custom, "b", []string{"two"}), Keywords(Custom, "a", []string{"one"}))
	if got := values(t, d, "one two", Custom); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %q", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := d.Detect(ctx, "one"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
