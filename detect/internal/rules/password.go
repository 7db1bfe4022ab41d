package rules

import "strings"

// A password sends a whole conversation to the local model. So a value that may just as well be
// a variable or an example is recorded as a secret: it is still hidden, at a lower price.

// password checks what follows a word for "password", text[start:end].
func (s *scanner) password(start, end int) {
	if start < s.read.value || s.bracedPassword(start, end) {
		return
	}
	v, how := s.assigned(start, end)
	switch {
	case how != unbound:
		if kind := s.assignedPassword(start, end, v, how); kind != "" {
			s.add(kind, v.start, v.end, "password-assignment")
		} else if !v.quoted && how == loose && s.owned(start) {
			s.statedPassword(start, end)
		}
	case !s.is(start-1, alnum) && !s.oneOf(start-1, "_.$/"):
		s.statedPassword(start, end)
	}
	if how == unbound && end-start > len("pass") {
		s.passwordField(start, end)
	} else if how == unbound && !s.is(start-1, alnum) {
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
	if (v.quoted || isConstant(name)) && s.isLazyPassword(v.text) {
		return kindSecret
	}
	if len(v.text) < 4 || len(v.text) > 200 || s.isExample(v.text) || !v.quoted && (isCode(v.text) || s.after(end, 3) == " :=") {
		return ""
	}
	if hasAnyPrefix(v.text, `\x1b[`, `\033[`, `\e[`, "\x1b[") {
		return "" // a test script's green PASS
	}
	if containsAny(name, "hash", "crypted", "errcode", "error_") || strings.EqualFold(s.wordBefore(start), "boarding") || containsAny(v.text, "required", "min:") {
		return "" // not the password itself, but its hash, an error or a rule
	}
	// On their own, "pass" and "pwd" also mean a test's result, a compiler's pass and a directory.
	vague := len(name) <= 4 && classOf(name)&wide == 0 || containsAny(name, "first", "second", "render", "oldpwd") && end-start <= 4
	result := !v.quoted && (name == "PASS" && how == loose || only(v.text, digit, ""))
	has := classOf(v.text)
	switch {
	case has&space != 0:
		if v.quoted && !vague && s.isPassphrase(v.text) {
			return kindPassword
		}
		return ""
	case has&wide != 0 && has&digit == 0: // a translation of the word
		return ""
	case vague && (result || !s.isStrong(v.text)) && !s.nearUser(start), s.isPasswordVariable(end, v):
		return ""
	case s.isStrong(v.text):
		if argument := how == loose && isNumberedName(v) && s.oneOf(v.end, ",;)"); argument && !s.nearUser(start) {
			return kindSecret
		}
		return kindPassword
	case only(v.text, upper|digit, "_") && strings.Contains(v.text, "_"): // a constant
		return ""
	case has&letter == 0 && len(v.text) < 6 && !only(v.text, digit, ""):
		return ""
	case v.quoted && (strings.ContainsAny(v.text, "_./") || strings.Contains(s.text[end:v.start], "==")):
		return kindSecret // or a message's key, or a command
	case v.quoted:
		return kindPassword
	}
	return s.bareWordPassword(name, start, end, v, how)
}

// bareWordPassword judges a plain word without quotes: a password in a file of settings, and a variable in code.
func (s *scanner) bareWordPassword(name string, start, end int, v value, how binding) string {
	left := end - len(name) - 1
	if how == tight {
		setting := isConstant(name) || strings.HasPrefix(name, "-") || s.oneOf(v.end, "<;&") || s.at(left) == '\n'
		libpq := s.at(left) == ' ' && s.at(left-1) != ',' && (containsAny(s.lineBefore(left, 80), "host=", "dbname=") || containsAny(s.restOfLine(v.end, 80), " host=", " dbname="))
		if (setting || libpq) && !s.oneOf(v.end, ",)") {
			return kindPassword
		}
		return ""
	}
	switch indented := s.oneOf(left, " \t") && s.is(left-1, space); {
	case !s.oneOf(s.skipBlanks(v.end), "\r\n") || isInflected(v.text) || strings.Contains(v.text, "_"):
		return "" // a sentence or a variable
	case indented && s.is(v.start, upper) && s.is(start, small):
		return "" // a field's type
	case s.at(s.skipBlanks(end)) == ':' && (isConstant(name) || s.owned(start) || s.nearUser(start) && classOf(v.text[1:])&upper == 0):
		return kindPassword
	case s.at(end) == ':' && s.at(end+1) != '=':
		return kindSecret
	}
	return ""
}

// isLazyPassword reports whether text is a word such as "supersecret", which examples and people alike use.
func (t *tables) isLazyPassword(text string) bool {
	return len(text) > 9 && only(text, small, "") && t.isStandIn(text) && !t.isPlaceholder(text) && !t.in("password", text) && !t.in("not-password", text)
}

// isPasswordVariable reports whether the name that ends at end is given another variable, as in "password = pw1".
func (s *scanner) isPasswordVariable(end int, v value) bool {
	if v.quoted || !only(v.text, alnum, "_") || !containsAny(v.text, "pass", "pw") {
		return false
	}
	return s.after(end, 3) == " = " && isNumberedName(v) || s.at(v.end) == ',' && s.oneOf(v.end+1, "\r\n")
}

// isNumberedName reports whether v could be a variable such as "arg2".
func isNumberedName(v value) bool {
	return !v.quoted && only(v.text, alnum, "_") && count(v.text, digit) == 1
}

func isConstant(name string) bool { return classOf(name)&letter == upper }

func (s *scanner) nearUser(i int) bool {
	return containsAny(s.before(i, 64), "user", "login", "account", "ssid", "email", "账号", "用户", "benutzer", "usuario", "utente", "логин", "логін", "Логин", "아이디", "ユーザー")
}
