package words

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/detect/internal/nn"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

// tokensOf leaves out the End token.
func tokensOf(l Lexicon, text string) (tokens []Token) {
	l.Scan(text, func(w *Window) { tokens = append(tokens, w.Tokens[w.From:w.To]...) })
	return tokens[:len(tokens)-1]
}

func lexiconOf(entries map[string]Entry) Lexicon {
	var b Builder
	for phrase, e := range entries {
		b.Add(phrase, e)
	}
	return b.Lexicon()
}

func TestTokensAndTheirShapes(t *testing.T) {
	const text = "O'Neil's 221B, McKay ANNA 007 1999 42 Ольге—김서연님 東京タワーの أحمد राहुल ภาษา 😀"
	want := []struct {
		text  string
		shape Shape
	}{
		{"O", Upper}, {"Neil", Capital}, {"s", Lower}, {"221B", Mixed}, {"McKay", Camel}, {"ANNA", Upper}, {"007", ZeroNumber},
		{"1999", Year}, {"42", Number}, {"Ольге", Capital}, {"김", Hangul}, {"서", Hangul}, {"연", Hangul}, {"님", Hangul},
		{"東", Han}, {"京", Han}, {"タ", Katakana}, {"ワ", Katakana}, {"ー", Katakana}, {"の", Hiragana},
		{"أحمد", Arabic}, {"राहुल", Devanagari}, {"ภาษา", Uncased},
	}
	tokens := tokensOf(lexiconOf(nil), text)
	if len(tokens) != len(want) {
		t.Fatalf("got %d tokens, want %d", len(tokens), len(want))
	}
	for i, token := range tokens {
		if got := text[token.Start:token.End]; got != want[i].text || token.Shape != want[i].shape {
			t.Errorf("got %q of shape %d, want %v", got, token.Shape, want[i])
		}
	}
}

func TestSpellingsOfOneWordShareAnEntry(t *testing.T) {
	for listed, typed := range map[string]string{
		"müller": "MÜLLER", "ismail": "İsmail", "лёша": "Леша", "أحمد": "اَحمـد", "nguyễn": "Nguye\u0302\u0303n", "ज़ोया": "जोया",
	} {
		if l := lexiconOf(map[string]Entry{listed: {Flags: Given}}); !l.Find(typed).Is(Given) || l.Find(typed+"x").Is(Given) {
			t.Errorf("%s does not find %s, and only that", typed, listed)
		}
	}
}

func TestPhrasesMarkTheirTokens(t *testing.T) {
	l := lexiconOf(map[string]Entry{"Victor Hugo": {Flags: Famous}, "李白": {Flags: Famous}, "白天": {Flags: Rare}})
	for text, want := range map[string][]Phrase{
		"VICTOR hugo wrote": {InFamous, InFamous, 0},
		"Victor, Hugo":      {0, 0},
		"Victor\nHugo":      {0, 0},
		"李白天":               {InFamous, InFamous | StartsWord, ContinuesWord},
		"李 白":               {0, 0},
	} {
		var got []Phrase
		for _, token := range tokensOf(l, text) {
			got = append(got, token.Phrase)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestAnUnlistedWordIsCutIntoPieces(t *testing.T) {
	l := lexiconOf(map[string]Entry{"смир": {Piece: 1}, "смирнов": {Piece: 2}, "##ой": {Piece: 3}, "ой": {Piece: 4}})
	l.Scan("Смирновой", func(w *Window) {
		if bags := w.Detailed(nil, 0, 1); bags[0][0] != pieceRow(2) || bags[1][0] != pieceRow(3) || bags[1][1] != 0 {
			t.Errorf("got %v", bags)
		}
	})
}

func TestScanGivesEachTokenOnce(t *testing.T) {
	l := lexiconOf(map[string]Entry{"ab ab": {Flags: Thing}})
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.OneOf(rapid.IntRange(0, 3*windowSize), rapid.IntRange(windowSize-3, windowSize)).Draw(t, "words")
		tokens := tokensOf(l, strings.Repeat("ab ", count))
		if len(tokens) != count {
			t.Fatalf("got %d tokens", len(tokens))
		}
		for i, token := range tokens {
			if token.Start != 3*i || count > 1 && token.Phrase != InThing {
				t.Fatalf("token %d is %+v", i, token)
			}
		}
	})
}

// The vector code reads the rows that bags name without a check, so no text may name one past a table's end.
func TestTraitsStayInTheirRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })).Draw(t, "text")
		Embedded.Scan(text, func(w *Window) {
			for _, bag := range w.Brief(nil) {
				if !slices.IsSorted(bag[2:]) || bag[7] > traitRows {
					t.Fatalf("%q gives %v", text, bag)
				}
			}
		})
	})
}

func TestEmbeddedFilesFitEachOther(t *testing.T) {
	var last uint32
	for i := range len(Embedded) / slotSize {
		last = max(last, uint32(Embedded.slot(i))>>flagBits)
	}
	total := len(Embedded)
	for _, name := range []string{"gate", "tagger", "document"} {
		file, err := os.ReadFile(filepath.Join("..", name, "model.bin"))
		if err != nil {
			t.Fatal(err)
		}
		if rows := nn.MustLoad(string(file)).Rows(); rows != int(pieceRow(last))+1 {
			t.Errorf("%s has %d rows, but the lexicon's last piece is in row %d", name, rows, pieceRow(last))
		}
		total += len(file)
	}
	if total > 25e6 {
		t.Errorf("the models have %d bytes, more than the 25 MB that the docs promise", total)
	}
}
