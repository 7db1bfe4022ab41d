package words

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplit(t *testing.T) {
	const text = "Émile McKay,\r\nJ. 221B 7 ÉTÉ été 王伟 محمد\xff"
	want := []struct {
		word  string
		shape Shape
		gap   Gap
	}{
		{"Émile", Capital, 0}, {"McKay", Camel, Space}, {"J", Initial, Comma | Newline}, {"221B", Mixed, Period | Space},
		{"7", Number, Space}, {"ÉTÉ", Upper, Space}, {"été", Lower, Space}, {"王", Han, Space}, {"伟", Han, 0}, {"محمد", Uncased, Space},
	}
	got, _ := split(make([]Token, 0, 20), text, 0)
	if len(got) != len(want) {
		t.Fatalf("got %d tokens, want %d", len(got), len(want))
	}
	for i, w := range want {
		if g := got[i]; text[g.Start:g.End] != w.word || g.Shape != w.shape || g.Gap != w.gap {
			t.Errorf("got %+v, want %+v", g, w)
		}
	}
	if got[5].Key != got[6].Key {
		t.Error("letter case changes the key")
	}
}

func TestBothWaysOfSplittingAgree(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "z", "A", "Z", "0", "9", "word", "Internationalisation", " ", "    ", "@", "[", "`", "{", "/", ":", "\x00", "\x7f", "é", "王", "９", "’", "\xff", "\xc1"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 10, 200).Draw(t, "text"), "")
		var want []Token
		for at := 0; at < len(text); {
			want, at = splitOne(want, text, at)
		}
		got, _ := split(make([]Token, 0, len(text)), text, 0)
		for i := range got {
			got[i].ASCII = false
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
