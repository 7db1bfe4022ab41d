package words

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// split appends the tokens from text[at:] until tokens is full, and returns where it stopped.
func split(tokens []Token, text string, at int) ([]Token, int) {
	for len(tokens) < cap(tokens) && at < len(text) {
		if tokens, at = splitASCII(tokens, text, at); len(tokens) < cap(tokens) {
			tokens, at = splitOne(tokens, text, at)
		}
	}
	return tokens, at
}

// splitOne appends the next token, if there is one, in any script.
func splitOne(tokens []Token, text string, at int) ([]Token, int) {
	var gap, first, rest Gap
	var r rune
	from, size := at, 1
	for ; at < len(text); at += size {
		if first, r, size = charAt(text, at); first&(inWord|han) != 0 {
			break
		}
		gap |= first
	}
	if at == len(text) {
		return tokens, at
	}
	if at-from > 3 && text[at-1] < utf8.RuneSelf {
		gap |= Wide
	}
	start, key := at, (uint64(r)+1)*multiplier
	for at += size; first != han && at < len(text); at += size {
		var class Gap
		if class, r, size = charAt(text, at); class&inWord == 0 {
			break
		}
		key, rest = (key+uint64(r))*multiplier, rest|class
	}
	return append(tokens, Token{Start: start, End: at, Key: key, Gap: gap, Shape: shapeOf(first, rest)}), at
}

// charAt returns the class, the lower case and the size of the character at i.
func charAt(text string, i int) (Gap, rune, int) {
	if c := text[i]; c < utf8.RuneSelf {
		return byteClasses[c], rune(c | ' '), 1
	}
	return runeAt(text[i:])
}

const (
	lows  = 0x0101010101010101
	highs = 0x8080808080808080
)

// splitASCII is splitOne for as long as the text is ASCII. It takes a word's first eight bytes as one number,
// since a loop over them would end where the processor least expects it.
func splitASCII(tokens []Token, text string, at int) ([]Token, int) {
	for len(tokens) < cap(tokens) {
		var gap Gap
		start := at
		for ; start < len(text) && byteClasses[text[start]]&(inWord|multibyte) == 0; start++ {
			gap |= byteClasses[text[start]]
		}
		if start+8 >= len(text) {
			break
		}
		word := binary.LittleEndian.Uint64([]byte(text[start : start+8]))
		letters, digits := within(word|lows*' ', 'a', 'z'), within(word, '0', '9')
		others := (letters|digits)&^word ^ highs
		size := bits.TrailingZeros64(others) / 8
		own := (others - 1) &^ others & highs
		capitals := letters &^ (word << 2)
		rest := ifAny((letters&^capitals&own)>>8, lower) | ifAny((capitals&own)>>8, upper) | ifAny((digits&own)>>8, digit)
		key, end := keyOf((word|lows*' '+1)<<((64-8*size)&63)), start+size
		for ; end < len(text) && byteClasses[text[end]]&inWord != 0; end++ {
			key, rest = (key+uint64(text[end]|' '))*multiplier, rest|byteClasses[text[end]]
		}
		if end < len(text) && text[end] >= utf8.RuneSelf {
			break
		}
		if start-at > 3 {
			gap |= Wide
		}
		tokens = tokens[:len(tokens)+1]
		t := &tokens[len(tokens)-1]
		t.Start, t.End, t.Key, t.Gap, t.Phrase, t.ASCII = start, end, key, gap, 0, true
		t.Shape, at = asciiShapes[byteClasses[byte(word)]/lower%8][rest/lower%8], end
	}
	return tokens, at
}

// within sets the top bit of each ASCII byte of word that lies from low to high.
func within(word uint64, low, high byte) uint64 {
	word &^= highs
	return (word + lows*uint64(0x80-low)) &^ (word + lows*uint64(0x7f-high)) & highs
}

func ifAny(marks uint64, class Gap) Gap {
	if marks == 0 {
		class = 0
	}
	return class
}

// keyOf returns splitOne's key of a word whose last character is the highest byte.
func keyOf(word uint64) uint64 {
	const (
		size = 1 << 64
		m1   = multiplier
		m2   = m1 * m1 % size
		m3   = m2 * m1 % size
		m4   = m3 * m1 % size
		m5   = m4 * m1 % size
		m6   = m5 * m1 % size
		m7   = m6 * m1 % size
		m8   = m7 * m1 % size
	)
	return word&0xff*m8 + word>>8&0xff*m7 + word>>16&0xff*m6 + word>>24&0xff*m5 +
		word>>32&0xff*m4 + word>>40&0xff*m3 + word>>48&0xff*m2 + word>>56*m1
}

// asciiShapes is shapeOf for the classes lower, upper and digit.
var asciiShapes = func() (shapes [8][8]Shape) {
	for first := range Gap(8) {
		for rest := range Gap(8) {
			shapes[first][rest] = shapeOf(first*lower, rest*lower)
		}
	}
	return shapes
}()
