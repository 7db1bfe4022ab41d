package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// birthDate records the date that n is a part of, if the words around say that it is a birth date.
func (s *scanner) birthDate(n *number) {
	// Every line of a log opens with a recent date and a time.
	if !s.mayBeInDate(n) || n.value(0) >= 2020 && n.size[0] == 4 && s.at(n.start+13) == ':' {
		return
	}
	start, end := s.dateAround(n)
	if start < end && (s.isBornBefore(start) || s.isBornAfter(start, end)) {
		end = s.withYearWord(start, end)
		s.add(kindDOB, start, end, "birth-date")
		s.read.number, s.read.code = end, end
	}
}

// withYearWord returns the end of the date text[start:end] with the word that closes a written-out date in
// Slavic languages: "8 марта 1987 года". In "года рождения" that word belongs to the label.
func (s *scanner) withYearWord(start, end int) int {
	next := s.skip(end, 1, 0, " ")
	last := wordEnd(s.text, next)
	abbreviated := utf8.RuneCountInString(s.text[next:last]) < 2
	if abbreviated || classOf(s.text[start:end])&(letter|wide) == 0 || !s.in("year", s.text[next:last]) || s.fixed["born-next"].end(s.text, next) > 0 {
		return end
	}
	return last
}

// followsBirthInitial reports whether a name and a one-letter "born" lead to i, as in "Anna Berg, b. 1991-11-23".
// Without the name, or after an "a.", the letter numbers a list.
func (s *scanner) followsBirthInitial(i int) bool {
	initial := s.back(i, 1, 0, " ") - len("b.")
	if !s.oneOf(initial, "bfn") || s.at(initial+1) != '.' || !s.oneOf(initial-1, " (") { // born, född, nacido or né
		return false
	}
	lead := s.before(s.back(initial, 2, 0, " (,"), cueWindow)
	first, _ := utf8.DecodeRuneInString(lead[len(strings.TrimRightFunc(lead, unicode.IsLetter)):])
	return unicode.IsUpper(first) && !strings.HasPrefix(lead, "a. ") && !containsAny(lead, " a. ", "\na. ")
}

// isBornBefore reports whether a word for birth, or the star or letter that stands for one, leads to the date at i.
func (s *scanner) isBornBefore(i int) bool {
	if s.followsBirthInitial(i) {
		return true
	}
	if star := s.back(i, 1, 0, " ") - 1; s.at(star) == '*' && s.at(star-1) != '*' {
		// At the start of a line it is a list's bullet, and with a second one it is emphasis.
		left := s.back(star, 1, 0, " ") - 1
		if (s.oneOf(left, "(,") || s.is(left, letter|wide) && left < star-1) && !strings.Contains(s.restOfLine(i, 24), "*") {
			return true
		}
	}
	if s.cue(i) != cueBirth {
		return false
	}
	// In "born 1.2.1980, moved here 3.4.2010" the word went with the first date.
	if last := len(s.found) - 1; last >= 0 && s.found[last].Kind == kindDOB && s.found[last].End <= i && i-s.found[last].End < 2*cueWindow {
		gap := s.text[s.found[last].End:i]
		listed := len(gap) <= 3 || s.fixed["and"].within(gap) && strings.Count(gap, " ") <= 5
		return listed || strings.Contains(gap, "\n") || s.meaningOf(gap) == cueBirth || s.meaningOf(s.heading(i)) == cueBirth
	}
	return true
}

// isBornAfter reports whether the words after the date text[start:end] say so, as "doğumlu" and "生まれ" do.
func (s *scanner) isBornAfter(start, end int) bool {
	next := s.skip(end, 2, 0, " (,")
	if s.fixed["born-next"].end(s.text, next) > 0 || s.fixed["born-next"].end(s.text, s.skip(wordEnd(s.text, next), 2, 0, ". ")) > 0 && s.in("year", s.text[next:wordEnd(s.text, next)]) {
		return true
	}
	if rest, ok := strings.CutPrefix(s.text[end:], "生"); ok {
		r, _ := utf8.DecodeRuneInString(rest)
		return !isUnspaced(r) || strings.ContainsRune("的人ので", r) // unlike 生效, "takes effect"
	}
	if rest, ok := strings.CutPrefix(s.text[next:], "생"); ok {
		return !hasAnyPrefix(rest, "산", "성", "활", "방", "각", "긴", "겼") // unlike 생산, "produced"
	}
	clause, labelsNext := s.clauseAfter(end)
	return !labelsNext && (s.fixed["born-later"].within(clause) || s.cueAfter(end) == cueBirth) && !s.cue(start).harmless()
}

// mayBeInDate reports whether n is a whole date or holds a year.
func (s *scanner) mayBeInDate(n *number) bool {
	for i := range min(n.groups, 3) {
		if n.size[i] == 4 && (isYear(n.value(i)) || n.value(i) >= 1300 && n.value(i) < 1500 && s.isHijri(n.end[i])) {
			return true
		}
	}
	if n.groups >= 3 { // 12/04/90
		return max(n.size[0], n.size[1]) <= 2 && n.size[2] == 2 && (n.gap[0] != ' ' || s.at(n.end[0]) == '.') && (n.groups == 3 || n.gap[2] == ' ')
	}
	return n.is(8) || n.is(6) || n.is(2) && s.at(n.start-1) == '-' && s.is(n.start-2, letter) || n.groups == 1 && s.isYearSign(n.stop()) // 19900412, 12-Apr-90, 昭和63年
}

// isSpacedDate reports whether a date such as "23. 9. 88" starts at i.
func (s *scanner) isSpacedDate(i int) bool {
	end := s.date(i)
	return end > 0 && strings.Count(s.text[i:end], ". ") == 2
}

func (s *scanner) isYearSign(i int) bool { return hasAnyPrefix(s.text[i:], "年", "년") }

// dateAround returns the date that holds n's first digit. It is empty if there is none.
func (s *scanner) dateAround(n *number) (start, end int) {
	first := n.end[0] - n.size[0]
	switch d := n.digits(); {
	case n.is(8) && (isYear(decimal(d[:4])) && isMonthDay(d[4:]) || isYear(decimal(d[4:])) && decimal(d[:2]) <= 31),
		n.is(6) && isMonthDay(d[2:]) && classOf(s.before(first, 4))&wide != 0: // Korean forms ask for six digits
		return first, n.end[0]
	case n.is(8) || n.is(6):
		return 0, 0
	}
	for start = max(first-48, s.read.number); start <= first; start++ {
		if s.is(start, alnum) && !s.is(start-1, alnum) || s.at(start) >= 0xC0 && !endsInLetter(s.text[:start]) {
			if end = s.date(start); end > first {
				return s.withEra(start), end
			}
		}
	}
	return 0, 0
}

// withEra returns the start of the Japanese or Taiwanese era before the year at i, or i.
func (s *scanner) withEra(i int) int {
	if last := s.back(i, 1, 0, " "); s.in("era", s.before(last, 6)) {
		return last - 6
	}
	return i
}

// eraDate checks for 平成元年4月12日 and S63.9.23, whose era is text[start:end].
func (s *scanner) eraDate(start, end int) {
	last := s.date(end)
	if s.is(end-1, wide) {
		last = s.dateParts(end, "N")
	}
	if last > 0 && (s.isBornBefore(start) || s.isBornAfter(start, last)) {
		s.add(kindDOB, start, last, "birth-date")
		s.read.number, s.read.code = last, last
	}
}

// date returns the end of the day, month and year at start, in any usual order, or 0.
func (s *scanner) date(start int) (end int) { return s.dateParts(start, "") }

// dateParts reads the parts of a date that follow those in known. A part is a year (Y), a month's name (M) or a small number (N).
func (s *scanner) dateParts(i int, known string) (end int) {
	var parts [3]byte
	for k := copy(parts[:], known); k < len(parts); k++ {
		switch end = s.skip(i, 5, digit, ""); {
		case end-i == 4 && hasAnyPrefix(s.text[i:], "19", "20", "13", "14") && (s.at(i+1) >= '9' || s.at(i) == '2' || s.isHijri(end)):
			parts[k] = 'Y'
		case end-i == 1 || end-i == 2:
			parts[k] = 'N'
		case end > i:
			return 0
		default:
			if parts[k], end = 'M', s.fixed["month"].end(s.text, i); end == 0 {
				return 0
			}
		}
		end = s.dateUnit(end, k == len(parts)-1)
		i = s.skip(end, 3, 0, " ,./-")
		if joiner := wordEnd(s.text, i); joiner > i && s.in("date-joiner", s.text[i:joiner]) {
			i = s.skip(joiner, 1, 0, " ")
		}
	}
	switch string(parts[:]) {
	case "NNY", "NNN", "YNN", "NMY", "MNY", "YMN", "NMN":
		return end
	}
	return 0
}

// dateUnit returns the end of the ordinal's ending or the sign for year, month or day at i, or i.
func (s *scanner) dateUnit(i int, last bool) int {
	for _, unit := range s.lists["date-unit"] {
		if strings.HasPrefix(s.text[i:], unit) && (!last || !s.is(i+len(unit), letter)) {
			return i + len(unit)
		}
	}
	return i
}

// isHijri reports whether the year that ends at i stands in Arabic text, where it may be one of the Islamic calendar.
func (s *scanner) isHijri(i int) bool {
	return strings.ContainsFunc(s.before(i, 24), func(r rune) bool { return 0x600 <= r && r < 0x700 })
}
