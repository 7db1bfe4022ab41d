package rules

// iban reports whether an IBAN starts at start, and records it.
func (s *scanner) iban(start int) bool {
	if !s.is(start, letter) || !s.is(start+1, letter) || !s.is(s.skip(start+2, 1, 0, " "), digit) || !s.is(start+3, digit) {
		return false
	}
	size := s.ibanSize[[2]byte{lower(s.at(start)), lower(s.at(start + 1))}]
	var buf [34]byte
	chars, end := buf[:0], start
	for len(chars) < size {
		if end = s.skip(end, 2, space, "-."); !s.is(end, alnum) {
			return false
		}
		chars = append(chars, s.text[end])
		end++
	}
	if size == 0 || s.is(end, alnum) {
		return false
	}
	// Made-up and mistyped IBANs fail the check, but little else has a country's code and exact length.
	account := s.text[start+4 : end]
	letters := count(account, letter)
	if letters > 0 && only(s.text[start:end], hexDigit, " -") {
		return false // a hash: the countries that hex can spell have only digits in their accounts
	}
	if first := s.skip(start, size, alnum, "") - start; classOf(account)&small != 0 && first > 4 && first < size {
		return false // a short hash and the words after it
	}
	plausible := s.is(start, upper) && only(account, upper|digit, " ") && (letters == 0 || letters <= 6 && !only(account, hexDigit, " "))
	if mod97(mod97(0, chars[4:]), chars[:4]) != 1 && !plausible && s.cue(start) != cueIBAN {
		return false
	}
	s.claim(kindIBAN, start, end, "iban")
	return true
}
