package rules

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

func (s *scanner) email(at int) {
	if s.at(at-1) == ' ' && s.at(at+1) == ' ' || s.oneOf(at-1, "[(") {
		s.spelledEmail(at, at+1)
		return
	}
	if hasAnyPrefix(s.text[at:], "@tcp(", "@unix(") { // Go's MySQL driver
		if first := s.back(at, 64, alnum, "!#$%^&*_-+.@"); s.at(first-1) == ':' && first < at && !s.isExample(s.text[first:at]) {
			s.add(kindSecret, first, at, "url-password")
		}
		return
	}
	start, end := s.localPart(at), s.domain(at+1)
	if start == at || end == at+1 {
		return
	}
	local, domain := s.text[start:at], s.text[at+1:end]
	if local == "git" || s.in("no-reader", local) || hasAnyPrefix(domain, "self.", "latest.", "np.", "torch.", "openssh.com", "libssh.org") || s.at(end) == '(' && s.in("not-domain", domain[strings.LastIndexByte(domain, '.')+1:]) {
		return
	}
	s.add(kindEmail, start, end, "email")
	s.claimed = end
}

// localPart returns the start of the mailbox name that ends at at.
func (s *scanner) localPart(at int) int {
	start := at
	// Chinese and Japanese have no space before an address, so their letters count only right at the "@".
	first, _ := utf8.DecodeLastRuneInString(s.text[:at])
	for at-start < 128 {
		r, size := utf8.DecodeLastRuneInString(s.text[:start])
		if r < utf8.RuneSelf && (classes[r]&alnum != 0 || among(byte(r), "._%+-") || r == '\'' && s.is(start-2, letter) && s.is(start, letter) && !s.is(start-3, letter) && s.at(start-2)|0x20 != 'u' && s.at(start-2)|0x20 != 'b') ||
			r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r)) && (r < 0x2000 || first >= 0x2000 && at-start < 12) {
			start -= size
			continue
		}
		break
	}
	if n := strings.LastIndex(s.text[start:at], ".."); n >= 0 && start+n+2 < at {
		start += n + 2
	}
	return s.skip(start, at-start, 0, ".%+-'")
}

// domain returns the end of the domain name at start, or start.
func (s *scanner) domain(start int) int {
	end := start
	for i, labels := start, 0; i-start < 255; labels++ {
		next := s.skip(i, 63, alnum, "-_")
		for 0xC3 <= s.at(next) && s.at(next) <= 0xD4 && next-i < 63 && next+1 < len(s.text) && !utf8.RuneStart(s.text[next+1]) {
			next = s.skip(next+2, 63, alnum, "-") // a Latin, Greek or Cyrillic letter
		}
		if next == i {
			break
		}
		if tld := s.skip(i, next-i, letter|wide, ""); labels > 0 && tld-i >= 2 && (tld == next || s.oneOf(tld, "-_") || s.follows(i, "com")) {
			if s.follows(i, "xn--") {
				tld = next
			}
			switch {
			case !s.in("not-domain", s.text[i:tld]) && (s.at(tld) != '(' || tld-i <= 3):
				end = tld
			case !hasAnyPrefix(s.text[max(end-4, start):end], ".com", ".org", ".net", ".edu", ".gov"): // else a file named after an address
				end = start
			}
		}
		if s.at(next) != '.' {
			break
		}
		i = next + 1
	}
	return end
}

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
		plain := part(2)[0] == ' ' && !strings.ContainsAny(part(2), "[({<")
		// "Look at example dot com" and "x @ w.weight" are no addresses.
		if plain && (s.in("not-mailbox", part(1)) || s.in("not-password", part(1)) || len(part(4)) > 4 || len(part(1)) < 2) || s.in("not-domain", part(4)) ||
			from+m[0] > s.read.spelled || part(2) == "@" && !containsAny(part(3), " ", "dot") || from+m[1] < end || part(2) == " @ " && (s.at(from+m[1]) == '(' || !containsAny(part(3), "com", "org", "net", "edu", "mail", ".co")) {
			continue
		}
		s.add(kindEmail, from+m[0], from+m[1], "email-spelled")
	}
}
