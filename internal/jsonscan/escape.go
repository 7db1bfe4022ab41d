package jsonscan

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // its only error is broken UTF-8, which it mends
	return string(quoted)
}

// Escape returns text as it is spelled between a JSON string's quotes.
func Escape(text string) string {
	quoted := Quote(text)
	return quoted[1 : len(quoted)-1]
}

// unescape decodes the inside of a valid JSON string. It shares escapeAt with
// Within, so the two can never disagree on where a character lies.
func unescape(raw string) string {
	i := strings.IndexByte(raw, '\\')
	if i < 0 {
		return raw
	}
	var text strings.Builder
	text.Grow(len(raw))
	for ; i >= 0; i = strings.IndexByte(raw, '\\') {
		text.WriteString(raw[:i])
		r, size := escapeAt(raw[i:])
		text.WriteRune(r)
		raw = raw[i+size:]
	}
	text.WriteString(raw)
	return text.String()
}

// escapeAt decodes the escape that raw starts with. A lone surrogate is U+FFFD.
func escapeAt(raw string) (r rune, size int) {
	switch raw[1] {
	case 'n':
		return '\n', 2
	case 't':
		return '\t', 2
	case 'r':
		return '\r', 2
	case 'b':
		return '\b', 2
	case 'f':
		return '\f', 2
	case 'u':
		if r = hex(raw[2:6]); !utf16.IsSurrogate(r) {
			return r, 6
		}
		if strings.HasPrefix(raw[6:], `\u`) {
			if pair := utf16.DecodeRune(r, hex(raw[8:12])); pair != utf8.RuneError {
				return pair, 12
			}
		}
		return utf8.RuneError, 6
	}
	return rune(raw[1]), 2
}

func hex(digits string) rune {
	n, _ := strconv.ParseUint(digits, 16, 16) // the parser has checked them
	return rune(n)
}

// Within turns edits of a string's text, in order and not overlapping, into
// edits of the document. Escapes outside them keep their spelling.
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
	out := make([]Edit, len(edits))
	for i, e := range edits {
		out[i] = Edit{locate(e.Start), locate(e.End), escapeIfNeeded(e.Text)}
	}
	return out
}

// Markers need no escaping, and they are nearly all that is ever spliced in.
func escapeIfNeeded(text string) string {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			return Escape(text)
		}
	}
	return text
}
