package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An idShape is a national number that can be told from its spelling alone.
type idShape struct {
	rule  string
	valid func(id idChars) bool
	// sure says that hardly anything else has the shape and passes the check, so "ID" or a figure beside it changes nothing.
	sure bool
}

// idShape returns the national number that text is, if any.
func (t *tables) idShape(text string) idShape {
	var id idChars
	var shape [len(id.buf)]byte
	if len(text) > len(shape) {
		return idShape{}
	}
	for i := range len(text) {
		c := text[i]
		switch shape[i] = c; {
		case classes[c]&digit != 0:
			shape[i] = '9'
		case classes[c]&upper != 0 || c == 'x' && i == 17:
			shape[i] = 'A'
		default:
			continue
		}
		id.buf[id.n] = c
		id.n++
	}
	for _, s := range t.shapes[string(shape[:len(text)])] {
		if s.valid(id) {
			return s
		}
	}
	return idShape{}
}

// idByShape returns the rule of the national number that n is by its spelling, if any.
func (s *scanner) idByShape(n *number, cue meaning, free bool) string {
	if n.plus || cue == cuePhone || n.length < 9 || s.isAmount(n) {
		return ""
	}
	id := s.idShape(strings.TrimPrefix(s.text[n.start:n.stop()], "("))
	if id.sure && (!n.attached || s.isPathSegment(n)) && !s.opensHexID(n.stop()) {
		return id.rule
	}
	// One figure in ten passes a check digit, so a plain one counts only in a sentence.
	if distinct := n.groups > 1 && !n.isThousands(); free && n.alone && (cue != cueContact || n.length != 9) && (distinct || s.inProse(n) && !s.isNumbered(n) && (n.groups == 1 || !s.isInSum(n))) {
		return id.rule
	}
	return ""
}

// isLabelledID reports whether n is called an identity or account number and could be one.
func isLabelledID(n *number, cue meaning) bool {
	labelled := cue.namesID() || cue == cueCard && n.length >= 8 && n.size[0] > 2
	return labelled && !n.plus && !n.isYears() && string(n.buf[:5]) != "00000"
}

// code checks a word of letters and digits, with the parts that are joined to it.
func (s *scanner) code(start, end int) {
	if s.is(start-2, upper) && s.is(start-3, upper) && !s.is(start-4, alnum) {
		// A British insurance number is the one shape that opens with letters and a space.
		for _, size := range []int{13, 11} {
			if text := s.after(start-3, size); len(text) == size && !s.is(start-3+size, alnum) && s.idShape(text).rule == "uk-nino" {
				s.claim(kindID, start-3, start-3+size, "uk-nino")
				return
			}
		}
	}
	start, end = s.compound(start, end)
	s.read.code = end
	text := s.text[start:end]
	if len(text) < 6 || len(text) > 34 || classOf(text)&letter == 0 {
		return
	}
	// French and German identity cards and French plates have nine characters, most of them letters.
	if digits := count(text, digit); digits < 2 || digits < 4 && (len(text) != 9 || classOf(text)&small != 0) {
		return
	}
	if s.isMachineCode(start, end) {
		return
	}
	if s.read.token-end > 8 || s.oneOf(start-1, "+/") && s.is(start-2, alnum) && classOf(text)&small != 0 {
		return // a piece of a path or of base64
	}
	id := s.idShape(text)
	cue := s.cue(start)
	if cue == noCue {
		cue = s.cueAfter(end)
	}
	switch {
	case id.rule != "" && (!cue.harmless() || id.sure && cue != cueFigure):
		s.claim(kindID, start, end, id.rule)
	case count(text, digit) < 4 && !only(text, alnum, ""):
	case strings.Count(text, "/") > 1 && isYear(atoi(text[len(text)-4:])): // a letter's reference, such as 12/ABC/2024
	case cue.namesID() && len(text) <= 24 && (classOf(text)&letter != letter || cue == cueIBAN) && count(text, small) <= count(text, digit):
		start, end = s.wholeID(start, end)
		s.claim(kindID, start, end, "id-by-context")
	default:
		s.labelledNumber(start, end)
	}
}

// labelledNumber checks a number that is glued to its label, as in "tel5550100199".
func (s *scanner) labelledNumber(start, end int) {
	if first := s.skip(start, end-start, letter, ""); first > start && s.is(first, digit) && first >= s.read.number {
		if only(s.text[start:first], hexDigit, "") && count(s.text[first:end], digit) < 15 {
			return // "cc" opens a hash more often than it labels anything but a whole card
		}
		if cue := s.meaningOf(s.text[start:first]); cue != noCue && !cue.harmless() && cue != cueSecret {
			s.number(first)
		}
	}
}

// compound widens a word over the parts that single joiners tie to it, as in "D123-456-78".
func (s *scanner) compound(start, end int) (int, int) {
	for limit := start - 32; start > limit && s.oneOf(start-1, "-./") && s.is(start-2, upper|digit); {
		next := s.back(start-1, 32, alnum, "")
		if word := s.text[next : start-1]; classOf(word)&digit == 0 && (len(word) > 5 || s.meaningOf(word) != noCue) {
			break
		}
		start = next
	}
	for limit := end + 40; end < limit && s.oneOf(end, "-./") && s.is(end+1, upper|digit); {
		next := s.skip(end+1, 32, alnum, "")
		if s.text[end] == '.' && !s.is(end+1, digit) {
			break
		}
		end = next
	}
	return start, end
}

// wholeID widens an identity number over its further groups, as in "AB 123456 C" and "A123456(7)".
func (s *scanner) wholeID(start, end int) (int, int) {
	start, end = s.compound(start, end)
	if first := s.back(start-1, 3, upper, ""); s.at(start-1) == ' ' && first < start-1 && !s.is(first-1, alnum) &&
		s.meaningOf(s.text[first:start]) == noCue && !s.in("not-password", s.text[first:start-1]) {
		start = first
		// A German pension number has its letter in the middle: 65 170839 J 003.
		if digits := s.back(first, 10, digit, " "); count(s.text[digits:first], digit) == 8 {
			start = s.skipBlanks(digits)
		}
	}
	if first := s.back(start-1, 5, upper|digit, "-"); s.at(start-1) == ' ' && s.is(first, upper) && s.is(start-2, digit) && !s.is(first-1, alnum) {
		start = first // an issuing office, as in "UP32 20150048213"
	}
	start = s.withSeries(start)
	for range 6 {
		next := s.skip(end+1, 12, upper|digit, "-")
		if s.at(end) != ' ' || !s.is(next-1, alnum) || s.is(next, small) || s.oneOf(next, "/:") || s.at(next) == '\'' && s.is(next+1, letter) || next == end+1 ||
			classOf(s.text[end:next])&digit == 0 && (next > end+2 || s.at(end+1) == 'I') {
			break
		}
		end = next
	}
	if s.at(end) == '(' && s.is(end+1, alnum) && s.at(end+2) == ')' {
		end += 3
	}
	return start, end
}

// withSeries returns the start of the series before the passport number at i, as in "4509 № 123456" and "КВ 123456", or i.
func (s *scanner) withSeries(i int) int {
	last := s.back(i, 1, 0, " ")
	for _, word := range []string{"№", "номер"} {
		last -= len(s.text[:last]) - len(strings.TrimSuffix(s.text[:last], word))
	}
	last = s.back(last, 2, 0, " ,")
	if first := s.skipBlanks(s.back(last, 5, digit, " ")); first < last && count(s.text[first:last], digit) == 4 && !s.is(first-1, alnum) && i-last > 2 {
		return first
	}
	if series := s.before(last, 4); utf8.RuneCountInString(series) == 2 && !endsInLetter(s.text[:last-len(series)]) &&
		!strings.ContainsFunc(series, func(r rune) bool { return !unicode.Is(unicode.Cyrillic, r) || !unicode.IsUpper(r) }) && series != "РФ" {
		first := last - len(series)
		if s.at(first-1) == ' ' && s.back(first-1, 3, digit, "") == first-3 { // a licence's region
			return first - 3
		}
		return first
	}
	return i
}
