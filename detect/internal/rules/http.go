package rules

import "strings"

// authScheme checks what follows "Bearer", "Basic" or "Token".
func (s *scanner) authScheme(start, end int) {
	if s.at(end) != ' ' || s.is(start-1, alnum) {
		return
	}
	first := s.skipBlanks(end)
	last := s.back(s.skip(first, 8<<10, alnum, "_-.~+/=|"), 3, 0, ".")
	if last-first < 8 {
		return
	}
	value, header := s.text[first:last], containsFold(s.before(start, 24), "authorization")
	switch {
	case s.isPlaceholder(value):
	case s.follows(start, "basic"):
		if header || opensText(value) {
			if text, ok := decodeText(value); ok && strings.Contains(text, ":") || header && s.random(value) {
				s.add(kindSecret, first, last, "basic-auth")
			}
		}
	case (header || s.follows(start, "bearer")) && s.isSecret(value, false):
		s.add(kindSecret, first, last, "bearer-token")
	}
}

// webhooks are the addresses whose path is the credential.
var webhooks = []string{"hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "hooks.zapier.com/hooks/", "open.feishu.cn/open-apis/bot/v2/hook/"}

// url checks the address whose "://" ends at start.
func (s *scanner) url(start int) {
	end := start
	for end < len(s.text) && end-start < 512 && !s.is(end, space) && !s.oneOf(end, "\"`<>") && (s.text[end] != ':' || s.after(end, 3) != "://") {
		end++
	}
	rest := s.text[start:end]
	if host, _, _ := strings.Cut(rest, "/"); hasAnyPrefix(rest, webhooks...) || strings.HasSuffix(host, ".webhook.office.com") {
		stop := s.skip(start+len(host), 400, alnum, "/_-@")
		if path := s.text[start+len(host) : stop]; len(path) > 36 && s.random(path[len(path)-20:]) {
			s.claim(kindSecret, s.back(start-3, 5, letter, ""), stop, "webhook")
		}
		return
	}
	at := strings.IndexByte(rest, '@')
	if at < 0 {
		return
	}
	// A password may hold "@" and "/" itself. The last "@" counts, up to the end of what is clearly a host.
	for i := at + 1; i < len(rest) && !among(rest[i], "?',") && (rest[i] != '/' || !containsAny(rest[at:i], ".", ":", "host")); i++ {
		if rest[i] == '@' {
			at = i
		}
	}
	user, password, both := strings.Cut(rest[:at], ":")
	// The "@" may belong to something after the address: https://host:8080,ann@example.com
	port := strings.IndexAny(password, "/?,;|')")
	if !only(user, alnum, "._-+%~@${}[]*") || port > 0 && only(password[:port], digit, "") || classOf(password)&wide != 0 && classOf(password)&digit == 0 {
		return
	}
	if n := strings.IndexByte(user, '@'); n > 0 {
		s.email(start + n)
	}
	switch {
	case both && password != "" && password != "x-oauth-basic":
		if !s.isPlaceholder(password) && !isReference(password) && !s.isStandIn(password) {
			s.add(kindSecret, start+len(user)+1, start+at, "url-password")
		}
	case len(user) >= 16 && s.random(user) && !s.isPlaceholder(user):
		s.add(kindSecret, start, start+len(user), "url-token")
	}
	s.claimed = start + at + 1 // what stands here is no email address
}

// cookies records the random values in a Cookie header.
func (s *scanner) cookies(i int) {
	if i < s.read.cookies {
		return
	}
	line := s.restOfLine(i, maxValue)
	s.read.cookies = i + len(line)
	for pair := range strings.SplitSeq(line, ";") {
		if n := strings.IndexByte(pair, '='); n >= 0 {
			start := i + n + 1
			if end := s.skip(start, len(pair)-n-1, alnum, "_-.+/=:%|~"); end-start >= 16 && longestRun(s.text[start:end]) >= 12 && s.isSecret(s.text[start:end], false) {
				s.add(kindSecret, start, end, "cookie")
			}
		}
		i += len(pair) + 1
	}
}
