package rules

import "strings"

// bracedPassword reads ODBC's Pwd={…}, whose name ends at end. Inside the braces, "}}" stands for "}".
func (s *scanner) bracedPassword(start, end int) bool {
	if s.after(end, 2) != "={" || s.at(s.back(start, 1, 0, " ")-1) != ';' && !containsAny(s.restOfLine(end, 120), ";uid=", ";server=", ";database=") {
		return false
	}
	first := end + 2
	line := s.restOfLine(first, 128)
	size := strings.IndexByte(strings.ReplaceAll(line, "}}", "__"), '}')
	// An f-string or a template has a variable or an expression there.
	if size < 4 || line[0] == '{' || !s.isStrong(line[:size]) || isCode(line[:size]) || s.isExample(line[:size]) || only(line[:size], small|digit, "_") && count(line[:size], digit) < 2 {
		return false
	}
	s.claim(kindPassword, first, first+size, "password-assignment")
	return true
}

// oracleLogin checks for user/password@database after "jdbc:oracle:" or a command such as sqlplus, which ends at end.
func (s *scanner) oracleLogin(start, end int) {
	i, kind := end, kindPassword
	if s.at(end-1) == ':' { // as in any other URL, the password is a secret
		i, kind = s.skip(end, 8, alnum, "")+1, kindSecret
	}
	for range 4 {
		user := s.skip(i, 1, 0, quotes)
		slash := s.skip(user, 40, alnum, "_$#=")
		if slash > user && s.at(slash) == '/' {
			v := s.value(slash + 1)
			at := strings.LastIndexByte(v.text, '@')
			if !v.quoted && at >= 0 {
				v.end, v.text = v.start+at, v.text[:at]
			}
			// "connect" is an everyday word too.
			sure := !s.follows(start, "conn") || at >= 0 && s.isStrong(v.text)
			if sure && len(v.text) >= 4 && !s.isExample(v.text) && !strings.Contains(v.text, "/") && (at >= 0 || v.quoted || s.isStrong(v.text)) {
				if !s.isStrong(v.text) {
					kind = kindSecret // scott/tiger
				}
				s.claim(kind, v.start, v.end, "database-login")
				s.claimed = v.end + 1 // what follows the "@" is no mail server
			}
			return
		}
		if s.at(i) != '-' && !s.follows(i, "target ") {
			return
		}
		i = s.skipBlanks(s.skip(i, 24, alnum, "-"))
	}
}

// loginPair records the password in "user:password", the value of a name such as basicAuth.
func (s *scanner) loginPair(start, end int) {
	v, how := s.assigned(start, end)
	if how == unbound && s.at(end) == '(' {
		v = s.value(end + 1)
	} else if how == unbound && s.after(end, 2) == ", " && s.is(start, upper) { // curl_setopt(c, CURLOPT_USERPWD, "…")
		v = s.value(end + 2)
	}
	user, password, _ := strings.Cut(v.text, ":")
	if user == "" || !only(user, alnum, "._@-\\") || len(password) < 4 || classOf(password)&(space|wide) != 0 || s.isExample(password) || isReference(v.text) {
		return
	}
	// Scopes, hosts and images are written with a colon too: "read:users", "sso:8443", "auth:v1.2".
	basic := containsAny(s.text[s.back(start, 16, alnum, "_-."):end], "basic", "userp")
	if (basic || s.isStrong(password) && classOf(password)&letter != 0 && !strings.ContainsAny(password, "/:")) && !isCode(password) && !only(password, digit, "v.") {
		s.add(kindSecret, v.end-len(password), v.end, "login-pair")
	}
}
