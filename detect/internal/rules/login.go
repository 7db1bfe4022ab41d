package rules

import "strings"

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
	v := s.value(gap)
	if !v.quoted && (isCode(v.text) || s.oneOf(i, quotes)) {
		return // a variable
	}
	if has := classOf(v.text); has&space == 0 && has&letter != 0 && !strings.Contains(v.text, "/") && s.isStrong(v.text) && !s.isExample(v.text) {
		s.add(kindPassword, v.start, v.end, "password-stated")
	}
}
