package rules

import "strings"

// The sizes from which a word of letters alone may be part of a key.
const longWord, longMixedCase = 16, 10

// mayBeToken reports whether a word of this size and these classes could be part of a key or of base64.
func mayBeToken(size int, has class) bool {
	return size >= longWord || size >= 7 && has&digit != 0 && has&letter != 0 || size >= longMixedCase && has&letter == letter
}

// token checks the run of key characters around a word.
func (s *scanner) token(start, end int) {
	const extra, lead = "+/_-", 256
	start = s.back(start, min(lead, start-s.read.token), alnum, extra)
	if start <= s.from-lead {
		s.read.token = s.skip(end, s.to-end, alnum, extra) // the run belongs to the part of the text before this one
		return
	}
	end = s.skip(s.skip(end, unbounded, alnum, extra), 2, 0, "=")
	if s.is(end, alnum) && s.at(end-1) == '=' {
		end = s.back(end, 2, 0, "=")
	}
	s.read.token = end
	if end-start < 12 {
		return
	}
	s.discordToken(start, end)
	// Base64 of text is a secret when it is called one, but not for its looks.
	if (!s.base64(start, end) || s.read.token == end && s.cue(start) == cueSecret) && end-start >= 16 && end-start <= 512 {
		s.chatToken(start, end)
		s.randomToken(start, end)
	}
}

// randomToken records a random-looking run that the words before it call a key.
func (s *scanner) randomToken(start, end int) {
	text := s.text[start:end]
	has := classOf(text)
	if s.walletKey(start, end) {
		return
	}
	varied := has&digit != 0 && has&letter != 0 || len(text) >= 20 && has&letter == letter
	if start < s.claimed || !varied || !s.random(text) || s.isPlaceholder(text) || s.isOtherwiseRandom(start, end) {
		return
	}
	if strings.HasSuffix(text[:len(text)-1], "-us") || strings.HasSuffix(text[:len(text)-2], "-us") {
		if len(text) >= 36 && only(text[:32], hexDigit, "") {
			s.claim(kindSecret, start, end, "mailchimp-key")
			return
		}
	}
	// A name with a random tail, such as a pod's, has no long random part.
	if longestRun(text) < 16 && has&letter != letter && !isUUID(text) {
		return
	}
	switch cue := s.cue(start); {
	case cue == cueSecret && s.saysKey(start, text):
		s.claim(kindSecret, start, end, "key-by-context")
	case cue.harmless() || has&alnum != alnum:
	case len(text) == 40 && s.afterAWSKey(start):
		s.claim(kindSecret, start, end, "aws-secret-key")
	case len(text) >= 32 && len(text) <= 100 && longestRun(text) == len(text) && s.standsInSentence(start, end):
		s.claim(kindSecret, start, end, "random-word")
	}
}

// isOtherwiseRandom reports whether text[start:end] is something that only looks like a key.
func (s *scanner) isOtherwiseRandom(start, end int) bool {
	text := s.text[start:end]
	inCode := s.oneOf(start-1, `.\$#`) || s.at(end) == '(' || s.at(end) == '.' && s.is(end+1, alnum)
	path := strings.Count(text, "/") > 2+len(text)/20
	hash := s.before(start, 3) == "h1:" || hasAnyPrefix(text, "0x", "sha")
	return inCode || path || hash || hasAnyPrefix(text, "--", "pk_") || containsFold(text, "abcdefghijklmnopqrstuvwxyz")
}

// saysKey reports whether the cue before start is meant for text. In code, a bare "key" is a
// map's or a test vector's, and hex is more often a hash.
func (s *scanner) saysKey(start int, text string) bool {
	lead := s.before(start, cueWindow)
	if n := strings.LastIndexByte(strings.TrimRight(lead, " \t\r\n`"), '\n'); n >= 0 {
		lead = lead[n:]
	}
	if heading := s.heading(start); s.meaningOf(heading) == cueSecret {
		lead = heading + " "
	} else if s.insertedAs(start) == cueSecret && !isUUID(text) {
		return true
	}
	switch {
	case containsAny(lead, "api", "secret", "token ", "credential", "access", "密钥", "秘钥", "令牌"):
		return true
	case isUUID(text):
		return false
	case containsAny(lead, "token", "auth", "cookie", "_key", "-key", "my ", "our "):
		return true
	}
	return s.meaningOf(lead) == cueSecret && (!only(text, hexDigit, "") || !s.oneOf(start-1, quotes) && s.is(s.back(start, 2, 0, " :")-1, letter|wide))
}

// afterAWSKey reports whether an AWS key's public half was just found.
func (s *scanner) afterAWSKey(start int) bool {
	last := len(s.found) - 1
	return last >= 0 && s.found[last].Rule == "aws-key" && start-s.found[last].End < 200
}

func (s *scanner) standsInSentence(start, end int) bool {
	if start == 0 {
		return s.skip(end, 4, space, "") == len(s.text)
	}
	return s.at(start-1) == ' ' && s.is(s.back(start-1, 1, 0, ":")-1, small|wide) && s.is(s.skip(end, 1, 0, ".,?"), space)
}
