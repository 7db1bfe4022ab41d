package rules

import (
	"regexp"
	"strings"
	"sync"
)

var spelledPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		at   = `(?: ?[\[({<_] ?(?:at|@) ?[\])}>_] ?| at | @ |@)`
		dot  = `(?: ?[\[({<_] ?(?:dot|\.) ?[\])}>_] ?| dot |\.)`
		part = `[a-z0-9][a-z0-9_+-]*`
	)
	return regexp.MustCompile(`(?i)(` + part + `(?:` + dot + part + `)*)(` + at + `)((?:` + part + dot + `)+([a-z]{2,}))\b`)
})

var wordBeforeAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i) at ([a-z0-9_+.-]+(?: dot [a-z0-9]+)*(?: ?[\[({<] ?(?:at|@) ?[\])}>]| at | @ ))`)
})

// spelledEmail checks for an address such as "ann [at] host [dot] com" around one of its words.
func (s *scanner) spelledEmail(start, end int) {
	word := s.text[start:end]
	bracketed := s.oneOf(s.back(start, 1, 0, " ")-1, "[({<_") && s.oneOf(s.skip(end, 1, 0, " "), "])}>_")
	switch {
	case start < s.read.spelled:
		return
	case word == "@" || word == "AT":
		if next := s.skip(end, 2, 0, " "); !bracketed && s.domain(next) == next {
			return
		}
	case len(word) == 2:
		if !bracketed {
			return
		}
	case len(word) == 3:
		if !bracketed && (s.at(start-1) != ' ' || s.at(end) != ' ') || !containsAny(s.before(start, 48), " at ", "at]", "at)", "@") {
			return
		}
	case !strings.EqualFold(s.before(start, 4), " at "):
		return
	}
	from := s.back(start-len(s.before(start, 64)), 32, alnum, "")
	s.read.spelled = end + 64
	// In "write to me at j.doe [at] host [dot] org" the first "at" is only a word.
	window := wordBeforeAddress().ReplaceAllString(s.text[from:min(end+160, len(s.text))], " -- $1")
	for _, m := range spelledPattern().FindAllStringSubmatchIndex(window, -1) {
		part := func(n int) string { return s.text[from+m[2*n] : from+m[2*n+1]] }
		mailbox, at, domain, top := part(1), part(2), part(3), part(4)
		plain := at[0] == ' ' && !strings.ContainsAny(at, "[({<")
		switch {
		case from+m[0] > s.read.spelled || from+m[1] < end: // another trigger's
			continue
		case at == "@" && !containsAny(domain, " ", "dot"), s.in("not-domain", top): // not spelled out, or a file
			continue
		case plain && (s.in("not-mailbox", mailbox) || s.in("not-password", mailbox) || len(top) > 4 || len(mailbox) < 2):
			continue // "look at example dot com"
		case at == " @ " && (s.at(from+m[1]) == '(' || !containsAny(domain, "com", "org", "net", "edu", "mail", ".co")):
			continue // "x @ w.weight"
		}
		s.add(kindEmail, from+m[0], from+m[1], "email-spelled")
	}
}
