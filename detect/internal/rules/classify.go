package rules

// classify says what n is, if anything.
func (s *scanner) classify(n *number) (kind, rule string) {
	switch {
	case n.length < 3:
		return "", ""
	case n.length <= 4 && n.groups == 1:
		return s.shortNumber(n)
	case n.isDottedQuad():
		return s.ipv4(n)
	case n.length < 6 || n.length > 26 || s.isFigure(n) && (n.groups < 4 || !s.idShape(s.text[n.start:n.stop()]).sure):
		return "", ""
	}
	cue := s.numberCue(n)
	if cue == cueFigure {
		if n.groups == 1 && !n.plus {
			return "", "" // one in ten passes a check digit
		}
		cue = cueOther
	}
	free := s.standsFree(n, cue)
	if cue == cueID && n.is(16) && s.idShape(s.text[n.end[0]-16:n.end[0]]).rule != "" {
		return kindID, "id-by-context" // one in ten Indonesian identity numbers would pass for a card
	}
	if s.isCard(n, cue, free) {
		return kindCard, "card"
	}
	if isSSN(n, cue, free) {
		return kindSSN, "ssn"
	}
	if rule := s.idByShape(n, cue, free); rule != "" {
		return kindID, rule
	}
	if isLabelledID(n, cue) && !n.isRound() {
		return kindID, "id-by-context"
	}
	if s.isPhone(n, cue, free) {
		return kindPhone, "phone"
	}
	if n.plus && s.at(n.start) == '+' && s.at(n.start-1) == '\n' { // a line that a diff adds
		bare := *n
		bare.start, bare.plus = n.start+1, false
		if kind, rule = s.classify(&bare); kind != "" {
			*n = bare
		}
	}
	return kind, rule
}

// numberCue returns what the words before n, or else those after it, say that it is.
func (s *scanner) numberCue(n *number) meaning {
	if n.length >= 9 && s.followsPhoneAbbreviation(n.start) {
		return cuePhone
	}
	if cue := s.cue(n.start); cue != noCue && cue != cueIP && cue != cueLabel {
		return cue
	}
	// A harmless word after a number is as likely the label of the next one.
	if cue := s.cueAfter(n.stop()); !cue.harmless() || s.fixed["is-my"].end(s.text, s.skipBlanks(n.stop())) > 0 {
		return cue
	}
	return noCue
}

// standsFree reports whether n is neither part of something else nor called something harmless.
// Without a cue of its own, only such a number can be a value.
func (s *scanner) standsFree(n *number, cue meaning) bool {
	if s.opensHexID(n.stop()) {
		return false
	}
	if !n.isUnmistakable() {
		return !n.attached && cue != cueOther
	}
	// Such a shape outweighs "ID" or "No." before it, but may still be a fraction or a factor.
	inSum := s.is(n.start-2, digit|space) && n.groups == 1
	return !n.attached || s.oneOf(n.start-1, ".*") && !inSum || s.isPathSegment(n)
}

// isPathSegment reports whether n is a whole segment of a path. Plain digits there are nearly always a row's id.
func (s *scanner) isPathSegment(n *number) bool {
	return n.groups > 1 && s.at(n.start-1) == '/' && s.is(n.start-2, letter) && !s.oneOf(n.stop(), "-._")
}

// opensHexID reports whether a hyphen at i leads on to more digits or hex, and not to a word.
func (s *scanner) opensHexID(i int) bool {
	word := s.is(i+2, letter) && !s.is(i+2, hexDigit)
	return s.at(i) == '-' && s.is(i+1, hexDigit) && !word
}

// isUnmistakable reports whether n is written as an SSN, a North American phone or a card is.
func (n *number) isUnmistakable() bool {
	ssn := n.is(3, 2, 4) && n.joinedBy("-")
	phone := n.is(3, 3, 4) && n.gap[1] == '-' && (n.paren == 1 || n.buf[0] >= '2' && n.buf[3] >= '2')
	return ssn || phone || n.is(16) || n.is(15)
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

// inProse reports whether n stands among words, not in code, a list of figures or a sum.
func (s *scanner) inProse(n *number) bool {
	left, right := s.back(n.start, 2, 0, " ")-1, s.skip(n.stop(), 2, 0, " ,.")
	return (s.is(left, letter|wide) || s.oneOf(left, ":\n") || s.at(left) == ',' && s.is(left-1, letter|wide)) &&
		(s.is(right, letter|wide) || s.oneOf(right, "\r\n?!")) && s.after(n.stop(), 2) != ",\n"
}
