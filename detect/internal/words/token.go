package words

import (
	"unicode"
	"unicode/utf8"
)

// A Shape is what a token looks like.
type Shape uint8

// The shapes. Those from Lower to Uncased are words.
const (
	Edge    Shape = iota // padding beyond either end of the text
	Lower                // anna
	Capital              // Anna
	Upper                // ANNA
	Initial              // A
	Camel                // McKay, userName
	Uncased              // a word in a script without letter case
	Han                  // one Chinese character
	Number               // 221
	Mixed                // 221B, sha256
)

// A Gap is the set of characters between two tokens.
type Gap uint32

// The classes of characters in a Gap.
const (
	Space Gap = 1 << iota
	Newline
	Comma
	Period
	Colon
	Quote
	Apostrophe
	Opening
	Closing
	Hyphen
	Slash
	Underscore
	Column // a tab or a bar
	Operator
	At
	Hash
	Question
	Currency
	Semicolon
	Decoration
	Wide // more than three bytes

	lower
	upper
	digit
	uncased
	han
	multibyte
	inWord = lower | upper | digit | uncased
)

// A Token is a word, a number or a Chinese character: text[Start:End].
type Token struct {
	Start, End int
	Key        uint64 // a hash of the spelling in lower case
	Gap        Gap    // what lies before it
	Entry
	Shape Shape
	// Phrase is 0 outside a listed phrase, 1 for its first token, 2 for the second and so on.
	Phrase uint8
	// ASCII says that the token and its gap are ASCII. It is never set near a text's end.
	ASCII bool
}

// Is reports whether the token has any of the flags.
func (t *Token) Is(f Flags) bool { return t.Flags&f != 0 }

const multiplier = 0x9E3779B97F4A7C15

var byteClasses = func() (classes [256]Gap) {
	for class, members := range map[Gap]string{
		Space: " ", Newline: "\n\r", Comma: ",", Period: ".", Colon: ":", Quote: `"`, Apostrophe: "'",
		Opening: "([", Closing: ")]", Hyphen: "-", Slash: `/\`, Underscore: "_", Column: "\t|", Operator: "={}<>+^`",
		At: "@", Hash: "#", Question: "?!", Currency: "$", Semicolon: ";", Decoration: "*~%&",
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789",
	} {
		for _, c := range members {
			classes[c] = class
		}
	}
	for c := utf8.RuneSelf; c < len(classes); c++ {
		classes[c] = multibyte
	}
	return classes
}()

// runeAt returns the class, the lower case and the size of the multi-byte character at the start of s.
func runeAt(s string) (Gap, rune, int) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case r >= 0x3400 && r <= 0x9FFF, r >= 0x20000 && r <= 0x323AF:
		return han, r, size
	case r >= '！' && r <= '～': // full-width forms of ASCII
		r -= '！' - '!'
		return byteClasses[r], r | ' ', size
	case unicode.IsLower(r) && r != 'º':
		return lower, r, size
	case unicode.IsUpper(r):
		return upper, unicode.ToLower(r), size
	case unicode.IsLetter(r) && r != 'º', unicode.IsMark(r) && r < 0xFE00:
		return uncased, r, size
	case unicode.IsDigit(r):
		return digit, r, size
	case unicode.IsSpace(r):
		return Space, r, size
	case unicode.Is(unicode.Sc, r):
		return Currency, r, size
	}
	switch r {
	case '’', '‘':
		return Apostrophe, r, size
	case '“', '”', '«', '»', '「', '」', '„':
		return Quote, r, size
	case '、', '،':
		return Comma, r, size
	case '。', '…':
		return Period, r, size
	case '–', '—', '−', '‐', '‑':
		return Hyphen, r, size
	}
	return Decoration, r, size
}

func shapeOf(first, rest Gap) Shape {
	switch all := first | rest; {
	case all == lower:
		return Lower
	case all == digit:
		return Number
	case all == han:
		return Han
	case all&digit != 0:
		return Mixed
	case all&(lower|upper) == 0:
		return Uncased
	case all&upper == 0:
		return Lower
	case rest == 0:
		return Initial
	case all&lower == 0:
		return Upper
	case rest&upper == 0:
		return Capital
	}
	return Camel
}
