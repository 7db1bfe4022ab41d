package rules

import "strings"

// A binding is how a name is tied to its value.
type binding uint8

const (
	unbound binding = iota
	tight           // NAME=value, <name>value, --name value: what follows is a literal
	loose           // name = value, name: value: what follows may be code or a sentence
	literal         // name("value"), name == "value": only a quoted value counts
)

// assigned returns the value that the name, whose keyword is text[start:end], is given.
func (s *scanner) assigned(start, end int) (value, binding) {
	known := true
	for s.oneOf(end, "_-") && s.is(end+1, alnum) || s.is(end, upper|digit) {
		first := s.skip(end, 1, 0, "_-")
		end = s.skip(first, 24, alnum, "")
		tail := s.text[first:end]
		if known = known && (only(tail, digit, "") || s.in("name-tail", tail)); end-start > 64 || s.in("other-tail", strings.TrimSuffix(tail, "s")) {
			return value{}, unbound
		}
	}
	first, how := s.operator(s.back(start, 64, alnum, "_-."), end)
	if how == unbound {
		return value{}, unbound
	}
	v := s.value(first)
	if line := s.restOfLine(first, 20); len(v.text) == 4 && len(line) == 19 && only(line, small, " ") && line[9] == ' ' && line[14] == ' ' {
		v = value{first, first + len(line), line, true} // an app password, as Google prints them
	}
	// After a tail that is not known, the value itself must look like a credential.
	if how == literal && !v.quoted || v.text == "" || !known && (!isScrambled(v.text) && !isMixed(v.text) || !v.quoted && how != tight && classOf(s.text[start:end])&small != 0) {
		return value{}, unbound
	}
	return v, how
}

// operator reads what follows the name text[name:end], and returns where the value starts.
func (s *scanner) operator(name, end int) (int, binding) {
	closed := s.skip(end, 3, 0, "\"'`]*")
	i := s.skipBlanks(closed)
	inQuotes := s.oneOf(end, quotes)
	constant := classOf(s.text[name:end])&small == 0
	if first := s.valueField(i, inQuotes); first > 0 {
		return first, tight
	}
	switch c := s.at(i); {
	case hasAnyPrefix(s.after(i, 3), "|| ", "?? ") && s.is(end-1, upper):
		return i + 3, literal
	case hasAnyPrefix(s.after(i, 2), "==", "!="):
		return s.skipBlanks(s.skip(i+2, 1, 0, "=")), literal
	case hasAnyPrefix(s.after(i, 2), ":=", "=>", "?=", "<-"):
		return s.skipBlanks(i + 2), loose
	case s.after(i, 2) == ":-" && s.at(name-1) == '{': // a shell variable's default
		return i + 2, tight
	case c == '=' && i == closed:
		if s.at(i+1) == ' ' {
			return s.skipBlanks(i + 1), literal
		}
		return i + 1, tight
	case c == '=':
		return s.skipBlanks(i + 1), loose
	case c == ':' && s.at(i+1) != ':':
		first := s.skipBlanks(s.skip(i+1, 2, 0, "*"))
		if s.oneOf(i+1, quotes) && !inQuotes && !s.is(i+2, alnum) || s.oneOf(first, quotes) && !inQuotes && s.insideString(name, s.at(first)) {
			return 0, unbound // the end of a prompt, as in input("Password: ")
		}
		if op := s.skipBlanks(s.skip(first, 24, alnum, "&[]?_")); op > first && s.after(op, 2) == "= " && s.at(op-1) == ' ' {
			return op + 2, literal // after a type
		}
		if next := s.skip(first+1, 1, 0, "-"); s.oneOf(first, "|>") && s.oneOf(next, "\r\n") { // a YAML block
			return s.skip(next, 64, space, ""), loose
		}
		if s.oneOf(first, "\r\n") && s.is(name, upper) && !constant { // a form's label above its field
			if next := s.skip(first, 4, 0, "\r\n"); !strings.ContainsAny(s.restOfLine(next, 80), " :\t") {
				return next, loose
			}
		}
		if inQuotes && s.at(first) == '[' && s.at(first+1) == '"' && s.at(s.value(first+1).end+1) == ']' { // a parsed form or header
			return first + 1, literal
		}
		return first, loose
	case c == '>' && i == end && s.oneOf(name-1, "<:") || c == '>' && inQuotes && s.at(name-2) == '=':
		if content, rest, _ := strings.Cut(s.after(i+1, 256), "<"); strings.HasPrefix(rest, "/") && classOf(content)&space == 0 {
			return i + 1, tight
		}
	case c == '(' && i == end && (s.follows(name, "set") || containsAny(s.text[name:end], ".set", ".with") || s.at(name) == '.'):
		return i + 1, literal
	case c == ',' && inQuotes && s.at(name-2) == '(' && (constant || containsAny(s.before(name, 16), "put(", "set", "add")):
		return s.skipBlanks(i + 1), literal
	case i == end || closed > end || s.in("article", s.wordBefore(name)):
		return 0, unbound
	case hasAnyPrefix(s.text[name:], "--", "requirepass", "masterauth") || hasAnyPrefix(s.before(name, 4), "ENV ", "set ") && strings.Contains(s.text[name:end], "_"):
		return i, tight
	case s.after(i, 9) == "string = ":
		return i + 9, literal
	case constant && s.oneOf(i, quotes): // SQL, #define
		return i, literal
	}
	return 0, unbound
}

// valueField returns where the value starts if a field called "value" follows the name that ends at i, or 0.
// Kubernetes, ECS, Terraform's outputs and <add key="…" value="…"> all give a setting in this way.
func (s *scanner) valueField(i int, inQuotes bool) int {
	next := s.skip(i, 40, space, ",")
	if inQuotes && s.at(i) == ':' && s.at(s.skipBlanks(i+1)) == '{' {
		next = s.skip(s.skipBlanks(i+1)+1, 40, space, "")
	}
	if !inQuotes && next == i {
		return 0
	}
	if inQuotes {
		next = s.skip(next, 1, 0, `"'`)
		if s.follows(next, "parametervalue") { // CloudFormation
			next += len("parameter")
		}
	}
	if op := s.skip(next+len("value"), 1, 0, `"'`); s.follows(next, "value") && s.oneOf(op, ":=") {
		return s.skipBlanks(op + 1)
	}
	return 0
}

// insideString reports whether the line has an open quote at i.
func (s *scanner) insideString(i int, quote byte) bool {
	line := s.before(i, 120)
	line = line[strings.LastIndexByte(line, '\n')+1:]
	open := false
	for k := range len(line) {
		open = open != (line[k] == quote && (open || k == 0 || classes[line[k-1]]&letter == 0 || line[k-1] == 'f'))
	}
	return open
}
