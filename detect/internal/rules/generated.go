package rules

// Machines make ids and hashes of random characters. Now and then a piece of one looks
// like a cue or a number, and agents send thousands of them.

// generatedRun returns the end of the letters and digits at start, and whether a machine made them.
func (t *tables) generatedRun(text string, start int) (end int, generated bool) {
	var has class
	common := ^class(0)
	for end = start; end < len(text) && classes[text[end]]&alnum != 0; end++ {
		has, common = has|classes[text[end]], common&classes[text[end]]
	}
	run := text[start:end]
	if has&digit != 0 && common&hexDigit != 0 {
		return end, len(run) >= 4
	}
	return end, len(run) >= 20 && has&upper != 0 && len(run) < 6*humps(run) && t.random(run)
}

// humps counts the stretches of a run. The words of getApiKeyForUser are longer than those that chance makes.
func humps(run string) int {
	n := 1
	for i := 1; i < len(run); i++ {
		if before, this := classes[run[i-1]]&alnum, classes[run[i]]&alnum; before != this && (before != upper || this != small) {
			n++
		}
	}
	return n
}

// uuidEnd returns the end of the UUID that text[start:end] is a group of, or 0.
func (s *scanner) uuidEnd(start, end int) int {
	const size = 36
	if s.at(end) != '-' && s.at(start-1) != '-' {
		return 0
	}
	for _, offset := range [...]int{0, 9, 14, 19, 24} {
		if first := start - offset; first >= 0 && isUUID(s.after(first, size)) {
			return first + size
		}
	}
	return 0
}

func isUUID(text string) bool {
	return len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' && only(text, hexDigit, "-")
}

// isMachineCode reports whether text[start:end] is a timestamp, a hex literal, a version or Java's Account@44a60d28.
func (s *scanner) isMachineCode(start, end int) bool {
	text := s.text[start:end]
	timestamp := s.at(start+4) == '-' && s.at(start+10) == 'T' && s.at(start+13) == ':'
	version := text[0] == 'v' && s.is(start+1, digit) && s.at(s.skip(start+1, 2, digit, "")) == '.'
	object := s.at(start-1) == '@' && only(text, hexDigit, "")
	return timestamp || version || object || hasAnyPrefix(text, "0x", "0X")
}
