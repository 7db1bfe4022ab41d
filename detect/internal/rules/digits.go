package rules

// number checks the number whose first digit is at i. Numbers often stand side by side, so it
// tries the longest reading first and then shorter ones.
func (s *scanner) number(i int) {
	if end := s.skip(i, 4, digit, ""); s.isSmallFigure(i, end) { // as most numbers are
		s.read.code = max(s.read.code, end)
		return
	}
	var n number
	if s.parseNumber(&n, i); n.groups == 0 {
		return
	}
	s.birthDate(&n)
	for s.read.number <= i {
		if kind, rule := s.classify(&n); kind != "" {
			start, end := n.start, n.stop()
			if s.text[start] == '(' && (n.paren == 0 || n.paren >= n.groups) {
				start++
			}
			switch kind {
			case kindPhone:
				end = s.extension(end)
			case kindID:
				start, end = s.wholeID(start, end)
			}
			s.add(kind, start, end, rule)
			s.read.number, s.read.code = end, end
		} else if !n.shorten() {
			// Pass over the first piece, so that its tail is not taken for a number.
			s.read.number = s.skip(i, 256, digit, "-.")
		}
	}
}

// isSmallFigure reports whether text[i:end] is a few digits on their own, or one in a row of single digits.
func (s *scanner) isSmallFigure(i, end int) bool {
	if end-i < 3 && s.at(i-1) != '-' && !s.isYearSign(end) && !s.is(s.skip(end, 3, 0, " -./()"), digit) {
		return true
	}
	return end-i == 1 && s.at(end) == ' ' && s.is(end+1, digit) && s.at(end+2) == ' ' && s.at(i-1) == ' ' && s.is(i-2, digit)
}

// parseNumber reads into n the groups of digits from i on.
func (s *scanner) parseNumber(n *number, i int) {
	open := s.parseOpening(n, i)
	for {
		end := s.skip(i, len(n.buf)+1, digit, "")
		if n.groups == maxGroups || n.length+end-i > len(n.buf) {
			n.alone = false
			return
		}
		if s.is(end, letter) && s.extension(end) == end {
			n.attached = n.attached || n.groups > 0 && n.gap[n.groups-1] != ' '
			return
		}
		n.length += copy(n.buf[n.length:], s.text[i:end])
		n.size[n.groups], n.end[n.groups] = end-i, end
		n.groups++
		i = s.skip(end, 3, 0, " -./()+")
		gap := s.text[end:i]
		if next := s.wrappedCard(n, i); next > i {
			i, gap = next, " "
		}
		if !s.is(i, digit) {
			return
		}
		if gap[0] == ')' && open {
			open, n.paren, gap = false, n.groups, gap[1:]
		} else if gap[len(gap)-1] == '(' && !open {
			if !s.isAreaCode(i) {
				return
			}
			open, gap = true, gap[:len(gap)-1]
		}
		switch gap {
		case "-", ".", "/":
			n.gap[n.groups-1] = gap[0]
		case "", " ", "  ", " - ", " / ", "- ", "/ ":
			n.gap[n.groups-1] = ' '
		case ". ": // 23. 9. 1988
			if n.gap[n.groups-1] = ' '; n.groups > 2 || n.size[n.groups-1] > 2 || !s.isSpacedDate(n.end[0]-n.size[0]) {
				return
			}
		case "+": // a space in a form's encoding
			if n.gap[n.groups-1] = ' '; !n.plus && s.at(n.start-1) != '=' {
				return
			}
		default:
			return
		}
	}
}

// parseOpening reads what stands before n's first digit, at i, and reports whether it opens a bracket.
func (s *scanner) parseOpening(n *number, i int) (open bool) {
	n.start = i
	if s.isSpacedCountryCode(i) {
		n.start, n.plus = i-2, true
	} else if s.at(i-1) == '+' && !s.is(i-2, digit) {
		n.start, n.plus = i-1, true
	}
	if open = s.at(n.start-1) == '('; open {
		if n.start--; s.at(n.start-1) == '+' {
			n.start, n.plus = n.start-1, true
		}
	}
	left := n.start - 1
	n.attached = s.attaches(left) || s.is(left, alnum) && !n.plus
	n.alone = s.at(left) != ' ' || !s.is(left-1, digit)
	return open
}

// isSpacedCountryCode tells the digits at i in "+ 44 20" from those in "x + 44".
func (s *scanner) isSpacedCountryCode(i int) bool {
	return s.at(i-1) == ' ' && s.at(i-2) == '+' && !s.is(s.back(i-2, 1, 0, " ")-1, alnum) && s.oneOf(s.skip(i, 3, digit, ""), " -(")
}

// attaches reports whether the sign at i makes the number after it part of a name, a path or a sum.
func (s *scanner) attaches(i int) bool {
	switch s.at(i) {
	case '/', '_':
		return s.is(i-1, alnum)
	case '-': // or a minus
		return s.is(i-1, alnum) || s.oneOf(i-1, " (,=[{_")
	case '.': // or a fraction without its zero
		return s.is(i-1, alnum|space)
	case '$', '*', '^', '\\': // two stars are Markdown
		return s.at(i-1) != '*'
	}
	return false
}

// isAreaCode reports whether the bracket whose digits start at i has more after it, unlike a citation's year.
func (s *scanner) isAreaCode(i int) bool {
	closed := s.skip(i, 6, digit, "")
	return s.at(closed) == ')' && s.is(s.skip(closed+1, 2, 0, " -."), digit)
}

// wrappedCard returns where n goes on if it is the start of a card that a line break at i cuts in two, or i.
func (s *scanner) wrappedCard(n *number, i int) int {
	if n.groups >= 4 || n.length != 4*n.groups || n.size[0] != 4 || n.buf[0] < '3' || !n.alone || !s.oneOf(i, "\r\n") {
		return i
	}
	if next := s.skip(i, 2, 0, "\r\n"); s.skip(next, 5, digit, "") == next+4 && (n.groups > 1 || s.at(next+4) == ' ') {
		return next
	}
	return i
}
