package standin

import (
	"strings"
)

const (
	// spacesAndDashes has the typographic ones too, which models like to put into numbers and dates.
	spacesAndDashes = " \u00a0\u2007\u2009\u202f-\u2010\u2011\u2012\u2013\u2212"
	phoneSeparators = spacesAndDashes + ".()/"
	// A shorter number could be any number in the answer.
	minPhoneDigits = 8
)

// twoDigitCodes are the country codes of that length. 1 and 7 are shorter, and all others longer.
const twoDigitCodes = " 20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58 60 61 62 63 64 65 66 81 82 84 86 90 91 92 93 94 95 98 "

// phone keeps the separators, the country, and the first digit after it, which often tells a mobile from a landline.
func (t *Table) phone(number string) (string, bool) {
	if strings.ContainsFunc(number, func(r rune) bool { return !isDigit(r) && !strings.ContainsRune(phoneSeparators+"+", r) }) {
		return "", false
	}
	national := nationalDigits(number)
	if len(national) < minPhoneDigits {
		return "", false
	}
	s := t.swapFor("tel:"+national, func() swap {
		// The last digits are the same however much of the number is written, so they pick the stand-in, from the right.
		dice, made := t.dice("phone", national[len(national)-minPhoneDigits+1:]), []byte(national)
		for i := len(made) - 1; i > 0; i-- {
			lowest := 0
			if i == len(made)-7 { // a North American exchange starts with neither 0 nor 1
				lowest = 2
			}
			made[i] = byte('0' + lowest + roll(dice, 10-lowest))
		}
		return swap{form: digits, actual: national, standIn: string(made)}
	})
	if s == nil {
		return "", false
	}
	return withLastDigits(number, s.standIn), true
}

// nationalDigits returns a number's digits without its country code and trunk prefix.
func nationalDigits(number string) string {
	all := strings.Map(func(r rune) rune {
		if isDigit(r) {
			return r
		}
		return -1
	}, number)
	if len(all) < minPhoneDigits {
		return ""
	}
	all, international := strings.CutPrefix(all, "00")
	switch international = international || strings.Contains(number, "+"); {
	case !international && len(all) == 11 && !isDigit(rune(number[1])) && (number[0] == '1' || number[0] == '8'): // 1-415-… and Russia's 8 (916) …
		all = all[1:]
	case !international:
	case all[0] == '1' || all[0] == '7':
		all = all[1:]
	case strings.Contains(twoDigitCodes, " "+all[:2]+" "):
		all = all[2:]
	default:
		all = all[3:]
	}
	return strings.TrimLeft(all, "0")
}

// withLastDigits writes replacement over the last digits of number.
func withLastDigits(number, replacement string) string {
	out := []byte(number)
	for i := len(out) - 1; i >= 0 && replacement != ""; i-- {
		if isDigit(rune(out[i])) {
			out[i], replacement = replacement[len(replacement)-1], replacement[:len(replacement)-1]
		}
	}
	return string(out)
}

// readDigits reads a known number in any grouping.
func (x *index) readDigits(c *cursor) (found *swap) {
	end := c.at
	for node := x.numbers.next(c.peek()); node != nil; node = node.next(c.peek()) {
		c.skip()
		if node.swap != nil && !isDigit(c.peek()) {
			found, end = node.swap, c.at
		}
		for n := 0; n < 3 && len(node.edges) > 0 && strings.ContainsRune(phoneSeparators, c.peek()); n++ {
			c.skip()
		}
	}
	c.at = end
	return found
}
