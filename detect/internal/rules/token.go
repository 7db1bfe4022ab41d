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
	if start < s.claimed || has&digit == 0 && (len(text) < 20 || has&letter != letter) || has&letter == 0 || !s.random(text) || s.isPlaceholder(text) ||
		s.oneOf(start-1, `.\$#`) || s.before(start, 3) == "h1:" || containsFold(text, "abcdefghijklmnopqrstuvwxyz") ||
		s.at(end) == '(' || s.at(end) == '.' && s.is(end+1, alnum) || strings.Count(text, "/") > 2+len(text)/20 || hasAnyPrefix(text, "--", "0x", "pk_", "sha") {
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
	case cue == cueOther || has&alnum != alnum:
	case len(text) == 40 && s.afterAWSKey(start):
		s.claim(kindSecret, start, end, "aws-secret-key")
	case len(text) >= 32 && len(text) <= 100 && longestRun(text) == len(text) && s.standsInSentence(start, end):
		s.claim(kindSecret, start, end, "random-word")
	}
}

// saysKey reports whether the cue before start is meant for text. In code, a bare "key" is a
// map's or a test vector's, and hex is more often a hash.
func (s *scanner) saysKey(start int, text string) bool {
	lead := s.before(start, cueWindow)
	if n := strings.LastIndexByte(strings.TrimRight(lead, " \t\r\n`"), '\n'); n >= 0 {
		lead = lead[n:]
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

// random reports whether text looks drawn at random: few of its neighbouring characters are
// ones that words, counting or padding would put together.
func (t *tables) random(text string) bool {
	pairs, usual := 0, 0
	for i := 1; i < min(len(text), 256); i++ {
		a, b := text[i-1], text[i]
		switch {
		case classes[a]&alnum == 0 || classes[b]&alnum == 0:
			continue
		case a == b && (classes[a]&digit == 0 || a == '0'):
			usual++
		case classes[a]&letter != 0 && classes[b]&letter != 0 && (classes[a]&small == 0 || classes[b]&small != 0):
			usual += int(t.pairs[lower(a)-'a'] >> (lower(b) - 'a') & 1)
		}
		pairs++
	}
	return pairs >= 5 && 100*usual < 52*pairs
}

func longestRun(text string) (longest int) {
	run := 0
	for i := range len(text) {
		if run++; classes[text[i]]&alnum == 0 {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
