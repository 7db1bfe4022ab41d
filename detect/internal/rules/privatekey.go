package rules

import "strings"

// keyLabel returns the end of the "RSA PRIVATE KEY-----" at i, or i.
func (s *scanner) keyLabel(i int) int {
	end := s.skip(i, 48, upper|digit, " ")
	if !strings.Contains(s.text[i:end], "PRIVATE KEY") {
		return i
	}
	return s.skip(end, 5, 0, "-")
}

// pem records a PEM or OpenPGP private key. Its first line alone, as in code that parses keys, is none.
func (s *scanner) pem(start, label int) {
	body := s.keyLabel(label)
	if body == label || start < s.read.pem {
		return
	}
	end, material := body, 0
	// The body is base64, with headers and with whatever quotes or comment signs the file needs.
	for i := body; i < len(s.text) && i-end < 160; {
		if !s.is(i, alnum) {
			i++
			continue
		}
		if strings.HasPrefix(s.text[i:], "BEGIN ") {
			break
		}
		if strings.HasPrefix(s.text[i:], "END ") {
			end = s.keyLabel(i + 4)
			break
		}
		next := s.skip(i, unbounded, alnum, "+/=")
		word := s.text[i:next]
		if len(word) >= 20 && classOf(word)&letter == letter && s.random(word) || len(word) >= 16 && hasAnyPrefix(word, "MII", "b3Bl") {
			end, material = next, material+len(word)
		} else if material > 0 {
			if strings.Count(s.text[end:i], "\n") > 1 {
				break // a key that was cut off, and the text after it
			}
			if s.skip(end, 48, space, "") == i && s.oneOf(next, "\r\n") {
				end = next // the short last line
			}
		}
		i = next
	}
	if s.read.pem = end; material > 0 {
		s.claim(kindPrivateKey, s.back(start, 6, 0, "-"), end, "private-key")
	}
}

// pemEnd records the tail of a private key whose first line was cut off.
func (s *scanner) pemEnd(start, label int) {
	end, dashes := s.keyLabel(label), s.back(start, 5, 0, "-")
	if end == label {
		return
	}
	first := dashes
	for floor := max(s.read.pem, s.claimed); ; {
		stop := s.back(first, 2, 0, "\r\n")
		line := s.back(stop, 80, alnum, "+/=")
		if line == stop || line < floor || s.at(line-1) != '\n' || first < dashes && stop-line < 60 {
			break
		}
		first = line
	}
	if s.read.pem = end; dashes-first >= 60 {
		s.claim(kindPrivateKey, first, end, "private-key")
	}
}

func (s *scanner) putty(start, _ int) {
	file := s.after(start+1, 8<<10)
	file, _, _ = strings.Cut(file, "PuTTY-")
	if n := strings.Index(file, "Private-MAC: "); n >= 0 && strings.Contains(file[:n], "Private-Lines: ") {
		s.claim(kindPrivateKey, start, s.skip(start+1+n+len("Private-MAC: "), 64, hexDigit, ""), "putty-key")
	}
}

// walletKey reports whether text[start:end] is 256 bits in hex that are called a private key, and records it.
// The lower-case names of test vectors in code do not count.
func (s *scanner) walletKey(start, end int) bool {
	key := strings.TrimPrefix(s.text[start:end], "0x")
	if len(key) != 64 || !only(key, hexDigit, "") || !s.random(key) {
		return false
	}
	lead := strings.TrimRight(s.before(start, 32), " :=\"'")
	if !containsAny(lead, "private key is", "my private key", "wallet private key", "私钥") && !strings.HasSuffix(lead, "PRIVATE_KEY") {
		return false
	}
	s.claim(kindPrivateKey, start, end, "wallet-key")
	return true
}

// seedPhrase checks for a wallet's twelve or more words after "seed phrase" or "mnemonic".
func (s *scanner) seedPhrase(start, end int) {
	if s.follows(start, "phrase") && !containsAny(s.before(start, 10), "seed", "recovery", "mnemonic", "backup") {
		return
	}
	if s.follows(end, " is") {
		end += len(" is")
	} else if !s.oneOf(s.skip(end, 2, 0, `" `), ":=") {
		return
	}
	first := s.skip(end, 8, space, `:="'`)
	words, common := 0, 0
	for i := first; words < 24; words++ {
		next := s.skip(i, 9, small, "")
		if next-i < 3 || next-i > 8 {
			break
		}
		if s.in("not-password", s.text[i:next]) {
			common++
		}
		end, i = next, s.skip(next, 1, 0, " ")
	}
	if words >= 12 && 4*common <= words {
		s.claim(kindPrivateKey, first, end, "seed-phrase")
	}
}

// bareKey checks a private key that is a single word with a known start.
func (s *scanner) bareKey(start, body int) {
	if end := s.skip(body, 80, alnum, "+/="); end-body >= 50 && count(s.text[body:end], digit) > 0 && !containsFold(s.text[body:end], "xxxx") {
		s.claim(kindPrivateKey, start, s.skip(end, unbounded, alnum, "+/="), "private-key")
	}
}
