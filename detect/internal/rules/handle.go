package rules

import "strings"

// handle checks for the name of an account after a payment service, text[start:end].
func (s *scanner) handle(start, end int) {
	if s.oneOf(end, "_.(/") && s.is(end+1, alnum) {
		return
	}
	for t := range s.terms(end) {
		if t.between > 4 {
			return
		}
		if s.isHandle(t, start) {
			s.add(kindID, t.start, t.end, "payment-handle")
			return
		}
	}
	// "Send it to @ann-lee on Venmo"
	if s.before(start, 4) == " on " || s.before(start, 5) == " via " {
		last := s.back(s.back(start-1, 4, letter, ""), 1, 0, " ")
		if first := s.back(last, 32, alnum, "_-") - 1; s.oneOf(first, "@$") && s.is(first+1, letter) && last-first > 3 && !s.is(first-1, alnum) {
			s.add(kindID, first, last, "payment-handle")
		}
	}
}

// isHandle judges a word in the clause of the service whose name is at name.
func (s *scanner) isHandle(t term, name int) bool {
	text, has := t.text, classOf(t.text)
	if len(text) < 4 || len(text) > 40 || !only(text[1:], alnum, "_-.@") || s.isPlaceholder(text) || t.between > 0 && s.isCounted(t.start) {
		return false
	}
	switch at := strings.IndexByte(text, '@'); {
	case at == 0 || text[0] == '$':
		return s.is(t.start+1, letter) && !isConstant(text) && (at == 0 || containsFold(s.text[name:t.start], "cash"))
	case at > 0:
		return !strings.Contains(text[at:], ".") // with a dot it is an email address
	case isUUID(text):
		return s.follows(name, "pix") || s.follows(name, "chave")
	case !s.is(t.start, letter) || len(text) < 5 || t.between > 0 || t.object || !s.mayBePassword(t.value) || s.at(t.end) == '(':
		return false
	}
	called := s.fixed["handle-name"].within(s.text[name:t.start])
	if has&digit != 0 || strings.Contains(text, "_") {
		return called || t.linked && s.isOwned(name, t.start) || count(text, digit) >= 2 && (t.colon || s.isOwned(name, t.start))
	}
	return called && t.linked && s.closesClause(t.end) && (t.colon || t.foreign && s.is(t.start-1, wide))
}

// handleLink records the name in an address such as paypal.me/ann, which starts at end.
func (s *scanner) handleLink(_, end int) {
	last := s.back(s.skip(end, 40, alnum, "_-.$"), 3, 0, ".")
	if name := s.text[end:max(end, last)]; len(name) >= 3 && !s.isExample(strings.TrimPrefix(name, "$")) {
		s.claim(kindID, end, last, "payment-handle")
	}
}

// weChatID records an id that WeChat assigned.
func (s *scanner) weChatID(start, end int) {
	if last := s.skip(end, 24, alnum, ""); last-end >= 8 && classOf(s.text[end:last])&digit != 0 {
		s.claim(kindID, start, last, "payment-handle")
	}
}

// upiID reports whether the "@" at i is that of an Indian payment address, such as ann@okaxis, and records it.
func (s *scanner) upiID(i int) bool {
	start, end := s.back(i, 64, alnum, "._-"), s.skip(i+1, 16, alnum, "")
	if i-start < 3 || !s.in("upi-bank", s.text[i+1:end]) || s.oneOf(end, ".-:") && s.is(end+1, alnum) || s.isExample(s.text[start:i]) {
		return false
	}
	s.claim(kindID, start, end, "payment-handle")
	return true
}
