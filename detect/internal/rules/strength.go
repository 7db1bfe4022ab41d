package rules

import "strings"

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

// isStrong reports whether text has what words and names lack: digits, symbols, or no pattern.
func (s *scanner) isStrong(text string) bool {
	has := classOf(text)
	switch {
	case len(text) < 6 || has&alnum == 0:
		return false
	case has&digit == 0:
		symbols := strings.ContainsAny(strings.TrimRight(text, "?"), "!@#$%^&*+") && !strings.HasSuffix(text, "*")
		return symbols || len(text) >= 10 && has&letter == letter && only(text, letter, "") && s.random(text)
	case only(text[1:], digit, ""):
		return classes[text[0]]&alnum != 0
	case only(text[1:], digit, ".") || isMeasure(text): // v1.2.3
		return false
	}
	return has&letter != 0 || only(text, digit, "!@#$*") // not a date
}

// isMeasure reports whether text is a size, such as "12-character" or "256bit".
func isMeasure(text string) bool {
	_, unit, _ := strings.Cut(text, "-")
	hasUnit := unit != "" && only(unit, small, "-") || containsAny(text, "char", "bit", "byte")
	return classes[text[0]]&digit != 0 && hasUnit || containsAny(text, "chars", "digits")
}

// isScrambled reports whether text mixes digits, both cases and symbols as a password generator does.
func isScrambled(text string) bool {
	changes := 0
	for i := 1; i < len(text); i++ {
		if classes[text[i]]&alnum != classes[text[i-1]]&alnum {
			changes++
		}
	}
	// Code has brackets and dots, but these signs hardly ever stand inside one of its words.
	has, odd := classOf(text), len(text) > 2 && strings.ContainsAny(text[1:len(text)-1], "!@#^&*+=")
	return has&space == 0 && len(text) >= 8 && (has&alnum == alnum || odd && has&upper != 0 && has&(small|digit) != 0) && 100*changes >= 50*len(text) ||
		has&(space|small) == 0 && has&upper != 0 && count(text, digit) > 2 && changes > 6
}

// isMixed reports whether text is one word with capitals, small letters and digits.
func isMixed(text string) bool {
	return classOf(text)&alnum == alnum && only(text, alnum, "!@#$")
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
