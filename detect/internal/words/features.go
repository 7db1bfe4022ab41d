package words

import (
	"golang.org/x/text/unicode/norm"

	"github.com/sluice-proxy/sluice/detect/internal/nn"
)

const (
	frequency = Rare | Common | Frequent
	nameFlags = Rare - 1
	useFlags  = frequency | Everyday | Code

	lengths = 16
	marks   = 128
)

// A network's table starts with a row of zeros and these blocks of rows, one for each trait of a token. Then it has
// the same blocks again, for the second bag, and last a row for each piece. train/network/layout.py repeats this.
const (
	nameRows   = 1
	phraseRows = nameRows + uint32(nameFlags) + 1
	useRows    = phraseRows + 256
	shapeRows  = useRows + uint32(useFlags/Rare) + 1
	firstRows  = shapeRows + uint32(shapes)*lengths*2
	lastRows   = firstRows + marks*2*3
	traitRows  = lastRows + marks*uint32(spaces) - 1
	pieceRows  = 2 * traitRows
)

func pieceRow(piece uint32) uint32 {
	if piece == 0 {
		return 0
	}
	return pieceRows + piece
}

// describe lists the rows for what is known of a token without another look at the lexicon.
func (t *Token) describe(bag *nn.Bag) {
	shape := uint32(t.Shape)*lengths + min(uint32(t.Length), lengths-1)
	nonASCII := min(uint32(t.End-t.Start)-uint32(t.Length), 1)
	spaced, lineBreaks := min(uint32(t.Gap.Before), 1), uint32(max(t.Gap.Widest, Column)-Column)
	bag[0] = pieceRow(t.Piece)
	bag[1] = pieceRow(t.phrasePiece)
	bag[2] = nameRows + uint32(t.Flags&nameFlags)
	bag[3] = phraseRows + uint32(t.Phrase)
	bag[4] = useRows + uint32(t.Flags&useFlags/Rare)
	bag[5] = shapeRows + shape*2 + nonASCII
	bag[6] = firstRows + (uint32(t.Gap.First)*2+spaced)*3 + lineBreaks
	bag[7] = lastRows + uint32(t.Gap.Last)*uint32(spaces) + uint32(t.Gap.After)
}

// Brief returns one bag for each of the window's tokens. It reuses the memory of bags.
func (w *Window) Brief(bags []nn.Bag) []nn.Bag {
	bags = sized(bags, len(w.Tokens))
	for i := range w.Tokens {
		w.Tokens[i].describe(&bags[i])
	}
	return bags
}

// Detailed returns two bags for each of Tokens[from:to]. It costs more than Brief, since it cuts each word that has no
// piece of its own into pieces: the stem goes into the first bag, and the endings into the second.
func (w *Window) Detailed(bags []nn.Bag, from, to int) []nn.Bag {
	bags = sized(bags, 2*(to-from))
	for i := range to - from {
		t, first, second := &w.Tokens[from+i], &bags[2*i], &bags[2*i+1]
		t.describe(first)
		*second = nn.Bag{3: first[2] + traitRows, first[3] + traitRows, first[5] + traitRows, first[6] + traitRows, first[7] + traitRows}
		switch {
		case t.Shape.IsCharacter():
			first[1], second[0] = 0, first[1]
		case t.Shape.isWord() && !t.Is(ownPiece):
			first[0] = w.Lexicon.cut(w.Text[t.Start:t.End], second[:3])
		}
	}
	return bags
}

// cut returns the row of the word's first piece, and fills rest with those of the following ones. If there are too
// many it keeps the last, which holds the word's ending.
func (l Lexicon) cut(word string, rest []uint32) uint32 {
	const longest = 64 // bytes; what is longer is no word
	if len(word) > longest {
		return 0
	}
	letters := fold(make([]rune, 0, longest), norm.NFC.String(word))
	stem, at := l.longestPiece(wordStart, letters)
	for n := 0; at < len(letters); n++ {
		piece, length := l.longestPiece(wordInside, letters[at:])
		rest[min(n, len(rest)-1)] = pieceRow(piece)
		at += length
	}
	return pieceRow(stem)
}

func sized(bags []nn.Bag, n int) []nn.Bag {
	if cap(bags) < n {
		return make([]nn.Bag, n)
	}
	return bags[:n]
}
