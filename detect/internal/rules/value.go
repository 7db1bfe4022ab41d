package rules

import "strings"

// A value is what a name is given: text[start:end], without its quotes.
type value struct {
	start, end int
	text       string
	quoted     bool
}

const maxValue = 4 << 10

// value reads the quoted string or the bare word at i. It is empty if there is neither.
func (s *scanner) value(i int) value {
	if s.oneOf(i, "bru@") && s.oneOf(i+1, `"'`) { // a string literal's prefix
		i++
	}
	if i >= len(s.text) {
		return value{}
	}
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"**", "**"}, {"「", "」"}, {"『", "』"}, {"«", "»"}} {
		if strings.HasPrefix(s.text[i:], pair[0]) {
			return s.quotedValue(i+len(pair[0]), pair[1])
		}
	}
	end := i
	for end < len(s.text) && end-i < maxValue && !s.endsValue(end) {
		end++
	}
	if end-i > 256 {
		s.read.value = end
	}
	for end > i && endsInPunctuation(s.text[i:end]) {
		end--
	}
	return value{i, end, s.text[i:end], false}
}

// endsInPunctuation reports whether a bare value's last byte belongs to the text around it, or to a rune that was cut.
func endsInPunctuation(text string) bool {
	last := text[len(text)-1]
	return among(last, `,;.:\`) || among(last, ")]}") && !strings.ContainsAny(text, "([{") || last >= 0xC0
}

func (s *scanner) quotedValue(start int, quote string) value {
	line := s.restOfLine(start, maxValue)
	for from := 0; ; {
		n := strings.Index(line[from:], quote)
		if n < 0 {
			if len(line) > 256 {
				s.read.value = start + len(line)/2
			}
			return value{}
		}
		// A quote with a letter after it was an escaped one.
		if n += from; n == 0 || n > 64 || !s.is(start+n+len(quote), alnum) {
			return value{start, start + n, line[:n], true}
		}
		from = n + 1
	}
}

// endsValue reports whether a bare value stops at i. Passwords hold all kinds of punctuation,
// so that counts only where the next field or a closing tag starts.
func (s *scanner) endsValue(i int) bool {
	switch c := s.text[i]; c {
	case ' ', '\t', '\r', '\n':
		return true
	case '"', '\'', '`':
		return !s.is(i+1, alnum)
	case '<':
		return s.at(i+1) == '/' || s.follows(i, "<br")
	case '&', ';', ',':
		next := s.skip(i+1, 32, alnum, "_-")
		return next > i+2 && (s.at(next) == '=' || c == ',' && s.at(next) == ':' || c == ';' && s.at(next) == ' ' && s.is(i+1, upper) && strings.Contains(s.after(next, 12), "="))
	default:
		return c >= 0xE0 // a script without spaces takes up the sentence again
	}
}
