package rules

import (
	"slices"
	"strings"
)

// statedPassword reads a sentence such as "the password for the router is hunter2".
func (s *scanner) statedPassword(start, end int) {
	short := end-start <= 4 && s.is(start, letter)
	owned := s.owned(start)
	if short && !owned && !s.nearUser(start) && !s.follows(end, " is ") {
		return
	}
	s.passwordBefore(start)
	i, joined := s.unspacedVerb(end)
	switch {
	case s.follows(i, "'s "):
		i, joined = i+2, true
	case owned && (s.follows(i, ", ") || s.follows(i, " (")):
		i += 2
	case !joined && !s.oneOf(i, " \t") && s.is(start, letter):
		return
	}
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
		if last := s.skip(i, 64, small, " "); joined && owned && strings.Count(s.text[i:last], " ") >= 3 && s.oneOf(last, "\r\n.,") &&
			s.isPassphrase(s.text[i:last]) && !slices.ContainsFunc(strings.Fields(s.text[i:last]), func(w string) bool { return len(w) < 4 || isInflected(w) }) {
			s.add(kindPassword, i, last, "password-stated")
			return
		}
		verb := s.in("is", v.text) || joined && s.in("adverb", v.text)
		if !verb && (joined || words == 0) && s.isStated(v, joined, (owned && words <= 5 || words == 1 && s.opensClause(start)) && !short) {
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

// unspacedVerb passes over the "is" of a language without spaces.
func (s *scanner) unspacedVerb(i int) (next int, found bool) {
	if s.is(s.skipBlanks(i), wide) {
		for _, verb := range s.lists["is-unspaced"] {
			if at := s.skipBlanks(i); strings.HasPrefix(s.text[at:], verb) {
				return at + len(verb), true
			}
		}
	}
	return i, false
}

// isStated judges the word that a sentence gives as a password.
func (s *scanner) isStated(v value, joined, owned bool) bool {
	text := v.text
	if len(text) < 4 || len(text) > 128 || s.isPlaceholder(text) || isReference(text) || s.in("not-password", strings.ReplaceAll(strings.TrimRight(text, "!"), "-", "")) ||
		!v.quoted && isCode(text) || classOf(text)&(wide|digit) == wide && !v.quoted {
		return false
	}
	if classOf(text)&space != 0 {
		return joined && (owned && !s.isStandIn(text) || s.isPassphrase(text))
	}
	if at := strings.IndexByte(text, '@'); at > 0 && s.domain(v.start+at+1) == v.end {
		return false
	}
	word := only(strings.TrimRight(text, "!"), letter, "-_'/")
	if s.isStrong(text) && (!word || s.random(text)) && !s.isStandIn(text) {
		name := only(text, alnum, "_") && count(text, digit) == 1 && classOf(text)&upper == 0 && !s.oneOf(s.skipBlanks(v.end), "\r\n.,")
		return joined || !hasAnyPrefix(text, "(", "#", "RFC", "CVE") && classOf(text)&letter != 0 && !name || owned || containsAny(s.before(v.start, 20), "with ", "passcode") || s.nearUser(v.start) || s.is(s.back(v.start, 1, 0, " ")-1, wide)
	}
	if v.quoted {
		return joined && (owned || !s.isStandIn(text) && s.at(v.start-1) != '`')
	}
	last := s.oneOf(s.skipBlanks(v.end), "\r\n.,;)") || len(text) > 5 && s.at(v.end) == ' ' && s.in("new-clause", s.text[v.end+1:s.skip(v.end+1, 8, letter, "")]) || s.is(v.end, wide)
	if only(text, digit, "") {
		return joined && (last || owned)
	}
	return joined && last && (owned || s.is(v.start-1, wide)) && !isInflected(strings.TrimRight(text, "!")) && !strings.ContainsAny(text, "'/") && !strings.EqualFold(s.wordBefore(v.start), "to")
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

// pin checks for "my PIN is 4821". Six digits after "PIN code" are an Indian postcode.
func (s *scanner) pin(start, end int, v value) {
	if v.text == "" {
		for _, link := range []string{" is ", " code is ", " number is ", " was ", "码是"} {
			if s.follows(end, link) {
				v = s.value(end + len(link))
			}
		}
	}
	if !only(v.text, digit, "") || len(v.text) < 4 || len(v.text) > 8 {
		return
	}
	if len(v.text) != 6 && s.owned(start) || containsAny(s.before(start, 24), "card", "atm", "bank") {
		s.add(kindPassword, v.start, v.end, "pin")
	} else {
		s.add(kindSecret, v.start, v.end, "pin")
	}
}

// login checks a pair: "login: ann / hunter2", "creds are ann:hunter2" and login("ann", "hunter2").
func (s *scanner) login(start, end int) {
	i := s.skip(end, 4, 0, ": (=")
	if s.follows(start, "auth") && s.at(i-1) != '(' {
		return
	}
	for _, link := range []string{"is ", "are ", "with "} {
		if s.follows(i, link) {
			i += len(link)
		}
	}
	user := s.skip(s.skip(i, 1, 0, quotes), 64, alnum, "._@-")
	gap := s.skip(user, 3, 0, " /:,")
	if s.oneOf(i, quotes) {
		gap = s.skip(user+1, 2, 0, ", ")
	} else if link := s.text[user:gap]; link != " / " && link != "/" && link != ":" {
		return
	}
	if user <= i+1 || i == end {
		return
	}
	if v := s.value(gap); classOf(v.text)&space == 0 && classOf(v.text)&letter != 0 && !strings.Contains(v.text, "/") && s.isStrong(v.text) && !s.isExample(v.text) && (v.quoted || !isCode(v.text) && !s.oneOf(i, quotes)) {
		s.add(kindPassword, v.start, v.end, "password-stated")
	}
}
