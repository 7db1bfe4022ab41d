package rules

import "strings"

// A value is what a name is given: text[start:end], without its quotes.
type value struct {
	start, end int
	text       string
	quoted     bool
}

const maxValue = 4 << 10

// value reads the quoted string or the bare word at i. It is empty if there is neither.
func (s *scanner) value(i int) value {
	if s.oneOf(i, "bru@") && s.oneOf(i+1, `"'`) { // a string literal's prefix
		i++
	}
	if i >= len(s.text) {
		return value{}
	}
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"**", "**"}, {"「", "」"}, {"«", "»"}} {
		if strings.HasPrefix(s.text[i:], pair[0]) {
			return s.quotedValue(i+len(pair[0]), pair[1])
		}
	}
	end := i
	for end < len(s.text) && end-i < maxValue && !s.endsValue(end) {
		end++
	}
	if end-i > 256 {
		s.read.value = end
	}
	for end > i && (s.oneOf(end-1, ",;.:\\") || s.oneOf(end-1, ")]}") && !strings.ContainsAny(s.text[i:end], "([{")) || end > i && s.text[end-1] >= 0xC0 {
		end--
	}
	return value{i, end, s.text[i:end], false}
}

func (s *scanner) quotedValue(start int, quote string) value {
	line := s.restOfLine(start, maxValue)
	for from := 0; ; {
		n := strings.Index(line[from:], quote)
		if n < 0 {
			if len(line) > 256 {
				s.read.value = start + len(line)/2
			}
			return value{}
		}
		// A quote with a letter after it was an escaped one.
		if n += from; n == 0 || n > 64 || !s.is(start+n+len(quote), alnum) {
			return value{start, start + n, line[:n], true}
		}
		from = n + 1
	}
}

// endsValue reports whether a bare value stops at i. Passwords hold all kinds of punctuation,
// so that counts only where the next field or a closing tag starts.
func (s *scanner) endsValue(i int) bool {
	switch c := s.text[i]; c {
	case ' ', '\t', '\r', '\n':
		return true
	case '"', '\'', '`':
		return !s.is(i+1, alnum)
	case '<':
		return s.at(i+1) == '/' || s.follows(i, "<br")
	case '&', ';', ',':
		next := s.skip(i+1, 32, alnum, "_-")
		return next > i+2 && (s.at(next) == '=' || c == ',' && s.at(next) == ':' || c == ';' && s.at(next) == ' ' && s.is(i+1, upper) && strings.Contains(s.after(next, 12), "="))
	default:
		return c >= 0xE0 // a script without spaces takes up the sentence again
	}
}

// IsValue reports whether text could be one credential, and is no placeholder or variable.
func IsValue(text string) bool {
	return !isReference(text) && !load().isPlaceholder(text) && !strings.Contains(text, "\n") && !among(text[0], quotes+" ")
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
	if text == "" || containsAny(text, "${", "{{", "#{", "$(", "%(", "<%", "://", "{}", "%s", "%v", "%q") && len(text) > 1 && !isScrambled(text) {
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
	return strings.Contains(text, "{") && last == '}' && only(text, alnum, "{}_-.:") || hasAnyPrefix(text, "ENC[", "ENC(", "env:", "vault:", "arn:", "pbkdf2", "sha256:", "os.environ", "process.env")
}

// isScrambled reports whether text mixes digits, both cases and symbols as a password generator does.
func isScrambled(text string) bool {
	changes := 0
	for i := 1; i < len(text); i++ {
		if classes[text[i]]&alnum != classes[text[i-1]]&alnum {
			changes++
		}
	}
	// Code has brackets and dots, but these signs hardly ever stand inside one of its words.
	has, odd := classOf(text), len(text) > 2 && strings.ContainsAny(text[1:len(text)-1], "!@#^&*+=")
	return has&space == 0 && len(text) >= 8 && (has&alnum == alnum || odd && has&upper != 0 && has&(small|digit) != 0) && 100*changes >= 50*len(text) ||
		has&(space|small) == 0 && has&upper != 0 && count(text, digit) > 2 && changes > 6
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
	return only(name, letter|wide, "_-.: ") && (containsAny(name, "pass", "pwd", "secret", "token") || strings.EqualFold(name, "pw") || t.in("password", name) || t.in("password-spelled", name))
}
