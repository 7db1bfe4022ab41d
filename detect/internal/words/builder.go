package words

import (
	"encoding/binary"
	"strings"
)

// A Builder makes a Lexicon. What is added first is found fastest.
type Builder struct {
	entries map[key]*listing
	order   []*listing
}

type listing struct {
	Entry
	key  key
	word string // if it is a single word
}

func (b *Builder) listing(k key) *listing {
	if b.entries == nil {
		b.entries = map[key]*listing{}
	}
	if b.entries[k] == nil {
		b.entries[k] = &listing{key: k}
		b.order = append(b.order, b.entries[k])
	}
	return b.entries[k]
}

// Add lists a word or phrase, or with "##" before it a piece from inside a word. A phrase that is added again gains
// the new flags, and keeps its first piece and frequency. One that is too long or has other punctuation than a
// name's is left out.
func (b *Builder) Add(phrase string, e Entry) {
	keys := phraseKeys(phrase)
	if inside, ok := strings.CutPrefix(phrase, "##"); ok {
		keys = []key{wordInside.addAll(fold(nil, inside))}
	}
	if len(keys) == 0 {
		return
	}
	for _, k := range keys[:len(keys)-1] {
		b.listing(k).Flags |= continues
	}
	l := b.listing(keys[len(keys)-1])
	if l.Is(frequency) {
		e.Flags &^= frequency
	}
	if l.Flags |= e.Flags; e.Piece != 0 && !l.Is(ownPiece) {
		l.Piece, l.Flags = e.Piece, l.Flags|ownPiece
	}
	if len(keys) == 1 {
		l.word = phrase
	}
}

// Lexicon returns all that was added.
func (b *Builder) Lexicon() Lexicon {
	pieces := b.table()
	for _, l := range b.order {
		if l.Piece == 0 && l.word != "" {
			l.Piece, _ = pieces.longestPiece(wordStart, fold(nil, l.word))
		}
	}
	return b.table()
}

func (b *Builder) table() Lexicon {
	// With three slots in ten empty, the search for an unlisted word ends within a cache line or two.
	slots := make([]uint64, len(b.order)*10/7+1)
	for _, l := range b.order {
		at, check := l.key.place(len(slots))
		for slots[at] != 0 {
			at = (at + 1) % len(slots)
		}
		slots[at] = check<<entryBits | uint64(l.Piece)<<flagBits | uint64(l.Flags)
	}
	file, _ := binary.Append(nil, binary.LittleEndian, slots) // fails only for types of no fixed size
	return Lexicon(file)
}
