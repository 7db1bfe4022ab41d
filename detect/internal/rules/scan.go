// Package rules finds values by their shape, their checksum and the words around them.
package rules

// A Match is text[Start:End], of one of package detect's kinds.
type Match struct {
	Kind       string
	Start, End int
	Rule       string
}

type scanner struct {
	text  string
	found []Match
}

// Scan returns the matches whose candidates lie in text[from:to].
func Scan(text string, from, to int) []Match {
	s := scanner{text: text}
	for i := from; i < to; i++ {
		if text[i] == '@' {
			s.email(i)
		}
	}
	return s.found
}

func (s *scanner) email(at int) {
	part := func(c byte) bool {
		return c == '.' || c == '-' || c == '_' || c == '+' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	start, end, dot := at, at+1, false
	for start > 0 && part(s.text[start-1]) {
		start--
	}
	for ; end < len(s.text) && part(s.text[end]); end++ {
		if s.text[end] == '.' && (end+1 == len(s.text) || !part(s.text[end+1])) {
			break
		}
		dot = dot || s.text[end] == '.'
	}
	if start < at && dot {
		s.found = append(s.found, Match{"EMAIL", start, end, "email"})
	}
}
