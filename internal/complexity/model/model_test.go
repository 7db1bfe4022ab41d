package model

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func keys(text string) []uint32 {
	var f Features
	f.Read(text)
	return f.All()
}

func TestSpellingsOfOneTextHaveTheSameFeatures(t *testing.T) {
	for _, pair := range [][2]string{
		{"Prove it.\nNow", "\ufeff  PROVE  it.\r\nnow\n"},
		{"Écris", "écris"},
		{"it's 12", "it’s 34"},
		{"为什么?", "为什么？"},
	} {
		if !slices.Equal(keys(pair[0]), keys(pair[1])) {
			t.Errorf("%q and %q differ", pair[0], pair[1])
		}
	}
}

func TestWordKeyIsTheFeatureOfAWordInAText(t *testing.T) {
	for word, text := range map[string]string{"proof": "A Proof.", "证明": "请证明它", "докажи": "Докажи это"} {
		if !slices.Contains(keys(text), WordKey(word)) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func TestBothEndsOfALongTextAreRead(t *testing.T) {
	for _, filler := range []string{"word ", "a\n", "1+", "字", "Go. "} {
		for _, times := range []int{300, 800, 100_000} {
			got := keys("first\n" + strings.Repeat(filler, times) + "\nlast")
			if !slices.Contains(got, WordKey("first")) || !slices.Contains(got, WordKey("last")) {
				t.Errorf("%d of %q hide an end", times, filler)
			}
		}
	}
}

func TestPackedWeightsAreFoundAgain(t *testing.T) {
	features := make([]Feature, 1000)
	for i := range features {
		features[i].Key = mix(kindWord, uint32(i))
		features[i].Weights[Prior] = float64(i%255 - 127)
	}
	m := Pack(features, [Measures]float64{})
	for _, f := range features {
		if got := float64(m.sum([]uint32{f.Key})[Prior]) * m.number(Prior); math.Abs(got-f.Weights[Prior]) > 0.5 {
			t.Fatalf("%v, want %v", got, f.Weights[Prior])
		}
	}
	if got := m.sum(keys("unknown words")); got != [Lanes]int32{} {
		t.Errorf("unknown features weigh %v", got)
	}
}
