package rules

import (
	"strings"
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
		ascii := r < utf8.RuneSelf && (classes[r]&alnum != 0 || among(byte(r), "._%+-") || r == '\'' && s.isNameApostrophe(start-1))
		foreign := r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r)) && (r < 0x2000 || first >= 0x2000 && at-start < 12)
		if !ascii && !foreign {
			break
		}
		start -= size
	}
	if n := strings.LastIndex(s.text[start:at], ".."); n >= 0 && start+n+2 < at {
		start += n + 2
	}
	return s.skip(start, at-start, 0, ".%+-'")
}

// isNameApostrophe tells the apostrophe at i in o'neil from the quote in Python's u'neil' and b'neil'.
func (s *scanner) isNameApostrophe(i int) bool {
	return s.is(i-1, letter) && s.is(i+1, letter) && !s.is(i-2, letter) && !s.oneOf(i-1, "uUbB")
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

// isEmail reports whether a value has the form of an email address.
func (s *scanner) isEmail(v value) bool {
	at := strings.IndexByte(v.text, '@')
	return at > 0 && s.domain(v.start+at+1) == v.end
}
