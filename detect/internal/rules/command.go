package rules

import "strings"

// passwordFlags holds the flags that carry a password, for commands that have no long one.
var passwordFlags = map[string][]string{
	"curl ": {" -u ", " --user "}, "sshpass ": {" -p ", " -p"}, "redis-cli ": {" -a ", " AUTH ", " auth "}, "docker login ": {" -p "}, "mongosh ": {" -p "}, "sqlcmd ": {" -P ", " -P"},
	"ConvertTo-SecureString ": {" -String ", " "}, "getConnection(": {`"root", `, `"admin", `, `"postgres", `, `"sa", `},
	"mongo ": {" -p "}, "mongodump ": {" -p "}, "mongorestore ": {" -p "}, "mongoexport ": {" -p "}, "mongoimport ": {" -p "}, "cqlsh ": {" -p "}, "cypher-shell ": {" -p "},
	"bcp ": {" -P ", " -P"}, "osql ": {" -P ", " -P"}, "isql ": {" -P ", " -P"}, "tsql ": {" -P "}, "valkey-cli ": {" -a "}, "beeline ": {" -p "}, "influx ": {" -password "},
	"db2 ": {" using ", " USING "}, "ldapsearch ": {" -w "}, "mariadb-dump ": {" -p"}, "mysqlsh ": {" -p"}, "vsql ": {" -w "},
	"mysql ": {" -p"}, "mysqldump ": {" -p"}, "mysqladmin ": {" -p"}, "mariadb ": {" -p"},
	"smbclient ": {" -U ", " --user=", " -U"}, "rpcclient ": {" -U ", " --user=", " -U"},
}

// loginSeparators holds what stands between the user and the password, for commands that take both in one argument.
var loginSeparators = map[string]string{"curl ": ":", "smbclient ": "%", "rpcclient ": "%"}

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
		if separator := loginSeparators[s.text[start:end]]; separator != "" {
			user, password, _ := strings.Cut(v.text, separator)
			v.start, v.text, kind = v.start+len(user)+1, password, kindSecret
		}
		if len(v.text) >= 4 && !s.isExample(v.text) && (v.quoted || s.at(end-1) == ' ') {
			s.add(kind, v.start, v.end, "command-password")
		}
		return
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
