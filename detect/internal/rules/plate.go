package rules

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// platePatterns holds the shapes in plates.txt by their heading, each anchored at the start of a text.
var platePatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	shapes, heading := map[string][]string{}, ""
	for _, line := range lines("plates.txt") {
		if line[0] == '[' && !strings.Contains(line, " ") {
			heading = strings.Trim(line, "[]")
			continue
		}
		_, shape, _ := strings.Cut(line, " ")
		shapes[heading] = append(shapes[heading], strings.TrimSpace(shape))
	}
	patterns := map[string]*regexp.Regexp{}
	var all []string
	for _, heading := range []string{"alone", "vehicle", "named"} {
		all = append(all, shapes[heading]...)
		patterns[heading] = regexp.MustCompile(`^(?:` + strings.Join(all, "|") + `)`)
		patterns[heading].Longest()
	}
	return patterns
})

// namedPlate checks the words around a word for "licence plate", text[start:end].
func (s *scanner) namedPlate(start, end int) {
	s.plateAfter(end, "named")
	// Turkish puts the plate first: "06 BK 4821 plakalı".
	for i := s.back(start, 12, upper|digit, " -"); i < start; i++ {
		if s.is(i, alnum) && !s.is(i-1, alnum) && s.plate(i, "vehicle") {
			return
		}
	}
}

// vehiclePlate checks the words after a word for "car". There only a country's exact shape counts, as models have numbers too.
func (s *scanner) vehiclePlate(_, end int) { s.plateAfter(end, "vehicle") }

func (s *scanner) plateAfter(from int, shapes string) {
	clause := s.after(from, 64)
	if classOf(clause)&digit == 0 {
		return
	}
	for k, r := range clause {
		i := from + k
		switch {
		case strings.ContainsRune("\n;?!。", r) && (r != '\n' || s.at(s.back(i, 1, 0, "\r")-1) != ':') || r == '.' && s.at(i+1) == ' ' && s.back(i, 4, letter|wide, "") == i-4:
			return
		case s.is(i-1, alnum) || s.oneOf(i-1, "-_/") || !unicode.IsLetter(r) && !s.is(i, digit) || isSpacedLetter(r) && endsInLetter(s.text[:i]):
		case s.plate(i, shapes):
			return
		case s.is(i, digit):
			return // the words went with another number
		}
	}
}

// plate reports whether a licence plate of one of these shapes starts at i, and records it.
func (s *scanner) plate(i int, shapes string) bool {
	text := s.after(i, 40)
	if classOf(text[:min(len(text), 16)])&digit == 0 {
		return false
	}
	text = platePatterns()[shapes].FindString(text)
	// The loose shape may have taken the capital of the next word.
	if gap := strings.LastIndexByte(text, ' '); gap > 0 && startsWithLetter(s.text[i+len(text):]) {
		text = text[:gap]
	}
	end := i + len(text)
	lettered := strings.ContainsFunc(text, unicode.IsLetter)
	if utf8.RuneCountInString(text) < 5 || classOf(text)&digit == 0 || !lettered && count(text, digit) < 7 || s.is(end, digit) || startsWithLetter(s.text[end:]) ||
		s.oneOf(end, "-./_") && s.is(end+1, alnum) || s.in("product", s.text[i:s.skip(i, 8, letter, "")]) || !lettered && s.isQuantity(end) {
		return false
	}
	s.add(kindID, i, end, "licence-plate")
	s.read.number, s.read.code = max(s.read.number, end), max(s.read.code, end)
	return true
}

// lonePlate reports whether the word text[start:end], which has a digit and touches another script, is part of a plate.
func (s *scanner) lonePlate(start, end int) bool {
	if end-start > 7 {
		return false
	}
	left, leftSize := utf8.DecodeLastRuneInString(s.text[:start])
	right, rightSize := utf8.DecodeRuneInString(s.text[end:])
	switch {
	case unicode.Is(unicode.Hangul, right):
		return s.is(s.skip(end+rightSize, 1, 0, " ")+3, digit) && s.plate(start, "alone")
	case isUnspaced(left):
		return s.is(start, upper) && s.plate(start-leftSize, "alone")
	case unicode.Is(unicode.Cyrillic, left) && unicode.IsUpper(right):
		first := s.back(start, 4, wide, "")
		return !endsInLetter(s.text[:first]) && s.plate(first, "alone")
	}
	return false
}
