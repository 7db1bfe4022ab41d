package plain

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// invisible stands for a character that is dropped.
const invisible rune = -1

// respell returns the plain character that the first n bytes of s stand for; n is 0 if they are plain.
func respell(s string) (r rune, n int) {
	switch s[0] {
	case '\\':
		r, n = backslash(s)
	case '%':
		r, n = percent(s)
	case '&':
		r, n = entity(s)
	default:
		r, n = utf8.DecodeRuneInString(s)
		if folded := fold(r); folded != r {
			return folded, n
		}
		return 0, 0
	}
	if r == utf8.RuneError || r < ' ' && r != '\n' && r != '\r' && r != '\t' {
		return 0, 0
	}
	return fold(r), n
}

// backslash reads a JSON or Markdown escape. Each JSON document that a text is nested in
// doubles the backslashes.
func backslash(s string) (rune, int) {
	n := 1
	for n < len(s) && n < 8 && s[n] == '\\' {
		n++
	}
	if n == len(s) {
		return 0, 0
	}
	switch c := s[n]; c {
	case 'n':
		return '\n', n + 1
	case 'r':
		return '\r', n + 1
	case 't':
		return '\t', n + 1
	case '"', '\'', '/', '_', '@':
		if n%2 == 0 {
			return '\\', n
		}
		return rune(c), n + 1
	case 'x':
		if r := hex(s[n+1:], 2); r < utf8.RuneSelf {
			return r, n + 3
		}
	case 'u':
		r, end := hex(s[n+1:], 4), n+5
		if utf16.IsSurrogate(r) && strings.HasPrefix(s[end:], s[:n+1]) {
			return utf16.DecodeRune(r, hex(s[end+n+1:], 4)), 2 * end
		}
		if utf8.ValidRune(r) {
			return r, end
		}
	}
	return 0, 0
}

// percent reads one URL-encoded character, also when it was encoded twice.
func percent(s string) (rune, int) {
	var buf [utf8.UTFMax]byte
	n := 0
	for size := 0; size < len(buf) && n < len(s) && s[n] == '%'; size++ {
		b := hex(s[n+1:], 2)
		if b < 0 {
			break
		}
		if n += 3; b == '%' && hex(s[n:], 2) >= ' ' {
			b, n = hex(s[n:], 2), n+2
		}
		if buf[size] = byte(b); utf8.FullRune(buf[:size+1]) {
			r, _ := utf8.DecodeRune(buf[:size+1])
			return r, n
		}
	}
	return 0, 0
}

// entity reads an HTML character reference.
func entity(s string) (rune, int) {
	for n := 1; n < min(len(s), 10); n++ {
		c := s[n]
		if c == ';' && n > 2 {
			text := html.UnescapeString(s[:n+1])
			if r, size := utf8.DecodeRuneInString(text); size == len(text) {
				return r, n + 1
			}
		}
		if c != '#' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			break
		}
	}
	return 0, 0
}

// hex returns the number in the first n bytes of s, or -1.
func hex(s string, n int) (r rune) {
	if len(s) < n {
		return -1
	}
	for i := range n {
		switch c := rune(s[i]); {
		case '0' <= c && c <= '9':
			r = r<<4 | (c - '0')
		case 'a' <= c|0x20 && c|0x20 <= 'f':
			r = r<<4 | (c | 0x20 - 'a' + 10)
		default:
			return -1
		}
	}
	return r
}

// fold returns the ASCII character that r looks like, invisible, or r.
func fold(r rune) rune {
	switch {
	case r < 0xA0 || 0x3040 <= r && r < 0xD800:
		return r
	case '！' <= r && r <= '～':
		return r - '！' + '!'
	case 0x2010 <= r && r <= 0x2013 || r == '−' || r == '﹣':
		return '-'
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”' || r == '„':
		return '"'
	case r == 0x2028 || r == 0x2029:
		return '\n'
	case 0x1D400 <= r && r <= 0x1D7FF: // bold and italic letters and digits
		r, _ = utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		return r
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.Is(unicode.Cf, r):
		return invisible
	case unicode.IsDigit(r):
		// Every script's digits run from 0 to 9 in a row.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}
