package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Outside English the rules cannot tell a plain word from the rest of its sentence ("Mijn wachtwoord
// is verlopen"), so a value must look like a password or be set off like one.

// passwordWord checks a word for "password" in any language, text[start:end].
func (s *scanner) passwordWord(start, end int) {
	if start < s.read.value {
		return
	}
	// Many languages borrow the English word, whose English uses have rules of their own.
	borrowed := s.in("borrowed", s.text[start:end])
	if !borrowed {
		if v, how := s.assigned(start, end); how != unbound && (how == tight || v.quoted) && classOf(v.text)&wide == 0 {
			if kind := s.assignedPassword(start, end, v, how); kind != "" {
				s.add(kind, v.start, v.end, "password-assignment")
			}
			return
		}
		s.passwordField(start, end)
	} else if !s.oneOf(end, " -") && !s.is(end, wide) || s.oneOf(start-1, "_.$/") {
		return
	}
	s.toldBefore(start)
	for t := range s.terms(end) {
		if t.between > 8 {
			return
		}
		if (t.foreign || !borrowed || s.isForeignOwned(start) || s.follows(end, " wifi ")) && s.isToldPassword(t, start) {
			s.add(kindPassword, t.start, t.end, "password-stated")
			return
		}
	}
}

// isToldPassword judges a word in the clause of the "password" at name.
func (s *scanner) isToldPassword(t term, name int) bool {
	text, has := t.text, classOf(t.text)
	if s.isEmail(t.value) { // "mein Passwort ist x@acme.example", but not "an x@acme.example"
		return t.between == 0 && !t.object && (t.colon || s.isOwned(name, t.start)) && s.closesClause(t.end)
	}
	if len(text) < 4 || !s.mayBePassword(t.value) {
		return false
	}
	if t.object && t.between == 0 && s.fixed["changed"].within(s.lineBefore(name, 24)) {
		t.object, t.linked = false, true // "changed it to", where "to" is also "on"
	}
	direct := t.between == 0 && !t.object
	switch {
	case only(text, digit, ""):
		if s.isQuantity(t.end) || isYear(atoi(text)) && !s.closesClause(t.end) {
			return false
		}
		return t.linked && t.between <= 5 && !s.isCounted(t.start) || direct && (s.isOwned(name, t.start) || s.closesClause(t.end)) ||
			t.between <= 3 && !t.object && len(text) >= 6 && s.isOwned(name, t.start) && s.closesClause(t.end) && !s.isCounted(t.start)
	case has&space != 0:
		return (t.linked || direct) && s.isPassphrase(text) && s.isOwned(name, t.start)
	case s.looksChosen(text):
		// Far from the name, or as the object of a preposition, a word with a digit may be a product.
		varied := has&small != 0 && has&digit != 0 && strings.ContainsAny(text, "!@#$%&*")
		return t.linked || direct || t.quoted || varied || !t.object && t.between <= 5 && has&(small|wide) != 0 && count(text, digit) >= 2 && !strings.Contains(text, "-")
	case has&digit != 0 || !t.linked && !direct || t.between > 4 || len(text) < 6 || strings.ContainsAny(text, "/._-"):
		return false
	case t.quoted:
		return s.isOwned(name, t.start) && !s.fixed["predicate"].within(text)
	case has&wide != 0 || !t.linked || !s.closesClause(t.end) || s.fixed["predicate"].within(text):
		return false
	}
	// A predicate is in lower case, and in the script of its sentence.
	capital := s.is(t.start, upper) && has&small != 0 && len(text) >= 8
	first, _ := utf8.DecodeRuneInString(s.text[name:])
	return (capital || first >= 0x400 && !isInflected(text)) && (s.isOwned(name, t.start) || t.colon && s.nearUser(name))
}

// mayBePassword turns away examples, code, addresses and the names of products and algorithms.
func (s *scanner) mayBePassword(v value) bool {
	if s.isEmail(v) || s.isExample(v.text) || !v.quoted && isCode(v.text) && (count(v.text, digit) < 2 || strings.ContainsAny(v.text, "([{")) || strings.Contains(v.text, "REDACTED") {
		return false
	}
	if pattern := containsAny(v.text, "(?", `\d`, "a-z"); pattern || strings.HasPrefix(v.text, "0x") {
		return false
	}
	name := s.skip(v.start, len(v.text), letter, "")
	return !s.in("product", s.text[v.start:name]) || strings.ContainsAny(v.text, "!@#$%&*") || count(v.text, digit) > 4
}

// looksChosen reports whether text mixes letters of any script with digits or symbols, unlike "12-stellig" and "8文字".
func (s *scanner) looksChosen(text string) bool {
	has := classOf(text)
	if has&digit != 0 && classes[text[0]]&digit != 0 {
		if unit := strings.TrimLeft(text, "0123456789-"); len(text)-len(unit) <= 5 && (s.fixed["unit"].end(unit, 0) > 0 || strings.Contains(text, "-") && has&upper == 0) {
			return false
		}
	}
	if has&wide != 0 {
		return has&digit != 0 && utf8.RuneCountInString(text) >= 6 && !strings.ContainsFunc(text, isUnspaced) && strings.ContainsFunc(text, unicode.IsLetter)
	}
	return s.isStrong(text) && (has&digit != 0 || strings.ContainsAny(strings.TrimRight(text, "!"), "!@#$%^&*+") || s.isStrong(strings.TrimRight(text, "!")) && count(text, upper) > 2)
}

// toldBefore reads "Sommer2024! ist mein Passwort", where the word for "password" is at name.
func (s *scanner) toldBefore(name int) {
	for i := s.runesBefore(name, 24); i < name; i++ {
		if end := max(s.fixed["is-my"].end(s.text, i), s.fixed["as"].end(s.text, i)); end == 0 || end > name || name-end > 12 || classOf(s.text[end:name])&digit != 0 {
			continue
		}
		last := s.back(i, 1, 0, " ")
		if v, _ := s.term(s.back(last, 64, alnum, "!@#$%^&*_-+.")); v.text != "" && v.end <= last && classOf(v.text)&digit != 0 && s.looksChosen(v.text) && s.mayBePassword(v) {
			s.add(kindPassword, v.start, v.end, "password-stated")
		}
	}
}

// isOwned reports whether the words around the name at start, up to end, say whose it is.
func (s *scanner) isOwned(start, end int) bool {
	return s.owned(start) || s.fixed["owner"].within(s.text[start-len(s.lineBefore(start, 24)):end])
}

func (s *scanner) isForeignOwned(start int) bool {
	return s.fixed["foreign-owner"].within(s.lineBefore(start, 16))
}

// isQuantity reports whether a unit, such as "Zeichen" or "円", follows the number that ends at i.
func (s *scanner) isQuantity(i int) bool {
	return s.fixed["unit"].end(s.text, s.skip(i, 1, 0, " ")) > 0
}

// isCounted reports whether the words before the number at i call it something else, such as an error code.
func (s *scanner) isCounted(i int) bool {
	m := s.meaningOf(s.lineBefore(i, 24))
	return m.harmless() || m == cuePhone
}

// closesClause reports whether the clause ends at i, or has only its verb left, as in Hindi, Japanese and Korean.
func (s *scanner) closesClause(i int) bool {
	i = s.skipBlanks(i)
	return s.oneOf(i, "\r\n.,;)!'") || hasAnyPrefix(s.text[i:], "。", "、", "،", "।") || s.fixed["closing"].end(s.text, i) > 0
}
