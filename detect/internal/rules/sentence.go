package rules

import (
	"slices"
	"strings"
)

// statedPassword reads a sentence such as "the password for the router is hunter2".
func (s *scanner) statedPassword(start, end int) {
	short := end-start <= 4 && s.is(start, letter)
	owned := s.owned(start)
	if s.isForeignOwned(start) || short && !owned && !s.nearUser(start) && !s.follows(end, " is ") {
		return
	}
	s.passwordBefore(start)
	i, joined := end, false
	switch {
	case s.follows(i, "'s "):
		i, joined = i+2, true
	case owned && (s.follows(i, ", ") || s.follows(i, " (")):
		i += 2
	case !joined && !s.oneOf(i, " \t") && s.is(start, letter):
		return
	}
	direct := false // the verb's subject is the password, not a "password reset address"
	// Only the first word may be the value without a verb before it.
	for words := 0; words < 10; words++ {
		i = s.skipBlanks(i)
		if joined && s.at(i) == ':' {
			i = s.skip(i+1, 4, space, "")
		}
		v := s.value(i)
		if v.text == "" {
			if joined = s.at(i) == ':'; !joined {
				return
			}
			continue
		}
		if !v.quoted && strings.HasSuffix(v.text, "?") {
			v.end, v.text = v.end-1, v.text[:len(v.text)-1]
		}
		if last := s.skip(i, 64, small, " "); joined && owned && s.oneOf(last, "\r\n.,") && s.isBarePassphrase(s.text[i:last]) {
			s.add(kindPassword, i, last, "password-stated")
			return
		}
		verb := s.in("is", v.text) || joined && s.in("adverb", v.text)
		direct = direct || words == 0 && strings.EqualFold(v.text, "for")
		var stated bool
		if s.isEmail(v) { // it takes a plain "my password is" to make an address one
			stated = !short && (owned || s.opensClause(start)) && (words == 1 || direct) && strings.EqualFold(s.wordBefore(v.start), "is")
		} else {
			stated = !verb && (joined || words == 0) && s.isStated(v, joined, (owned && words <= 5 || words == 1 && s.opensClause(start)) && !short)
		}
		if stated {
			s.add(kindPassword, v.start, v.end, "password-stated")
			return
		}
		if words == 0 && !verb && !joined && !s.in("qualifies", v.text) {
			return // "password manager", "password policy"
		}
		if i = v.end; v.quoted {
			i++
		}
		if joined = verb || s.at(i) == ':'; s.at(i) == ':' {
			i++
		} else if s.at(i) != ' ' {
			return
		}
	}
}

// isBarePassphrase reports whether text is four or more words that make no sentence.
func (s *scanner) isBarePassphrase(text string) bool {
	grammar := func(word string) bool { return len(word) < 4 || isInflected(word) }
	return strings.Count(text, " ") >= 3 && s.isPassphrase(text) && !slices.ContainsFunc(strings.Fields(text), grammar)
}

// isStated judges the word that a sentence gives as a password. Joined says that a verb or a colon leads to it.
func (s *scanner) isStated(v value, joined, owned bool) bool {
	text := v.text
	if len(text) < 4 || len(text) > 128 || s.isPlaceholder(text) || isReference(text) || s.in("not-password", strings.ReplaceAll(strings.TrimRight(text, "!"), "-", "")) {
		return false
	}
	if !v.quoted && (isCode(text) || classOf(text)&(wide|digit) == wide) {
		return false
	}
	if classOf(text)&space != 0 {
		return joined && (owned && !s.isStandIn(text) || s.isPassphrase(text))
	}
	word := only(strings.TrimRight(text, "!"), letter, "-_'/")
	switch {
	case s.isStrong(text) && (!word || s.random(text)) && !s.isStandIn(text):
		return joined || owned || s.needsNoVerb(v)
	case !joined:
		return false
	case v.quoted:
		return owned || !s.isStandIn(text) && s.at(v.start-1) != '`'
	case only(text, digit, ""):
		return owned || s.endsClause(v)
	}
	// "My password is expired", "is too/very weak" and "I use my password to unlock" give none.
	grammar := isInflected(strings.TrimRight(text, "!")) || strings.ContainsAny(text, "'/") || strings.EqualFold(s.wordBefore(v.start), "to")
	return !grammar && s.endsClause(v) && owned && !s.fixed["predicate"].within(text)
}

// needsNoVerb reports whether a strong word right after "password" is one, and no citation, count or variable.
func (s *scanner) needsNoVerb(v value) bool {
	variable := only(v.text, small|digit, "_") && count(v.text, digit) == 1 && !s.oneOf(s.skipBlanks(v.end), "\r\n.,")
	if !variable && classOf(v.text)&letter != 0 && !hasAnyPrefix(v.text, "(", "#", "RFC", "CVE") {
		return true
	}
	return containsAny(s.before(v.start, 20), "with ", "passcode") || s.nearUser(v.start) || s.is(s.back(v.start, 1, 0, " ")-1, wide)
}

// endsClause reports whether v is the last word of its clause.
func (s *scanner) endsClause(v value) bool {
	if s.oneOf(s.skipBlanks(v.end), "\r\n.,;)") || s.is(v.end, wide) {
		return true
	}
	return len(v.text) > 5 && s.at(v.end) == ' ' && s.in("new-clause", s.text[v.end+1:s.skip(v.end+1, 8, letter, "")])
}

// opensClause reports whether "the password" at i opens a statement, unlike in "if the password is".
func (s *scanner) opensClause(i int) bool {
	if strings.EqualFold(s.wordBefore(i), "the") {
		i = max(0, i-len("the "))
	}
	left := s.back(i, 2, 0, " ")
	return left == 0 || s.oneOf(left-1, ".,!:;") || s.wordBefore(i) == "and" && s.nearUser(i)
}

// owned reports whether one of the three words before i says whose password it is.
func (s *scanner) owned(i int) bool {
	for range 3 {
		word := s.wordBefore(i)
		if s.in("owner", word) {
			return true
		}
		i = s.back(i, 2, 0, " _-.") - len(word)
	}
	return false
}

// passwordBefore reads "hunter2 is my password".
func (s *scanner) passwordBefore(start int) {
	for _, link := range []string{" is my ", " as my ", " is the ", " as the ", " is my new ", " is our "} {
		if end := start - len(link); strings.EqualFold(s.before(start, len(link)), link) {
			v := s.value(s.back(end, 64, alnum, "!@#$%^&*_-+.\"'`"))
			if v.end <= end && classOf(v.text)&digit != 0 && s.isStrong(v.text) && !s.isExample(v.text) && !isCode(v.text) {
				s.add(kindPassword, v.start, v.end, "password-stated")
			}
		}
	}
}
