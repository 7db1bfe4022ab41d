package words

import (
	_ "embed"
	"math/bits"
)

// A Lexicon is a hash table of words and phrases, as Builder writes it. It is used as it lies in the program, so it
// needs no loading. A slot has eight bytes: part of the key's hash above an Entry's bits.
type Lexicon string

// Embedded is the lexicon that the embedded networks were trained with.
//
//go:embed lexicon.bin
var Embedded Lexicon

// An Entry is what the lexicon knows of a word or phrase, in any letter case.
type Entry struct {
	// Piece numbers the word's vector in the networks' tables, or else that of its longest start. 0 is none.
	Piece uint32
	Flags Flags
}

// Flags say on which lists a word or phrase stands.
type Flags uint16

// The flags. Those up to Thing are one feature of a token, and those from Rare to Code another.
const (
	Given      Flags = 1 << iota // a given name
	UsualGiven                   // one that many lists have
	Surname
	UsualSurname
	Place
	Famous // a public figure or a well-known character
	Thing  // a product, a company, a work or a landmark

	// The next three say how often the word is written, as the bits of a number from 0 to 7.
	Rare
	Common
	Frequent
	Everyday // an everyday word, more often than it is a name
	Code     // a common word of source code

	ownPiece  // Piece is for all of the word
	continues // a longer phrase starts with it
)

const (
	slotSize            = 8
	pieceBits, flagBits = 18, 14
	entryBits           = pieceBits + flagBits
)

// Is reports whether the entry has any of the flags.
func (e Entry) Is(f Flags) bool { return e.Flags&f != 0 }

// A key is a hash of a spelling that can be extended a character at a time.
type key uint64

// A piece from inside a word is listed apart from the word of the same spelling.
const wordStart, wordInside key = 1, 2

const multiplier = 0x9E3779B97F4A7C15

func (k key) add(r rune) key { return (k ^ key(r)) * multiplier }

func (k key) addAll(letters []rune) key {
	for _, r := range letters {
		k = k.add(r)
	}
	return k
}

// then returns the key of a phrase that goes on with the token, and whether any phrase can.
func (k key) then(t *Token) (key, bool) {
	if t.Gap.Widest > OneSpace || t.Shape == End {
		return 0, false
	}
	switch t.Gap.First {
	case 0, '-', '.', '\'', '&', MiddleDot:
	default:
		return 0, false
	}
	if t.Gap != (Gap{}) {
		k = k.add(' ')
	}
	return (key(bits.RotateLeft64(uint64(k), 29)) ^ t.key) * multiplier, true
}

// place returns the slot at which the search for k starts, and what that slot's upper half is if it is k's.
func (k key) place(slots int) (home int, check uint64) {
	mixed := uint64(k^k>>32) * multiplier
	slot, rest := bits.Mul64(mixed, uint64(slots))
	return int(slot), rest>>entryBits | 1
}

func (l Lexicon) find(k key) Entry {
	slots := len(l) / slotSize
	for at, check := k.place(slots); ; at++ {
		if at == slots {
			at = 0
		}
		switch slot := l.slot(at); slot >> entryBits {
		case check:
			return Entry{uint32(slot) >> flagBits, Flags(slot) & (1<<flagBits - 1)}
		case 0:
			return Entry{}
		}
	}
}

// slot compiles to one load. encoding/binary reads no strings.
func (l Lexicon) slot(i int) uint64 {
	s := l[i*slotSize:][:slotSize]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// Find returns the entry of a word or phrase.
func (l Lexicon) Find(phrase string) Entry {
	keys := phraseKeys(phrase)
	if len(keys) == 0 {
		return Entry{}
	}
	return l.find(keys[len(keys)-1])
}

// phraseKeys returns the key of each start of the phrase, or none if it cannot be listed.
func phraseKeys(phrase string) []key {
	tokens := split(make([]Token, 0, maxPhrase+1), phrase, 0)
	if len(tokens) == 1 || tokens[len(tokens)-1].Shape != End {
		return nil
	}
	keys := []key{tokens[0].key}
	for i := 1; i < len(tokens)-1; i++ {
		k, ok := keys[i-1].then(&tokens[i])
		if !ok {
			return nil
		}
		keys = append(keys, k)
	}
	return keys
}

// maxPiece is the most characters of a word that one piece covers.
const maxPiece = 14

// longestPiece returns the longest piece that letters start with, and its length. If there is none, it skips a letter.
func (l Lexicon) longestPiece(start key, letters []rune) (piece uint32, length int) {
	for length = min(len(letters), maxPiece); length > 0; length-- {
		if e := l.find(start.addAll(letters[:length])); e.Is(ownPiece) {
			return e.Piece, length
		}
	}
	return 0, 1
}
