package rules

// pin checks a word for a PIN or a passcode in any language, text[start:end].
func (s *scanner) pin(start, end int) {
	word := s.text[start:end]
	if v, how := s.assigned(start, end); how != unbound && isPIN(v.text) {
		s.addPIN(start, v)
		return
	}
	if s.oneOf(start-1, "_.$/") || s.oneOf(end, "_(.") {
		return
	}
	for t := range s.terms(end) {
		// In English, a "pin" in lower case is as often a chip's or a verb.
		vague := word == "pin" && !t.foreign && !s.isForeignOwned(start)
		if t.between > 5 || vague && t.between > 0 && !s.owned(start) && !s.fixed["bank"].within(s.text[end:t.end]) {
			return
		}
		if isPIN(t.text) && !s.isQuantity(t.end) && (t.linked || !vague && !t.object && (t.between == 0 || t.between <= 3 && s.closesClause(t.end) && !isYear(atoi(t.text)))) &&
			(t.between == 0 || !s.isCounted(t.start)) {
			s.addPIN(start, t.value)
			return
		}
	}
}

// pinName checks a name that ends in the word, such as "cardPin".
func (s *scanner) pinName(start, end int) {
	if s.is(start-1, alnum) {
		s.pin(start, end)
	}
}

func isPIN(text string) bool { return len(text) >= 4 && len(text) <= 8 && only(text, digit, "") }

// addPIN keeps the request local only for somebody's own PIN. Six digits after "PIN code" may be an Indian postcode.
func (s *scanner) addPIN(name int, v value) {
	postcode := len(v.text) == 6 && containsAny(s.text[name:v.start], "code", "कोड")
	if !postcode && s.isOwned(name, v.start) || s.fixed["bank"].within(s.text[name-len(s.lineBefore(name, 24)):v.start]) {
		s.add(kindPassword, v.start, v.end, "pin")
	} else {
		s.add(kindSecret, v.start, v.end, "pin")
	}
}

// passcode checks a word for the code of a meeting or a door, which may hold letters too.
func (s *scanner) passcode(start, end int) {
	s.pin(start, end)
	for t := range s.terms(end) {
		if t.between > 2 {
			return
		}
		if t.linked && !isPIN(t.text) && s.mayBePassword(t.value) && (s.looksChosen(t.text) || t.colon && s.isInvitationCode(t.value)) {
			s.add(kindSecret, t.start, t.end, "passcode")
			return
		}
	}
}
