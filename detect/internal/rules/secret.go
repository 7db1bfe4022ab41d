package rules

import "strings"

// secret checks the value of a name that ends in a word such as "token".
func (s *scanner) secret(start, end int) {
	if start < s.read.value {
		return
	}
	word := s.text[start:end]
	if strings.EqualFold(word, "cookie") && s.at(end) == ':' {
		s.cookies(end + 1)
	}
	v, how := s.assigned(start, end)
	if how == unbound && s.follows(end, " is ") {
		if v = s.value(end + len(" is ")); s.isStrong(v.text) && count(v.text, digit) > 2 && !strings.Contains(v.text, ".") {
			how = loose
		}
	}
	if how == unbound || len(v.text) < 6 {
		return
	}
	name, qualifier := s.text[s.back(start, 64, alnum, "_-."):end], s.wordBefore(start)
	constant := classOf(name)&small == 0 && strings.Contains(name, "_")
	sure := s.namesSecret(qualifier, word, constant)
	mapKey := strings.EqualFold(word, "key") && !constant && !s.oneOf(start-1, "?&")
	switch {
	case !sure && containsAny(name, "public", "pub_", "publishable", "page", "next", "continuation", "idempotency", "cache", "gpg"):
	case !v.quoted && isCode(v.text) && (longestRun(v.text) < 16 || !s.random(v.text) || strings.Contains(v.text, "(")):
	case !sure && (len(v.text) < 16 || !s.random(v.text) || longestRun(v.text) < 12): // a vague name needs a telling value
	case !sure && mapKey && (only(v.text, hexDigit, "-") || !only(v.text, alnum, "+/=_-")): // a hash, an id or a path
	case hasAnyPrefix(word, "sig", "Sig") && s.at(end) != '=': // only a URL's signature grants access
	case s.isSecret(v.text, sure && (v.quoted || how == tight || constant)):
		s.add(kindSecret, v.start, v.end, "secret-assignment")
	}
}

// namesSecret tells names such as "api key" and GITHUB_TOKEN from a map's key and a parser's token.
func (t *tables) namesSecret(qualifier, word string, constant bool) bool {
	if containsFold(word, "token") && (constant || t.in("owner", qualifier)) {
		return true
	}
	return containsAny(word, "secret", "apikey", "accesskey") || t.in("key-qualifier", qualifier) && containsAny(word, "key", "token")
}

// isSecret judges a value whose name says that it is one. Words count only where it is sure to be a literal.
func (s *scanner) isSecret(text string, words bool) bool {
	has := classOf(text)
	if has&(space|wide) != 0 || s.isPlaceholder(text) || isReference(text) || hasAnyPrefix(text, "-----", "pk_") {
		return false
	}
	if only(text, upper, "_") && !s.random(text) || only(text, digit, ".-") && len(text) < 12 || hasAnyPrefix(text, "0x") && len(text) < 20 {
		return false // a variable's name, a count, a flag
	}
	if has&digit != 0 {
		return len(text) >= 8 && (words || s.random(text) || count(text, digit) >= 3)
	}
	return len(text) >= 16 && s.random(text) && longestRun(text) >= 12 || words && len(text) >= 10 && !s.isStandIn(text) && !containsAny(text, "key", "test", ".", "/", "_")
}
