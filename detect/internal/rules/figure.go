package rules

// Most numbers that programs print are figures: versions, times, sizes and amounts. What is written
// right at one says so more surely than a word such as "account" somewhere before it.

// isFigure reports whether n is a figure, whatever the words before it are.
func (s *scanner) isFigure(n *number) bool {
	return n.isDate() || s.after(n.end[0], 2) == ". " && n.groups > 1 || s.isFraction(n) || s.isExponent(n) || s.isVersion(n) || s.hasUnit(n) || s.isHTTPStatus(n) || s.inHexDump(n)
}

// isFraction allows for the phones that Latin America writes as 5263.1848.
func (s *scanner) isFraction(n *number) bool {
	return n.isDecimal() && (!n.is(4, 4) || s.cue(n.start) != cuePhone)
}

// isExponent reports whether n is the end of 1e+1000000000.
func (s *scanner) isExponent(n *number) bool {
	return n.plus && s.oneOf(n.start-1, "eEp") && s.is(n.start-2, digit)
}

// isVersion reports whether n is three short parts in a package's or a file's name, as in "account@10.16.18".
func (s *scanner) isVersion(n *number) bool {
	if n.groups < 3 || n.gap[0] != '.' || n.gap[1] != '.' || max(n.size[0], n.size[1]) > 2 || n.groups > 3 && n.gap[2] == '.' {
		return false
	}
	short := n.size[2] <= 2 && n.length <= 7
	return short && (s.oneOf(n.start-1, "-@^~:") || s.at(n.end[2]) == '-')
}

// hasUnit reports whether a unit or a currency follows n. Only one figure can have it, not a phone's last group.
func (s *scanner) hasUnit(n *number) bool {
	if n.plus || n.buf[0] == '0' || n.groups > 1 && !n.isThousands() || n.length > 12 || n.length > 10 && n.groups == 1 {
		return false
	}
	if last := s.back(n.start, 2, 0, " ."); s.in("currency", s.text[s.back(last, 4, letter, "$"):last]) || s.in("currency", s.before(last, 3)) || s.in("currency", s.before(last, 2)) && s.is(last-1, wide) {
		return true
	}
	end := s.fixed["unit"].end(s.text, s.skip(n.stop(), 1, 0, " "))
	return end > 0 && !s.is(end, digit) && !s.oneOf(end, "=:_@") || s.at(n.stop()) == ',' && n.groups > 1 && s.skip(n.stop()+1, 3, digit, "") == n.stop()+3
}

// isRound reports whether n ends as a price or an estimate does, and hardly any number that is assigned.
func (n *number) isRound() bool {
	d := n.digits()
	span := n.groups == 4 && n.gap[1] == '-' && n.size[1] == 3 && n.size[3] == 3 && n.value(1)%100 == 0 && n.value(3)%100 == 0 // 34 000-39 500
	return !n.plus && d[0] != '0' && (span || n.groups > 1 && n.isThousands() && string(d[n.length-3:]) == "000" || n.groups == 1 && n.length > 6 && n.length < 10 && string(d[n.length-4:]) == "0000")
}

// isHTTPStatus reports whether n is the status, size and time that follow a request in an access log.
func (s *scanner) isHTTPStatus(n *number) bool {
	if n.groups < 2 || n.size[0] != 3 || n.gap[0] != ' ' || n.plus || n.paren > 0 || !s.in("status", s.after(n.start, 3)) {
		return false
	}
	end := s.back(n.start, 2, 0, ` "`)
	word := s.text[s.back(end, 80, alnum, "/._-?=&%"):end]
	return len(word) > 1 && hasAnyPrefix(word, "/", "HTTP/")
}

// isUnixTime reports whether n could be a time between 2011 and 2033, in seconds or milliseconds.
func (n *number) isUnixTime() bool {
	return (n.is(10) || n.is(13)) && n.buf[0] == '1' && n.buf[1] >= '3'
}

// inHexDump reports whether the word on either side of n is a hex number as long as n's groups.
func (s *scanner) inHexDump(n *number) bool {
	size := n.size[n.groups-1]
	if n.groups < 3 || size != n.size[1] || n.gap[0] != ' ' || n.plus || size == 2 && n.size[0] != 2 && n.size[0] < 7 {
		return false
	}
	left, right := s.back(n.start, 2, 0, " "), s.skip(n.stop(), 2, 0, " ")
	for _, word := range []string{s.text[s.back(left, 8, alnum, ""):left], s.text[right:s.skip(right, 8, alnum, "")]} {
		if len(word) == size && only(word, hexDigit, "") && classOf(word)&letter != 0 && !s.in("hex-word", word) {
			return true
		}
	}
	return size == 2 && !n.alone && n.groups > 6
}

// isAmount reports whether n is a percentage, a round figure or a range of them, such as 1000-2000.
func (s *scanner) isAmount(n *number) bool {
	round := n.value(n.groups-1)%100 == 0
	span := n.groups == 2 && n.value(0)%50 == 0
	return round && (span || n.groups > 1 && n.isThousands() || n.is(3, 3, 3)) || s.at(n.stop()) == '%'
}

// isNumbered reports whether n follows a word for what machines count, as in "run 17067407784".
func (s *scanner) isNumbered(n *number) bool { return s.in("numbered", s.wordBefore(n.start)) }

// isInSum reports whether the words around n talk of sums or counts.
func (s *scanner) isInSum(n *number) bool {
	return s.fixed["counting"].within(s.lineBefore(n.start, 40)) || s.fixed["counting"].within(s.restOfLine(n.stop(), 32))
}
