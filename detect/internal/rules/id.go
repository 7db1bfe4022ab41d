package rules

import (
	"bytes"
	"strings"
)

// An idShape is a national number that can be told from its spelling alone.
type idShape struct {
	rule  string
	valid func(id idChars) bool
}

// idChars holds a number's digits and capitals. It is passed by value to stay off the heap.
type idChars struct {
	buf [24]byte
	n   int
}

// idRule returns the rule of the national number that text is, if any.
func (t *tables) idRule(text string) string {
	var id idChars
	var shape [len(id.buf)]byte
	if len(text) > len(shape) {
		return ""
	}
	for i := range len(text) {
		c := text[i]
		switch shape[i] = c; {
		case classes[c]&digit != 0:
			shape[i] = '9'
		case classes[c]&upper != 0 || c == 'x' && i == 17:
			shape[i] = 'A'
		default:
			continue
		}
		id.buf[id.n] = c
		id.n++
	}
	for _, s := range t.shapes[string(shape[:len(text)])] {
		if s.valid(id) {
			return s.rule
		}
	}
	return ""
}

// code checks a word of letters and digits, with the parts that are joined to it.
func (s *scanner) code(start, end int) {
	if s.is(start-2, upper) && s.is(start-3, upper) && !s.is(start-4, alnum) {
		// A British insurance number is the one shape that opens with letters and a space.
		for _, size := range []int{13, 11} {
			if text := s.after(start-3, size); len(text) == size && !s.is(start-3+size, alnum) && s.idRule(text) == "uk-nino" {
				s.claim(kindID, start-3, start-3+size, "uk-nino")
				return
			}
		}
	}
	start, end = s.compound(start, end)
	s.read.code = end
	text := s.text[start:end]
	if len(text) < 6 || len(text) > 34 || classOf(text)&letter == 0 || count(text, digit) < 4 || hasAnyPrefix(text, "0x", "0X") ||
		s.at(start+4) == '-' && s.at(start+10) == 'T' && s.at(start+13) == ':' {
		return
	}
	if s.read.token-end > 8 || s.oneOf(start-1, "+/") && s.is(start-2, alnum) && classOf(text)&small != 0 {
		return // a piece of a path or of base64
	}
	rule := s.idRule(text)
	switch cue := s.cue(start); {
	case rule != "" && cue != cueOther:
		s.claim(kindID, start, end, rule)
	case (cue == cueID || cue == cueSSN || cue == cueIBAN) && len(text) <= 24 && (classOf(text)&letter != letter || cue == cueIBAN) && count(text, small) <= count(text, digit):
		start, end = s.wholeID(start, end)
		s.claim(kindID, start, end, "id-by-context")
	default:
		s.labelledNumber(start, end)
	}
}

// labelledNumber checks a number that is glued to its label, as in "tel5550100199".
func (s *scanner) labelledNumber(start, end int) {
	if first := s.skip(start, end-start, letter, ""); first > start && s.is(first, digit) && first >= s.read.number {
		if only(s.text[start:first], hexDigit, "") && count(s.text[first:end], digit) < 15 {
			return // "cc" opens a hash more often than it labels anything but a whole card
		}
		if cue := s.meaningOf(s.text[start:first]); cue != noCue && cue != cueOther && cue != cueSecret {
			s.number(first)
		}
	}
}

// compound widens a word over the parts that single joiners tie to it, as in "D123-456-78".
func (s *scanner) compound(start, end int) (int, int) {
	for limit := start - 32; start > limit && s.oneOf(start-1, "-./") && s.is(start-2, upper|digit); {
		next := s.back(start-1, 32, alnum, "")
		if word := s.text[next : start-1]; classOf(word)&digit == 0 && (len(word) > 5 || s.meaningOf(word) != noCue) {
			break
		}
		start = next
	}
	for limit := end + 40; end < limit && s.oneOf(end, "-./") && s.is(end+1, upper|digit); {
		next := s.skip(end+1, 32, alnum, "")
		if s.text[end] == '.' && !s.is(end+1, digit) {
			break
		}
		end = next
	}
	return start, end
}

// wholeID widens an identity number over its further groups, as in "AB 123456 C" and "A123456(7)".
func (s *scanner) wholeID(start, end int) (int, int) {
	start, end = s.compound(start, end)
	if first := s.back(start-1, 3, upper, ""); s.at(start-1) == ' ' && first < start-1 && !s.is(first-1, alnum) &&
		s.meaningOf(s.text[first:start]) == noCue && !s.in("not-password", s.text[first:start-1]) {
		start = first
	}
	for range 6 {
		next := s.skip(end+1, 12, upper|digit, "-")
		if s.at(end) != ' ' || !s.is(next-1, alnum) || s.is(next, small) || s.oneOf(next, "/:'") || next == end+1 ||
			classOf(s.text[end:next])&digit == 0 && (next > end+2 || s.at(end+1) == 'I') {
			break
		}
		end = next
	}
	if s.at(end) == '(' && s.is(end+1, alnum) && s.at(end+2) == ')' {
		end += 3
	}
	return start, end
}

// idChecks holds the checks that ids.txt names.
var idChecks = map[string]func(idChars) bool{
	"none": func(idChars) bool { return true },
	"luhn": func(id idChars) bool { return luhn(id.buf[:id.n]) },
	"date": func(id idChars) bool { return isMonthDay(id.buf[2:6]) },
	"cn": func(id idChars) bool {
		// A region and a birth date in their places are proof enough where the check digit is wrong.
		year := decimal(id.buf[6:10])
		checked := lower(id.buf[17]) == "10x98765432"[id.weigh(7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)%11]
		return isYear(year) && isMonthDay(id.buf[10:14]) && (checked || id.buf[0] >= '1' && id.buf[0] <= '6' && year > 1920 && year < 2030)
	},
	"aadhaar": func(id idChars) bool {
		return id.buf[0] >= '2' && !isYear(decimal(id.buf[:4])) && verhoeff(id.buf[:id.n])
	},
	"pan": func(id idChars) bool { return among(id.buf[3], "ABCFGHJLPT") },
	"nino": func(id idChars) bool {
		return !among(id.buf[0], "DFIUV") && !among(id.buf[1], "DFIOUV") && among(id.buf[8], "ABCD")
	},
	"nhs": func(id idChars) bool { return id.weigh(10, 9, 8, 7, 6, 5, 4, 3, 2, 1)%11 == 0 },
	"de": func(id idChars) bool {
		product, distinct := 10, 0
		for i, c := range id.buf[:10] {
			product = ((int(c-'0')+product+9)%10 + 1) * 2 % 11
			if bytes.IndexByte(id.buf[:i], c) < 0 {
				distinct++
			}
		}
		return id.buf[0] != '0' && (distinct == 8 || distinct == 9) && (11-product)%10 == int(id.buf[10]-'0')
	},
	"insee": func(id idChars) bool {
		return among(id.buf[0], "12") && 97-mod97(0, id.buf[:13]) == decimal(id.buf[13:15])
	},
	"dni": func(id idChars) bool {
		if i := strings.IndexByte("XYZ", id.buf[0]); i >= 0 {
			id.buf[0] = '0' + byte(i)
		}
		return id.buf[0] <= '9' && id.buf[8] == "TRWAGMYFPDXBNJZSQVHLCKE"[decimal(id.buf[:8])%23]
	},
	"it": func(id idChars) bool { return among(id.buf[8], "ABCDEHLMPRST") },
	"tfn": func(id idChars) bool {
		return id.weigh(1, 4, 3, 7, 5, 8, 6, 9, 10)%11 == 0 && string(id.buf[6:9]) != "000"
	},
	"abn": func(id idChars) bool { return id.weigh(10, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19)%89 == 10 },
	"medicare": func(id idChars) bool {
		return among(id.buf[0], "23456") && id.weigh(1, 3, 7, 9, 1, 3, 7, 9)%10 == int(id.buf[8]-'0')
	},
	"nric": func(id idChars) bool { return among(id.buf[0], "STG") },
}

// weigh returns the weighted sum of the first digits.
func (id *idChars) weigh(weights ...int) (sum int) {
	for i, w := range weights {
		sum += w * int(id.buf[i]-'0')
	}
	return sum
}

func isMonthDay(digits []byte) bool {
	month, day := decimal(digits[:2]), decimal(digits[2:])
	return 1 <= month && month <= 12 && 1 <= day && day <= 31
}

// verhoeff multiplies the permuted digits in the dihedral group of order 10.
func verhoeff(digits []byte) bool {
	check := 0
	for i := range digits {
		d := int(digits[len(digits)-1-i] - '0')
		for range i % 8 {
			d = int("1576283094"[d] - '0')
		}
		turn := check + d
		if check >= 5 {
			turn = check - d + 10
		}
		check = turn%5 + 5*((check/5+d/5)%2)
	}
	return check == 0
}
