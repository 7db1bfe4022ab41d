// Package words splits text into tokens, looks each up in a lexicon, and describes it to the networks.
//
// A token is a word or a number. Chinese, Japanese and Korean put no space between a name and what follows it,
// so there each character is a token, and the lexicon's words are phrases of them.
package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Token is text[Start:End].
type Token struct {
	Start, End int
	Entry
	Shape Shape
	Gap   Gap // what lies before it
	// Length counts its characters, up to 255.
	Length uint8
	// Phrase says which kinds of listed phrase the token is part of.
	Phrase      Phrase
	phrasePiece uint32 // of the longest of them that has one
	key         key
}

// A Shape is what a token looks like.
type Shape uint8

// The shapes. Those from Lower to Arabic are words, and those from Han to Hangul single characters.
const (
	End     Shape = iota // an empty token after the last, which carries the text's last gap
	Lower                // anna
	Capital              // Anna
	Upper                // ANNA
	Camel                // McKay, userName
	Uncased              // a word in a script without letter case that has no shape of its own
	Devanagari
	Arabic
	Han
	Hiragana
	Katakana
	Hangul
	Number     // 221
	ZeroNumber // 0221
	Year       // 2021
	Mixed      // 221B, sha256
	shapes
)

func (s Shape) isWord() bool { return s >= Lower && s <= Arabic }

// IsCharacter reports whether a token of this shape is one character of Chinese, Japanese or Korean.
func (s Shape) IsCharacter() bool { return s >= Han && s <= Hangul }

// IsNumber reports whether a token of this shape has only digits.
func (s Shape) IsNumber() bool { return s >= Number && s <= Year }

// A Gap sums up the characters between two tokens.
type Gap struct {
	// First and Last are its first and last mark, or 0. A mark is ASCII punctuation or one of the constants below.
	First, Last byte
	// Before is the white space before the first mark. After is that after the last mark, or all of it if there is none.
	Before, After Space
	// Widest is the widest white space anywhere in it.
	Widest Space
}

// The marks that stand for characters outside ASCII.
const (
	FullStop  = 1 + iota // 。 and ।, which unlike "." never end an abbreviation
	ListComma            // 、
	MiddleDot            // ・, which also parts the words of a foreign name
	Dash
	Symbol
)

// A Space is a run of white space.
type Space uint8

// The kinds of white space, narrowest first.
const (
	NoSpace Space = iota
	OneSpace
	Column // a tab or several spaces
	Newline
	BlankLine
	spaces
)

func (g *Gap) add(c byte) {
	switch c {
	case ' ':
		g.After = max(g.After, min(g.After+1, Column))
	case '\t':
		g.After = max(g.After, Column)
	case '\n':
		g.After = min(max(g.After+1, Newline), BlankLine)
	case '\r':
	default:
		if g.First == 0 {
			g.First, g.Before = c, g.After
		}
		g.Last, g.After = c, NoSpace
	}
	g.Widest = max(g.Widest, g.After)
}

// A class is a set of kinds of character.
type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	uncased
	devanagari
	arabic
	accent    // one that is written as a character of its own, as macOS does in file names
	multibyte // only in asciiClasses
)

var asciiClasses = func() (classes [256]class) {
	for c := range classes {
		switch {
		case c >= utf8.RuneSelf:
			classes[c] = multibyte
		case unicode.IsLower(rune(c)):
			classes[c] = lower
		case unicode.IsUpper(rune(c)):
			classes[c] = upper
		case unicode.IsDigit(rune(c)):
			classes[c] = digit
		}
	}
	return classes
}()

// split appends the tokens of text from at on, until tokens is full or has the End token.
func split(tokens []Token, text string, at int) []Token {
	for len(tokens) < cap(tokens) {
		tokens = append(tokens, Token{})
		t := &tokens[len(tokens)-1]
		if at == 0 {
			t.Gap.After, t.Gap.Widest = BlankLine, BlankLine
		}
		if at = t.read(text, at); t.Shape == End {
			break
		}
	}
	return tokens
}

// read reads a gap and the token after it, and returns the token's end.
func (t *Token) read(text string, at int) int {
	for at < len(text) {
		c := text[at]
		switch asciiClasses[c] {
		case 0:
			t.Gap.add(max(c, '\t')) // the lowest control bytes would pass for marks
			at++
		case multibyte:
			r, size := utf8.DecodeRuneInString(text[at:])
			if shape := characterShape(r); shape != End {
				t.Start, t.End, t.Shape, t.Length, t.key = at, at+size, shape, 1, wordStart.add(r)
				return t.End
			}
			if kind, _ := classify(r); kind&^accent != 0 {
				return t.readWord(text, at)
			}
			t.Gap.add(markOf(r))
			at += size
		default:
			return t.readWord(text, at)
		}
	}
	t.Start, t.End = at, at
	return at
}

func (t *Token) readWord(text string, start int) int {
	var first, rest class
	k, at, length := wordStart, start, 0
	for at < len(text) {
		kind, folded, size := asciiClasses[text[at]], rune(text[at]|' '), 1
		if kind == multibyte {
			var r rune
			r, size = utf8.DecodeRuneInString(text[at:])
			kind, folded = classify(r)
		}
		if kind == 0 {
			break
		}
		if at == start {
			first = kind
		} else {
			rest |= kind
		}
		if at += size; folded != 0 {
			k, length = k.add(folded), length+1
		}
	}
	word := text[start:at]
	if rest&accent != 0 {
		letters := fold(nil, norm.NFC.String(word))
		k, length = wordStart.addAll(letters), len(letters)
	}
	t.Start, t.End, t.key, t.Length, t.Shape = start, at, k, uint8(min(length, 255)), shapeOf(word, first, rest&^accent)
	return at
}

func shapeOf(word string, first, rest class) Shape {
	switch all := first | rest; {
	case all == lower:
		return Lower
	case all == digit && word[0] == '0':
		return ZeroNumber
	case all == digit && len(word) == 4 && (word[:2] == "19" || word[:2] == "20"):
		return Year
	case all == digit:
		return Number
	case all&digit != 0:
		return Mixed
	case all&arabic != 0:
		return Arabic
	case all&devanagari != 0:
		return Devanagari
	case all&(lower|upper) == 0:
		return Uncased
	case all&upper == 0:
		return Lower
	case all&lower == 0:
		return Upper
	case rest&upper == 0:
		return Capital
	}
	return Camel
}
