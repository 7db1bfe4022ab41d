package rules

import "github.com/sluice-proxy/sluice/detect/internal/words"

// Skim saves time where the text has been cut into tokens anyway. Nearly all are everyday words, which it
// passes over by their ends and their shape. The tokens come in order, and their places count from offset.
func (p Pass) Skim(tokens []words.Token, offset int) {
	text, prefixes, suffixes := p.text, &p.prefixes, &p.suffixes
	for i := range tokens {
		t := &tokens[i]
		start, end := offset+t.Start, offset+t.End
		if !t.ASCII || end < 3 || t.Gap&(words.At|words.Colon) != 0 || end-start > plainSizes[t.Shape%16] {
			p.scanTo(end + 1) // with the "~" that may follow
			continue
		}
		head, tail := text[start:start+3], text[end-3:end] // more text follows an ASCII token
		if prefixes.has(hash(head[0], head[1], head[2])) || suffixes.has(hashEnd(tail, end-start)) {
			p.scanTo(end)
		}
		p.next = max(p.next, end)
	}
}

// plainSizes holds the size up to which a word of each shape is neither a number nor part of a key.
var plainSizes = [16]int{
	words.Lower: longWord - 1, words.Upper: longWord - 1, words.Initial: 1,
	words.Capital: longMixedCase - 1, words.Camel: longMixedCase - 1,
}
