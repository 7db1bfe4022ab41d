package rules

import "strings"

const maxGroups = 9

// A number is groups of digits as people write them: +1 (555) 010-0199.
type number struct {
	start  int
	plus   bool
	groups int
	size   [maxGroups]int  // the digits in each group
	end    [maxGroups]int  // where each group ends
	gap    [maxGroups]byte // what follows each group: a space, "-", "." or "/"
	paren  int             // the group that ends a bracket, counted from 1
	buf    [40]byte
	length int // of the digits in buf

	// alone says that no further number is joined on by a space, as in a row of figures.
	alone bool
	// attached says that it is the tail of a name, a path or a sum.
	attached bool
}

func (n *number) digits() []byte { return n.buf[:n.length] }

func (n *number) stop() int { return n.end[n.groups-1] }

// is reports whether the groups have these sizes.
func (n *number) is(sizes ...int) bool {
	if n.groups != len(sizes) {
		return false
	}
	for i, size := range sizes {
		if n.size[i] != size {
			return false
		}
	}
	return true
}

// joinedBy reports whether the same one of gaps stands between all groups.
func (n *number) joinedBy(gaps string) bool {
	for _, gap := range n.gap[:n.groups-1] {
		if gap != n.gap[0] || !among(gap, gaps) {
			return false
		}
	}
	return true
}

func (n *number) value(group int) (v int) {
	first := 0
	for _, size := range n.size[:group] {
		first += size
	}
	return decimal(n.buf[first : first+min(n.size[group], 9)])
}

func decimal(digits []byte) (v int) {
	for _, c := range digits {
		v = v*10 + int(c-'0')
	}
	return v
}

// shorten drops the groups after the last space or slash, and reports whether any are left.
func (n *number) shorten() bool {
	for n.groups > 1 {
		n.groups--
		n.length -= n.size[n.groups]
		if gap := n.gap[n.groups-1]; gap == ' ' || gap == '/' {
			n.alone = false
			return true
		}
	}
	return false
}

// number checks the number whose first digit is at i. Numbers often stand side by side, so it
// tries the longest reading first and then shorter ones.
func (s *scanner) number(i int) {
	// Most numbers are a few digits on their own, or in a row of single digits.
	if end := s.skip(i, 4, digit, ""); end-i < 3 && s.at(i-1) != '-' && !s.is(s.skip(end, 3, 0, " -./()"), digit) ||
		end-i == 1 && s.at(end) == ' ' && s.is(end+1, digit) && s.at(end+2) == ' ' && s.at(i-1) == ' ' && s.is(i-2, digit) {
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

func (s *scanner) parseNumber(n *number, i int) {
	n.start = i
	if s.at(i-1) == ' ' && s.at(i-2) == '+' && !s.is(s.back(i-2, 1, 0, " ")-1, alnum) && s.oneOf(s.skip(i, 3, digit, ""), " -(") {
		n.start, n.plus = i-2, true
	} else if s.at(i-1) == '+' && !s.is(i-2, digit) {
		n.start, n.plus = i-1, true
	}
	open := s.at(n.start-1) == '('
	if open {
		if n.start--; s.at(n.start-1) == '+' {
			n.start, n.plus = n.start-1, true
		}
	}
	left := n.start - 1
	n.attached = s.oneOf(left, "-./_") && s.is(left-1, alnum) || s.oneOf(left, "$*^\\") && s.at(left-1) != '*' ||
		s.at(left) == '-' && s.oneOf(left-1, " (,=[{") || s.at(left) == '.' && s.is(left-1, space) || s.is(left, alnum) && !n.plus
	n.alone = s.at(left) != ' ' || !s.is(left-1, digit)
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
		if n.groups < 4 && n.length == 4*n.groups && n.size[0] == 4 && n.buf[0] >= '3' && s.oneOf(i, "\r\n") { // a card, wrapped
			if next := s.skip(i, 2, 0, "\r\n"); s.skip(next, 5, digit, "") == next+4 && (n.groups > 1 || s.at(next+4) == ' ') {
				i, gap = next, " "
			}
		}
		if !s.is(i, digit) {
			return
		}
		if gap[0] == ')' && open {
			open, n.paren, gap = false, n.groups, gap[1:]
		} else if gap[len(gap)-1] == '(' && !open {
			// A bracket holds an area code, not the year at the end of a citation.
			if closed := s.skip(i, 6, digit, ""); s.at(closed) != ')' || !s.is(s.skip(closed+1, 2, 0, " -."), digit) {
				return
			}
			open, gap = true, gap[:len(gap)-1]
		}
		switch gap {
		case "-", ".", "/":
			n.gap[n.groups-1] = gap[0]
		case "", " ", "  ", " - ", " / ", "- ":
			n.gap[n.groups-1] = ' '
		case "+": // a space in a form's encoding
			if n.gap[n.groups-1] = ' '; !n.plus && s.at(left) != '=' {
				return
			}
		default:
			return
		}
	}
}

// classify says what n is, if anything.
func (s *scanner) classify(n *number) (kind, rule string) {
	switch {
	case n.length < 3:
		return "", ""
	case n.length <= 4 && n.groups == 1:
		return s.shortNumber(n)
	case n.groups == 4 && n.joinedBy(".") && max(n.value(0), n.value(1), n.value(2), n.value(3)) < 256 && !n.plus && n.buf[0] != '0':
		return s.ipv4(n)
	case n.length < 6 || n.length > 24 || n.isDate() || n.isDecimal() || s.inHexDump(n):
		return "", ""
	}
	cue := s.cue(n.start)
	if cue == noCue || cue == cueIP {
		if cue = s.cueAfter(n.stop()); cue == cueOther {
			cue = noCue
		}
	}
	// Without a cue of its own, a number must stand free to be a value.
	// A checksum or an unmistakable shape outweighs a word such as "ID" or "No." before it.
	marked := n.is(3, 2, 4) && n.joinedBy("-") || n.is(3, 3, 4) && n.buf[0] >= '2' && n.buf[3] >= '2' && n.gap[1] == '-' || n.is(16) || n.is(15)
	attached := n.attached && (!marked || !s.oneOf(n.start-1, ".*") || s.is(n.start-2, digit|space) && n.groups == 1)
	free := !attached && (cue != cueOther || marked) && (s.at(n.stop()) != '-' || !s.is(n.stop()+1, hexDigit) || s.is(n.stop()+2, letter) && !s.is(n.stop()+2, hexDigit))
	if isCard(n, cue, free) {
		return kindCard, "card"
	}
	if isSSN(n, cue, free) {
		return kindSSN, "ssn"
	}
	if free && n.alone && cue != cuePhone && !n.plus && (n.groups > 1 && !n.isThousands() || n.length == 18 || s.inProse(n)) && !s.isAmount(n) {
		if rule := s.idRule(strings.TrimPrefix(s.text[n.start:n.stop()], "(")); rule != "" {
			return kindID, rule
		}
	}
	if (cue == cueID || cue == cueSSN || cue == cueIBAN || cue == cueCard && n.length >= 8 && n.size[0] > 2) && n.length >= 6 && !n.plus && !n.isYears() && string(n.buf[:5]) != "00000" {
		return kindID, "id-by-context"
	}
	if s.isPhone(n, cue, free) {
		return kindPhone, "phone"
	}
	return "", ""
}

// shortNumber checks for a card's security code and the last four digits of an SSN.
func (s *scanner) shortNumber(n *number) (kind, rule string) {
	if lead := s.wordBefore(s.back(n.start, 4, 0, " :=\"'#")); !s.in("short-cue", lead) && classOf(lead)&wide == 0 {
		return "", ""
	}
	switch cue := s.cue(n.start); {
	case cue == cueCVV:
		return kindCard, "card-code"
	case cue == cueSSN && n.length == 4 && n.alone && !isYear(n.value(0)):
		return kindSSN, "ssn"
	}
	return "", ""
}

// isDate reports whether n opens with a year, a month and a day in one of the usual orders.
func (n *number) isDate() bool {
	if n.groups < 3 || n.plus && n.size[0] != 4 || n.gap[0] != n.gap[1] || n.gap[0] == ' ' || n.size[1] > 2 {
		return false
	}
	a, b, c := n.value(0), n.value(1), n.value(2)
	return n.size[0] == 4 && isYear(a) && b <= 12 && c <= 31 || n.size[2] == 4 && isYear(c) && max(a, b) <= 31 && min(a, b) <= 12
}

func (n *number) isYears() bool { return n.is(4, 4) && isYear(n.value(0)) && isYear(n.value(1)) }

func isYear(v int) bool { return 1800 <= v && v < 2100 }

// isDecimal reports whether n holds a lone decimal point. Registrars write phones as +1.4155550100.
func (n *number) isDecimal() bool {
	for i, gap := range n.gap[:n.groups-1] {
		if gap == '.' && (i == 0 || n.gap[i-1] != '.') && (i+2 == n.groups || n.gap[i+1] != '.') {
			registrar := n.plus && n.groups == 2 && n.size[0] <= 2 && n.size[1] >= 9 && n.size[1] <= 10
			return !registrar && !n.is(3, 3, 4) && !n.is(1, 3, 3, 4)
		}
	}
	return false
}

// inHexDump reports whether the word on either side of n is a hex number as long as n's groups.
func (s *scanner) inHexDump(n *number) bool {
	size := n.size[n.groups-1]
	if n.groups < 3 || size != n.size[1] || n.gap[0] != ' ' || n.plus || size == 2 && n.size[0] != 2 && n.size[0] < 7 {
		return false
	}
	left, right := s.back(n.start, 1, 0, " "), s.skip(n.stop(), 1, 0, " ")
	for _, word := range []string{s.text[s.back(left, 8, alnum, ""):left], s.text[right:s.skip(right, 8, alnum, "")]} {
		if len(word) == size && only(word, hexDigit, "") && classOf(word)&letter != 0 && !s.in("hex-word", word) {
			return true
		}
	}
	return size == 2 && !n.alone && n.groups > 6
}

// inProse reports whether n stands among words, not in code, a list of figures or a sum.
func (s *scanner) inProse(n *number) bool {
	left, right := s.back(n.start, 2, 0, " ")-1, s.skip(n.stop(), 2, 0, " ,.")
	return (s.is(left, letter|wide) || s.oneOf(left, ":\n") || s.at(left) == ',' && s.is(left-1, letter|wide)) &&
		(s.is(right, letter|wide) || s.oneOf(right, "\r\n?!")) && s.after(n.stop(), 2) != ",\n"
}

func isSSN(n *number, cue meaning, free bool) bool {
	if n.length != 9 || n.plus {
		return false
	}
	if cue == cueSSN {
		return true
	}
	if !n.is(3, 2, 4) || cue == cuePhone || !free {
		return false
	}
	// Area numbers from 900 on are taxpayer numbers, which deserve the same care.
	return n.value(0) != 0 && n.value(1) != 0 && n.value(2) != 0 && (n.joinedBy("-.") || n.alone && n.joinedBy(" "))
}
