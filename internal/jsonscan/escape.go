package jsonscan

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Quote returns text as a JSON string.
func Quote(text string) string { return `"` + Escape(text) + `"` }

// Escape returns text as it is spelled between a JSON string's quotes.
func Escape(text string) string {
	// Markers need no escaping, and they are nearly all that is ever spliced in.
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' || c >= utf8.RuneSelf {
			quoted, _ := jsontext.AppendQuote(nil, text) // its only error is broken UTF-8, which it mends
			return string(quoted[1 : len(quoted)-1])
		}
	}
	return text
}

// escapeAt decodes the escape that raw starts with. A lone surrogate is U+FFFD.
// The scanner and Within share it, so they never disagree on where a character lies.
func escapeAt(raw string) (r rune, size int) {
	if c := shortEscapes[raw[1]]; c != 0 {
		return rune(c), 2
	}
	if r = hex(raw[2:6]); !utf16.IsSurrogate(r) {
		return r, 6
	}
	if isUnicodeEscape(raw[6:]) {
		if pair := utf16.DecodeRune(r, hex(raw[8:12])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return utf8.RuneError, 6
}

func hex(digits string) (r rune) {
	for i := range len(digits) {
		r = r<<4 | rune(digits[i]&0xf+digits[i]>>6*9) // letters have bit 6 set; the scanner has checked them
	}
	return r
}

// Within turns edits of a string's text, in order and not overlapping, into
// edits of the document, in place. Escapes outside them keep their spelling.
func (v Value) Within(edits []Edit) []Edit {
	start, _ := v.Span()
	raw := v.Raw()
	rawAt, textAt := 1, 0
	locate := func(offset int) int {
		for textAt < offset {
			plain := strings.IndexByte(raw[rawAt:rawAt+offset-textAt], '\\')
			if plain < 0 {
				rawAt, textAt = rawAt+offset-textAt, offset
				break
			}
			r, size := escapeAt(raw[rawAt+plain:])
			rawAt, textAt = rawAt+plain+size, textAt+plain+utf8.RuneLen(r)
		}
		return start + rawAt
	}
	for i, e := range edits {
		edits[i] = Edit{locate(e.Start), locate(e.End), Escape(e.Text)}
	}
	return edits
}
