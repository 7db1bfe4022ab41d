package rules

import "strings"

// A class is a set of properties of a byte.
type class uint8

const (
	digit class = 1 << iota
	upper
	small
	hexDigit
	space
	notable // punctuation that triggers a check, or the first byte of a longer rune
	wide    // any byte outside ASCII

	letter = upper | small
	alnum  = letter | digit
)

var classes = func() (table [256]class) {
	for set, members := range map[class]string{
		digit: "0123456789", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", small: "abcdefghijklmnopqrstuvwxyz",
		hexDigit: "0123456789abcdefABCDEF", space: " \t\r\n", notable: "@:~",
	} {
		for _, c := range members {
			table[c] |= set
		}
	}
	for c := 0x80; c < len(table); c++ {
		if table[c] = wide; c >= 0xC0 {
			table[c] |= notable
		}
	}
	return table
}()

const (
	quotes = "\"'`"
	// unbounded is the limit for a stretch that is read only once.
	unbounded = 1 << 30
)

// at returns text[i]. Beyond its ends the text reads as line breaks.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return '\n'
}

func (s *scanner) is(i int, c class) bool { return classes[s.at(i)]&c != 0 }

func (s *scanner) oneOf(i int, set string) bool { return among(s.at(i), set) }

// skip returns the end of the run at i, of at most limit bytes, that are of class c or in extra.
func (s *scanner) skip(i, limit int, c class, extra string) int {
	for end := i + min(limit, len(s.text)-i); i < end && (classes[s.text[i]]&c != 0 || among(s.text[i], extra)); {
		i++
	}
	return i
}

// back is skip to the left: it returns the start of the run that ends at i.
func (s *scanner) back(i, limit int, c class, extra string) int {
	for start := max(i-limit, 0); i > start && (classes[s.text[i-1]]&c != 0 || among(s.text[i-1], extra)); {
		i--
	}
	return i
}

func (s *scanner) skipBlanks(i int) int { return s.skip(i, 64, 0, " \t") }

func (s *scanner) before(i, n int) string { return s.text[max(0, i-n):i] }

func (s *scanner) after(i, n int) string { return s.text[min(i, len(s.text)):min(i+n, len(s.text))] }

// follows reports whether text has the lower-case word at i, in any letter case.
func (s *scanner) follows(i int, word string) bool {
	return strings.EqualFold(s.after(i, len(word)), word)
}

// wordBefore returns the word that ends at i, or before the spaces and joiners there.
func (s *scanner) wordBefore(i int) string {
	end := s.back(i, 2, 0, " _-.")
	start := s.back(end, 24, small|wide, "")
	if start == end {
		start = s.back(end, 24, upper, "")
	} else if s.is(start-1, upper) {
		start--
	}
	return s.text[start:end]
}

// restOfLine returns at most limit bytes from i, without the line break.
func (s *scanner) restOfLine(i, limit int) string {
	line, _, _ := strings.Cut(s.after(i, limit), "\n")
	return strings.TrimSuffix(line, "\r")
}

func among(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

func lower(c byte) byte {
	if classes[c]&upper != 0 {
		return c | 0x20
	}
	return c
}

// classOf returns the classes that occur in text.
func classOf(text string) (has class) {
	for i := range len(text) {
		has |= classes[text[i]]
	}
	return has
}

// count returns how many bytes of text are of class c.
func count(text string, c class) (n int) {
	for i := range len(text) {
		if classes[text[i]]&c != 0 {
			n++
		}
	}
	return n
}

// only reports whether every byte of text is of class c or in extra.
func only(text string, c class, extra string) bool {
	for i := range len(text) {
		if classes[text[i]]&c == 0 && !among(text[i], extra) {
			return false
		}
	}
	return true
}

// containsFold reports whether text contains the lower-case part in any letter case.
func containsFold(text, part string) bool {
	for i := 0; i+len(part) <= len(text); i++ {
		if lower(text[i]) == part[0] && strings.EqualFold(text[i:i+len(part)], part) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, p := range prefixes {
		if strings.HasPrefix(text, p) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, p := range parts {
		if containsFold(text, p) {
			return true
		}
	}
	return false
}
