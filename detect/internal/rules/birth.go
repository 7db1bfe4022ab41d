package rules

import "strings"

// birthDate records the date that n is a part of, if the words around say that it is a birth date.
func (s *scanner) birthDate(n *number) {
	// Every line of a log opens with a recent date and a time.
	if !s.mayBeInDate(n) || n.value(0) >= 2020 && n.size[0] == 4 && s.at(n.start+13) == ':' {
		return
	}
	start, end := s.dateAround(n)
	if start < end && (s.cue(start) == cueBirth || hasAnyPrefix(s.text[end:], "出生", "生", " is my birth")) {
		s.add(kindDOB, start, end, "birth-date")
		s.read.number, s.read.code = end, end
	}
}

// mayBeInDate reports whether n is a whole date or holds a year.
func (s *scanner) mayBeInDate(n *number) bool {
	for i := range min(n.groups, 3) {
		if n.size[i] == 4 && isYear(n.value(i)) {
			return true
		}
	}
	if n.groups >= 3 { // 12/04/90
		return max(n.size[0], n.size[1]) <= 2 && n.size[2] == 2 && n.gap[0] != ' ' && (n.groups == 3 || n.gap[2] == ' ')
	}
	return n.is(8) || n.is(2) && s.at(n.start-1) == '-' && s.is(n.start-2, letter) // 19900412, 12-Apr-90
}

// dateAround returns the date that holds n's first digit. It is empty if there is none.
func (s *scanner) dateAround(n *number) (start, end int) {
	if d := n.digits(); n.is(8) {
		if isYear(decimal(d[:4])) && isMonthDay(d[4:]) || isYear(decimal(d[4:])) && decimal(d[:2]) <= 31 {
			return n.end[0] - 8, n.end[0]
		}
		return 0, 0
	}
	first := n.end[0] - n.size[0]
	for start = max(first-24, s.read.number); start <= first; start++ {
		if s.is(start, alnum) && !s.is(start-1, alnum) {
			if end = s.date(start); end > first {
				return start, end
			}
		}
	}
	return 0, 0
}

// date returns the end of the day, month and year at start, in any usual order, or 0.
func (s *scanner) date(start int) (end int) {
	var parts [3]byte
	for k, i := 0, start; k < len(parts); k++ {
		switch end = s.skip(i, 5, digit, ""); {
		case end-i == 4 && hasAnyPrefix(s.text[i:], "19", "20"):
			parts[k] = 'Y'
		case end-i == 1 || end-i == 2:
			parts[k] = 'N'
		case end == i && s.isMonth(i):
			parts[k], end = 'M', s.skip(i, 20, letter|wide, "")
		default:
			return 0
		}
		for _, unit := range []string{"st", "nd", "rd", "th", "er", "年", "月", "日", "号", "년", "월", "일"} {
			if strings.HasPrefix(s.text[end:], unit) {
				end += len(unit)
			}
		}
		if i = s.skip(end, 2, 0, " ,./-"); s.follows(i, "of ") || s.follows(i, "de ") {
			i += len("of ")
		}
	}
	switch string(parts[:]) {
	case "NNY", "NNN", "YNN", "NMY", "MNY", "YMN", "NMN":
		return end
	}
	return 0
}

// isMonth goes by the first letters, which takes three to six bytes.
func (s *scanner) isMonth(i int) bool {
	return s.in("month", s.after(i, 3)) || s.in("month", s.after(i, 4)) || s.in("month", s.after(i, 6))
}
