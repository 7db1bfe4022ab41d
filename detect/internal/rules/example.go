package rules

import "strings"

// IsValue reports whether text could be one credential, and is no placeholder or variable.
func IsValue(text string) bool {
	return !isReference(text) && !load().isPlaceholder(text) && !strings.Contains(text, "\n") && !among(text[0], quotes+" ")
}

func (s *scanner) isExample(text string) bool {
	return s.isPlaceholder(text) || isReference(text) || s.isStandIn(text)
}

// isPlaceholder reports whether text only shows where a value would go.
func (t *tables) isPlaceholder(text string) bool {
	if len(text) >= 20 && longestRun(text) >= 12 && classOf(text)&digit != 0 && t.random(text) {
		// A long random key spells a short word by chance.
		return containsAny(text, "xxxxxx", "*****", "redacted")
	}
	if classOf(text)&digit != 0 && !strings.ContainsAny(text, "_- <") {
		return containsAny(text, "xxx", "***", "...", "…", "redacted") // "changeme123" is somebody's password
	}
	return containsAny(text, t.lists["placeholder"]...) || len(text) > 0 && classOf(text)&digit == 0 && strings.Count(text, text[:1]) == len(text)
}

// isReference reports whether text names a variable, a template's field, a file or a hash.
func isReference(text string) bool {
	if text == "" || isCiphertext(text) || containsAny(text, "${", "{{", "#{", "$(", "%(", "<%", "://", "{}", "%s", "%v", "%q") && len(text) > 1 && !isScrambled(text) {
		return true
	}
	first, last, rest := text[0], text[len(text)-1], text[1:]
	switch first {
	case '$':
		return only(rest, letter, "_:.->[]{}'") || only(rest, upper|digit, "_") || hasAnyPrefix(rest, "{", "(", "_", "2a$", "2b$", "2y$", "1$", "5$", "6$", "y$", "argon", "pbkdf", "apr1$")
	case '<', '[', '{', '(':
		return among(last, ">]})") || only(rest, letter, "_-")
	case '%':
		return last == '%' || len(text) <= 3
	case '/', '~', '.':
		return strings.Contains(text, "/") && only(rest, small|digit, "/._-")
	case '@', ':', '&', '*', '!', '-', '#', '?', '\\':
		return only(rest, letter, "_-.")
	}
	return strings.Contains(text, "{") && last == '}' && only(text, alnum, "{}_-.:") || hasAnyPrefix(text, "env:", "arn:", "pbkdf2", "sha256:", "os.environ", "process.env")
}

// isCode reports whether a bare value is a call, an index, a field or a type.
func isCode(text string) bool {
	name := 0
	for name < len(text) && (classes[text[name]]&alnum != 0 || among(text[name], "_.$")) {
		name++
	}
	if name == 0 || classes[text[0]]&digit != 0 || isScrambled(text) && (name < 6 || !only(text[:5], small, "_.")) {
		return name == 0 && hasAnyPrefix(text, "[]", "(", "&", "*", "[", "{", "<") && !isScrambled(text)
	}
	if name < len(text) {
		return hasAnyPrefix(text[name:], "(", "[", "{", "<", "->", "::", "?.", "!(", "!.", "|")
	}
	dot := strings.LastIndexByte(text, '.')
	return dot > 0 && dot+1 < len(text) && classes[text[dot+1]]&digit == 0 && count(text, digit) < 2
}

// isStandIn reports whether text is a word such as "password", "mySecret" or "test", which examples use in place of one.
func (t *tables) isStandIn(text string) bool {
	if t.in("not-password", strings.ReplaceAll(strings.TrimRight(text, "!?"), "-", "")) {
		return true
	}
	name := text
	if n := len(text); n > 1 && count(text, digit) == 1 && !strings.EqualFold(text[:n-1], "password") {
		name = strings.TrimRight(text, "0123456789")
	}
	return only(name, letter|wide, "_-.: ") && (containsAny(name, "pass", "pwd", "secret", "token") || strings.EqualFold(name, "pw") || t.in("password", name) || t.in("password-word", name))
}
