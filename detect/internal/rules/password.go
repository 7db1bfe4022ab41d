package rules

import (
	"slices"
	"strings"
)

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

// owned reports whether one of the three words before i says whose password it is.
func (s *scanner) owned(i int) bool {
	for range 3 {
		word := s.wordBefore(i)
		if s.in("owner", word) {
			return true
		}
		i = s.back(i, 2, 0, " _-.") - len(word)
	}
	return false
}

// opensClause reports whether "the password" at i opens a statement, unlike in "if the password is".
func (s *scanner) opensClause(i int) bool {
	if strings.EqualFold(s.wordBefore(i), "the") {
		i = max(0, i-len("the "))
	}
	left := s.back(i, 2, 0, " ")
	return left == 0 || s.oneOf(left-1, ".,!:;") || s.wordBefore(i) == "and" && s.nearUser(i)
}

// statedPassword reads a sentence such as "the password for the router is hunter2".
func (s *scanner) statedPassword(start, end int) {
	short := end-start <= 4 && s.is(start, letter)
	owned := s.owned(start)
	if short && !owned && !s.nearUser(start) && !s.follows(end, " is ") {
		return
	}
	s.passwordBefore(start)
	i, joined := s.unspacedVerb(end)
	switch {
	case s.follows(i, "'s "):
		i, joined = i+2, true
	case owned && (s.follows(i, ", ") || s.follows(i, " (")):
		i += 2
	case !joined && !s.oneOf(i, " \t") && s.is(start, letter):
		return
	}
	// Only the first word may be the value without a verb before it.
	for words := 0; words < 10; words++ {
		i = s.skipBlanks(i)
		if joined && s.at(i) == ':' {
			i = s.skip(i+1, 4, space, "")
		}
		v := s.value(i)
		if v.text == "" {
			if joined = s.at(i) == ':'; !joined {
				return
			}
			continue
		}
		if !v.quoted && strings.HasSuffix(v.text, "?") {
			v.end, v.text = v.end-1, v.text[:len(v.text)-1]
		}
		if last := s.skip(i, 64, small, " "); joined && owned && strings.Count(s.text[i:last], " ") >= 3 && s.oneOf(last, "\r\n.,") &&
			s.isPassphrase(s.text[i:last]) && !slices.ContainsFunc(strings.Fields(s.text[i:last]), func(w string) bool { return len(w) < 4 || isInflected(w) }) {
			s.add(kindPassword, i, last, "password-stated")
			return
		}
		verb := s.in("is", v.text) || joined && s.in("adverb", v.text)
		if !verb && (joined || words == 0) && s.isStated(v, joined, (owned && words <= 5 || words == 1 && s.opensClause(start)) && !short) {
			s.add(kindPassword, v.start, v.end, "password-stated")
			return
		}
		if words == 0 && !verb && !joined && !s.in("qualifies", v.text) {
			return // "password manager", "password policy"
		}
		if i = v.end; v.quoted {
			i++
		}
		if joined = verb || s.at(i) == ':'; s.at(i) == ':' {
			i++
		} else if s.at(i) != ' ' {
			return
		}
	}
}

// unspacedVerb passes over the "is" of a language without spaces.
func (s *scanner) unspacedVerb(i int) (next int, found bool) {
	if s.is(s.skipBlanks(i), wide) {
		for _, verb := range s.lists["is-unspaced"] {
			if at := s.skipBlanks(i); strings.HasPrefix(s.text[at:], verb) {
				return at + len(verb), true
			}
		}
	}
	return i, false
}

// isStated judges the word that a sentence gives as a password.
func (s *scanner) isStated(v value, joined, owned bool) bool {
	text := v.text
	if len(text) < 4 || len(text) > 128 || s.isPlaceholder(text) || isReference(text) || s.in("not-password", strings.ReplaceAll(strings.TrimRight(text, "!"), "-", "")) ||
		!v.quoted && isCode(text) || classOf(text)&(wide|digit) == wide && !v.quoted {
		return false
	}
	if classOf(text)&space != 0 {
		return joined && (owned && !s.isStandIn(text) || s.isPassphrase(text))
	}
	if at := strings.IndexByte(text, '@'); at > 0 && s.domain(v.start+at+1) == v.end {
		return false
	}
	word := only(strings.TrimRight(text, "!"), letter, "-_'/")
	if s.isStrong(text) && (!word || s.random(text)) && !s.isStandIn(text) {
		name := only(text, alnum, "_") && count(text, digit) == 1 && classOf(text)&upper == 0 && !s.oneOf(s.skipBlanks(v.end), "\r\n.,")
		return joined || !hasAnyPrefix(text, "(", "#", "RFC", "CVE") && classOf(text)&letter != 0 && !name || owned || containsAny(s.before(v.start, 20), "with ", "passcode") || s.nearUser(v.start) || s.is(s.back(v.start, 1, 0, " ")-1, wide)
	}
	if v.quoted {
		return joined && (owned || !s.isStandIn(text) && s.at(v.start-1) != '`')
	}
	last := s.oneOf(s.skipBlanks(v.end), "\r\n.,;)") || len(text) > 5 && s.at(v.end) == ' ' && s.in("new-clause", s.text[v.end+1:s.skip(v.end+1, 8, letter, "")]) || s.is(v.end, wide)
	if only(text, digit, "") {
		return joined && (last || owned)
	}
	return joined && last && (owned || s.is(v.start-1, wide)) && !isInflected(strings.TrimRight(text, "!")) && !strings.ContainsAny(text, "'/") && !strings.EqualFold(s.wordBefore(v.start), "to")
}

// passwordBefore reads "hunter2 is my password".
func (s *scanner) passwordBefore(start int) {
	for _, link := range []string{" is my ", " as my ", " is the ", " as the ", " is my new ", " is our "} {
		if end := start - len(link); strings.EqualFold(s.before(start, len(link)), link) {
			v := s.value(s.back(end, 64, alnum, "!@#$%^&*_-+.\"'`"))
			if v.end <= end && classOf(v.text)&digit != 0 && s.isStrong(v.text) && !s.isExample(v.text) && !isCode(v.text) {
				s.add(kindPassword, v.start, v.end, "password-stated")
			}
		}
	}
}

// passwordColumn records the cells below a table's "password" heading.
func (s *scanner) passwordColumn(start, end int) {
	separator := s.at(s.back(start, 2, 0, ` "`) - 1)
	if !among(separator, ",;\t|") || !s.oneOf(s.skip(end, 24, 0, ` "`), ",;\t|\r\n") {
		return
	}
	top := s.rowStart(start)
	if top < 0 || top < s.read.column {
		return
	}
	header := s.restOfLine(top, maxRow)
	if s.read.column = top + len(header); !only(header, alnum, ",;\t| _-\"") || s.is(top, space) {
		return
	}
	column, columns := cells(s.text[top:s.back(start, 1, 0, `"`)], separator)-1, cells(header, separator)
	for i := s.skip(top+len(header), 2, 0, "\r\n"); i < min(len(s.text), top+maxTable); {
		row := s.restOfLine(i, maxRow)
		if cells(row, separator) != columns {
			return
		}
		from, to := 0, len(row)
		for k, seen, quoted := 0, 0, false; k < to; k++ {
			if quoted = quoted != (row[k] == '"'); row[k] == separator && !quoted {
				if seen++; seen == column {
					from = k + 1
				} else if seen > column {
					to = k
				}
			}
		}
		first := s.skip(i+from, to-from, 0, " \"`")
		if cell := strings.TrimRight(s.text[first:i+to], " \"`"); s.isStrong(cell) && classOf(cell)&space == 0 && !s.isExample(cell) && !isCode(cell) && len(cell) < 32 {
			s.add(kindPassword, first, first+len(cell), "password-column")
		}
		i = s.skip(i+len(row), 2, 0, "\r\n")
		s.read.column = i
	}
}

// pin checks for "my PIN is 4821". Six digits after "PIN code" are an Indian postcode.
func (s *scanner) pin(start, end int, v value) {
	if v.text == "" {
		for _, link := range []string{" is ", " code is ", " number is ", " was ", "码是"} {
			if s.follows(end, link) {
				v = s.value(end + len(link))
			}
		}
	}
	if !only(v.text, digit, "") || len(v.text) < 4 || len(v.text) > 8 {
		return
	}
	if len(v.text) != 6 && s.owned(start) || containsAny(s.before(start, 24), "card", "atm", "bank") {
		s.add(kindPassword, v.start, v.end, "pin")
	} else {
		s.add(kindSecret, v.start, v.end, "pin")
	}
}

// identifiedBy checks SQL's IDENTIFIED BY 'password'.
func (s *scanner) identifiedBy(_, end int) {
	if s.follows(end, " with ") {
		end = s.skip(end+len(" with "), 32, alnum, "_")
	}
	if !s.follows(end, " by ") || !containsAny(s.before(end, 120), "user ", "grant ") {
		return
	}
	if v := s.value(end + len(" by ")); v.quoted && len(v.text) >= 4 && !s.isExample(v.text) {
		s.add(kindPassword, v.start, v.end, "password-assignment")
	}
}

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
	if v := s.value(gap); classOf(v.text)&space == 0 && classOf(v.text)&letter != 0 && !strings.Contains(v.text, "/") && s.isStrong(v.text) && !s.isExample(v.text) && (v.quoted || !isCode(v.text) && !s.oneOf(i, quotes)) {
		s.add(kindPassword, v.start, v.end, "password-stated")
	}
}

// passwordFlags holds the flags that carry a password, for commands that have no long one.
var passwordFlags = map[string][]string{
	"curl ": {" -u ", " --user "}, "sshpass ": {" -p ", " -p"}, "redis-cli ": {" -a "}, "docker login ": {" -p "}, "mongosh ": {" -p "}, "sqlcmd ": {" -P "},
	"ConvertTo-SecureString ": {" -String ", " "}, "getConnection(": {`"root", `, `"admin", `, `"postgres", `, `"sa", `},
	"mysql ": {" -p"}, "mysqldump ": {" -p"}, "mysqladmin ": {" -p"}, "mariadb ": {" -p"},
}

// commandLine checks the arguments of the command text[start:end].
func (s *scanner) commandLine(start, end int) {
	line := s.after(end-1, 400)
	for n := 0; n < len(line); n++ {
		if line[n] == '\n' && !strings.HasSuffix(strings.TrimSuffix(line[:n], "\r"), `\`) || strings.HasPrefix(line[n:], s.text[start:end]) {
			line = line[:n]
		}
	}
	for _, flag := range passwordFlags[s.text[start:end]] {
		n := strings.Index(line, flag)
		if n < 0 {
			continue
		}
		v, kind := s.value(end-1+n+len(flag)), kindPassword
		if s.text[start:end] == "curl " {
			user, password, _ := strings.Cut(v.text, ":")
			v.start, v.text, kind = v.start+len(user)+1, password, kindSecret
		}
		if len(v.text) >= 4 && !s.isExample(v.text) && (v.quoted || s.at(end-1) == ' ') {
			s.add(kind, v.start, v.end, "command-password")
		}
		return
	}
}
