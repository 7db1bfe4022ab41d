package rules

import "strings"

// A keyFormat is a row of keys.txt.
type keyFormat struct {
	rule     string
	shortest int
	extra    string
}

const maxKey = 64 << 10

// key checks what follows a known prefix, text[start:body].
func (s *scanner) key(f keyFormat, start, body int) {
	// Inside base64, every short prefix turns up sooner or later.
	if start < s.read.key || s.oneOf(start-1, "+/") && start < s.read.token && s.read.token-start > 200 {
		return
	}
	end := s.back(s.skip(body, maxKey, alnum, f.extra), 3, 0, ".")
	if end-body > 256 {
		s.read.key = end
	}
	text := s.text[body:max(body, end)]
	// A key may read like words by chance, so some mixes of characters count as random too.
	mixed := classOf(text)&alnum == alnum && longestRun(text) >= 20 || f.rule == "aws-key" && classOf(text)&digit != 0
	if len(text) < f.shortest || !mixed && !s.random(text) || s.isPlaceholder(text) {
		return
	}
	// Names that open like a key, as in "sk-learn-0-24-py38", have no long part and no capitals.
	if longestRun(text) < min(f.shortest, 12) && classOf(text)&letter != letter ||
		f.rule == "aws-key" && (len(text) != 16 || classOf(text)&small != 0) || f.rule == "twilio-key" && !only(text, hexDigit, "") {
		return
	}
	s.claim(kindSecret, start, end, f.rule)
}

func (s *scanner) jwt(start, _ int) {
	if start < s.read.key {
		return
	}
	end := s.back(s.skip(start, maxKey, alnum, "_-.="), 3, 0, ".")
	s.read.key = end
	if header, rest, _ := strings.Cut(s.text[start:end], "."); len(header) >= 12 && len(rest) >= 12 && rest[0] != '.' || strings.Count(rest, ".") == 3 && len(rest) > 40 {
		s.claim(kindSecret, start, end, "jwt")
	}
}

// chatToken checks for the keys that have no prefix, only parts of known sizes. One part is text[start:end].
func (s *scanner) chatToken(start, end int) {
	size := end - start
	if id := s.back(start-1, 12, digit, ""); s.at(start-1) == ':' && start-id > 8 && s.at(start) == 'A' {
		if stop := s.skip(start, 64, alnum, "_-"); stop-start >= 33 && stop-start <= 36 {
			s.claim(kindSecret, id, stop, "telegram-key")
		}
	}
	if s.at(end) != '.' {
		return
	}
	second := s.skip(end+1, 80, alnum, "_-")
	switch {
	case size == 17 && s.follows(start, "pat") && second-end == 65:
		s.claim(kindSecret, start, second, "airtable-key")
	case size == 32 && second-end == 17 && only(s.text[start:end], hexDigit, "") && s.random(s.text[end:second]):
		s.claim(kindSecret, start, second, "zhipu-key")
	}
}

// discordToken checks for a user's number in base64, a time and a signature, joined by dots.
func (s *scanner) discordToken(start, end int) {
	stamp := s.skip(end+1, 8, alnum, "_-")
	if end-start >= 23 && end-start <= 28 && s.oneOf(start, "MNO") && s.at(end) == '.' && stamp-end == 7 && s.at(stamp) == '.' {
		if stop := s.skip(stamp+1, 64, alnum, "_-"); stop-stamp > 26 && s.random(s.text[stamp:stop]) {
			s.claim(kindSecret, start, stop, "discord-key")
		}
	}
}

// azureSecret checks for an Entra client secret, which has "Q~" as its fifth and sixth characters.
func (s *scanner) azureSecret(tilde int) {
	if s.at(tilde-1) != 'Q' || !s.is(tilde-2, digit) {
		return
	}
	if start, end := s.back(tilde, 5, alnum, "_~.-"), s.skip(tilde, 35, alnum, "_~.-"); tilde-start == 5 && end-tilde > 31 {
		s.claim(kindSecret, start, end, "azure-key")
	}
}
