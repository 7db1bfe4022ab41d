package standin

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A cursor reads the characters of a text that may be cut off anywhere.
type cursor struct {
	text string
	at   int
	// escaped says that the text is JSON or JavaScript source, where \u00e9 is one character.
	escaped bool
	// ranOut says that the end was looked at, so that more text might have given another result.
	ranOut bool
}

const endOfText rune = -1

func (c *cursor) peek() rune {
	r, _ := c.decode()
	return r
}

func (c *cursor) skip() {
	_, size := c.decode()
	c.at += size
}

func (c *cursor) decode() (r rune, size int) {
	rest := c.text[c.at:]
	switch {
	case rest == "":
		c.ranOut = true
		return endOfText, 0
	case rest[0] == '\\' && c.escaped:
		return c.unescape(rest)
	case rest[0] < utf8.RuneSelf:
		return rune(rest[0]), 1
	}
	c.ranOut = c.ranOut || !utf8.FullRuneInString(rest)
	return utf8.DecodeRuneInString(rest)
}

func (c *cursor) unescape(rest string) (r rune, size int) {
	if len(rest) < 2 || rest[1] == 'u' && len(rest) < 6 {
		c.ranOut = true
		return '\\', 1
	}
	switch rest[1] {
	case 'u':
		if code, err := strconv.ParseUint(rest[2:6], 16, 16); err == nil {
			return rune(code), 6
		}
	case 'n', 'r', 't', 'b', 'f':
		return '\n', 2
	case '\\', '"', '\'', '/':
		return rune(rest[1]), 2
	}
	return '\\', 1
}

// skipAny passes the longest of words that stands next, in any letter case, and reports whether one does.
// It must end a word. An empty word is never passed.
func (c *cursor) skipAny(words ...string) bool {
	start, best := c.at, c.at
	for _, w := range words {
		c.at = start
		matches := !strings.ContainsFunc(w, func(r rune) bool {
			next, size := c.decode()
			c.at += size
			return unicode.ToLower(next) != r
		})
		if matches && c.at > best && (isUnspaced(lastRune(w)) || !isLetter(c.peek())) {
			best = c.at
		}
	}
	c.at = best
	return best > start
}

// plain returns text[start:end] without its escapes.
func (c *cursor) plain(start, end int) string {
	source := c.text[start:end]
	if !c.escaped || !strings.Contains(source, `\`) {
		return source
	}
	var out strings.Builder
	for part := (cursor{text: source, escaped: true}); part.at < len(source); part.skip() {
		out.WriteRune(part.peek())
	}
	return out.String()
}
