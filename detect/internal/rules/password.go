package rules

import "strings"

// A password sends a whole conversation to the local model. So a value that may just as well be
// a variable or an example is recorded as a secret: it is still hidden, at a lower price.

// password checks what follows a word for "password", text[start:end].
func (s *scanner) password(start, end int) {
	if start < s.read.value {
		return
	}
	word := s.text[start:end]
	v, how := s.assigned(start, end)
	switch {
	case strings.EqualFold(word, "pin"):
		s.pin(start, end, v)
	case strings.EqualFold(word, "passe") && !strings.EqualFold(s.wordBefore(start), "de"):
	case how != unbound:
		if kind := s.assignedPassword(start, end, v, how); kind != "" {
			s.add(kind, v.start, v.end, "password-assignment")
		} else if !v.quoted && how == loose && s.owned(start) {
			s.statedPassword(start, end)
		}
	case !s.is(start-1, alnum) && !s.oneOf(start-1, "_.$/") || classes[word[0]]&wide != 0 || strings.EqualFold(word, "passwort"):
		s.statedPassword(start, end)
		s.passwordColumn(start, end)
	}
}

// passwordWithTail checks a name that goes on in the same word, as "password2" and "passwordProd" do.
func (s *scanner) passwordWithTail(start, end int) {
	if s.is(end, digit) || s.is(end, upper) && s.is(end-1, small) {
		s.password(start, end)
	}
}

// assignedPassword returns the kind of the value that a password's name is given, if it has one.
func (s *scanner) assignedPassword(start, end int, v value, how binding) string {
	name := s.text[s.back(start, 64, alnum, "_-."):end]
	constant := classOf(name)&letter == upper
	if len(v.text) > 9 && only(v.text, small, "") && (v.quoted || constant) && s.isStandIn(v.text) && !s.isPlaceholder(v.text) && !s.in("password", v.text) && !s.in("not-password", v.text) {
		return kindSecret // "supersecret"
	}
	if len(v.text) < 4 || len(v.text) > 200 || s.isExample(v.text) || !v.quoted && (isCode(v.text) || s.after(end, 3) == " :=") ||
		containsAny(name, "hash", "crypted") || strings.EqualFold(s.wordBefore(start), "boarding") || containsAny(v.text, "required", "min:") {
		return ""
	}
	// On their own, "pass" and "pwd" also mean a test's result, a compiler's pass and a directory.
	vague := len(name) <= 4 && classOf(name)&wide == 0 || containsAny(name, "first", "second", "render", "oldpwd") && end-start <= 4
	has := classOf(v.text)
	switch {
	case has&space != 0:
		if v.quoted && !vague && s.isPassphrase(v.text) {
			return kindPassword
		}
		return ""
	case has&wide != 0 && has&digit == 0, vague && (!s.isStrong(v.text) || !v.quoted && (name == "PASS" && how == loose || only(v.text, digit, ""))) && !s.nearUser(start):
		return ""
	case !v.quoted && (s.after(end, 3) == " = " && count(v.text, digit) == 1 || s.at(v.end) == ',' && s.oneOf(v.end+1, "\r\n")) && only(v.text, alnum, "_") && containsAny(v.text, "pass", "pw"):
		return "" // another variable
	case s.isStrong(v.text):
		if !v.quoted && how == loose && only(v.text, alnum, "_") && count(v.text, digit) == 1 && s.oneOf(v.end, ",;)") && !s.nearUser(start) {
			return kindSecret
		}
		return kindPassword
	case only(v.text, upper|digit, "_") && strings.Contains(v.text, "_") || has&letter == 0 && len(v.text) < 6 && !only(v.text, digit, ""):
		return ""
	case v.quoted && (strings.ContainsAny(v.text, "_./") || strings.Contains(s.text[end:v.start], "==")):
		return kindSecret // or a message's key, or a command
	case v.quoted:
		return kindPassword
	}
	// A bare word is a password in a file of settings, and a variable in code.
	if how == tight && (constant || name != "" && name[0] == '-' || s.oneOf(v.end, "<;&") || s.at(end-len(name)-1) == '\n') && !s.oneOf(v.end, ",)") {
		return kindPassword
	}
	if how == tight || !s.oneOf(s.skipBlanks(v.end), "\r\n") || isInflected(v.text) || strings.Contains(v.text, "_") {
		return ""
	}
	if s.is(v.start, upper) && s.is(start, small) && s.oneOf(end-len(name)-1, " \t") && s.is(end-len(name)-2, space) {
		return "" // a field's type
	}
	if s.at(s.skipBlanks(end)) == ':' && (constant || s.owned(start) || s.nearUser(start) && classOf(v.text[1:])&upper == 0) {
		return kindPassword
	}
	if s.at(end) == ':' && s.at(end+1) != '=' {
		return kindSecret
	}
	return ""
}

func (s *scanner) isExample(text string) bool {
	return s.isPlaceholder(text) || isReference(text) || s.isStandIn(text)
}

// isStrong reports whether text has what words and names lack: digits, symbols, or no pattern.
func (s *scanner) isStrong(text string) bool {
	has := classOf(text)
	switch {
	case len(text) < 6 || has&alnum == 0:
		return false
	case has&digit != 0:
		// Not "12-character", "SHA-256", "v1.2.3" or a date.
		_, unit, _ := strings.Cut(text, "-")
		measure := classes[text[0]]&digit != 0 && (unit != "" && only(unit, small, "-") || containsAny(text, "char", "bit", "byte")) || containsAny(text, "chars", "digits")
		return !measure && (has&letter != 0 || only(text, digit, "!@#$*")) && !only(text[1:], digit, ".") || only(text, digit, "") || has&letter != 0 && only(text[1:], digit, "")
	}
	return strings.ContainsAny(strings.TrimRight(text, "?"), "!@#$%^&*+") && !strings.HasSuffix(text, "*") || len(text) >= 10 && has&letter == letter && only(text, letter, "") && s.random(text)
}

// isPassphrase tells "correct horse battery staple" from a label or a message.
func (s *scanner) isPassphrase(text string) bool {
	words, common := 0, 0
	for word := range strings.FieldsSeq(text) {
		if words++; s.isStandIn(word) {
			common++
		}
	}
	return words >= 3 && words <= 12 && 4*common <= words && only(text, small|digit, " !") && !containsAny(text, "pass", "contrase", "senha") ||
		words <= 4 && common == 0 && classOf(text)&(alnum|wide) == alnum && only(text, alnum, " !@#$") && count(text, digit) >= 2
}

// isInflected reports whether word ends as English adjectives and participles do.
func isInflected(word string) bool {
	for _, ending := range []string{"ed", "ing", "ly", "ble", "ive", "ous", "ful", "less", "tion", "ent", "ant", "al", "ic"} {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}

func (s *scanner) nearUser(i int) bool {
	return containsAny(s.before(i, 64), "user", "login", "account", "ssid", "email", "账号", "用户")
}
