package rules

import (
	"slices"
	"strings"
)

// isPhone goes by shape and context, not by numbering plans: those change, and a number
// with a wrong digit is still personal.
func (s *scanner) isPhone(n *number, cue meaning, free bool) bool {
	switch {
	case n.length > 16 || n.isRound() || n.is(4, 4) && !n.plus && n.value(0)%100 == 0 && n.value(1)%20 == 0: // 2400 1080, 3000-4500
		return false
	case n.isYears() && (cue != cuePhone || n.gap[0] == '-' && n.value(0) < n.value(1)):
		return false
	case cue == cuePhone:
		return n.length >= 7 || n.groups > 1
	case n.isUnixTime(): // also after a diff's plus, as +1 takes ten more digits
		return false
	case n.plus:
		return s.isInternational(n)
	case !free:
		return false
	case n.isNorthAmerican() && (n.alone || n.gap[n.groups-2] != ' '):
		return true
	case cue == noCue && n.groups == 1 && s.isLabelled(n):
		return false
	case s.hasNationalShape(n):
		return true
	case n.groups == 1:
		return s.isBarePhone(n, cue)
	}
	return s.isGroupedPhone(n, cue)
}

// followsPhoneAbbreviation reports whether a label such as "cel." stands right before i.
func (s *scanner) followsPhoneAbbreviation(i int) bool {
	end := s.back(i, 3, 0, " .:")
	start := s.back(end, 8, letter, "")
	return start < end && end < i && !endsInLetter(s.text[:start]) && s.in("phone-abbreviation", s.text[start:end+1])
}

// isLabelled reports whether n is called the number of something, as after "n°", "№" or "Zählernummer".
func (s *scanner) isLabelled(n *number) bool {
	return s.cue(n.start) == cueLabel || s.before(s.back(n.start, 1, 0, " "), len("№")) == "№"
}

// isInternational judges a number that follows a plus, which may also be a sign.
func (s *scanner) isInternational(n *number) bool {
	if n.buf[0] == '0' || n.attached && s.at(n.start-1) != '/' {
		return false
	}
	usualLength := n.length >= 10 && n.length <= 13 && s.before(n.start, 2) != "= "
	return usualLength || n.groups > 1 && n.length >= 8 && n.size[0] <= 5
}

// isGroupedPhone judges a national number that is written in groups.
func (s *scanner) isGroupedPhone(n *number, cue meaning) bool {
	switch inRow := !n.alone && n.gap[0] == ' ' && n.paren == 0; {
	case inRow || n.isCounting():
		return false
	case n.paren == 1 && n.size[0] >= 2 && n.size[0] <= 5 && n.length >= 8 && n.length <= 12: // an area code
		return !isYear(n.value(0))
	case n.hasTrunkPrefix() || n.paren == 1 && n.value(0) == 0 && n.length >= 9:
		return true
	case n.length < 7 || n.length > 13 || n.gap[0] == '/' || slices.Contains(n.size[1:n.groups], 1) || s.isAmount(n):
		return false
	case cue == cueContact:
		return true
	case n.is(3, 4, 4) && n.buf[0] == '1', n.is(5, 5) && n.buf[0] >= '6': // mobiles in China and India
		return true
	case n.groups < 3 || n.length < 8 || slices.Max(n.size[:n.groups]) > 4 || n.isThousands() || isYear(n.value(0)):
		return false
	}
	// Figures in a row tend to be of one size, and the groups of a phone do not.
	uneven := n.length >= 9 && n.size[0] != n.size[n.groups-1] && s.at(n.start-1) == ' '
	return s.inProse(n) && (n.joinedBy("-") || uneven)
}

// A phoneShape is a way to write a national number: the digits that it may open with, and the sizes of its groups.
type phoneShape struct {
	prefixes []string
	sizes    []int
}

func (t *tables) addPhoneShape(_, entry string) {
	prefixes, sizes, _ := strings.Cut(entry, " ")
	shape := phoneShape{prefixes: strings.Split(prefixes, "|")}
	for size := range strings.SplitSeq(sizes, "-") {
		shape.sizes = append(shape.sizes, atoi(size))
	}
	t.phones = append(t.phones, shape)
}

// hasNationalShape reports whether n stands in a sentence or a signature, and is written as one in phones.txt is.
func (s *scanner) hasNationalShape(n *number) bool {
	if !n.alone || n.length < 9 || s.isAmount(n) || n.isThousands() && n.gap[0] == '.' || n.isCounting() {
		return false
	}
	if n.is(5, 4) && s.cue(n.start) != cueContact { // or a ZIP code
		return false
	}
	for _, shape := range s.phones {
		if n.is(shape.sizes...) && hasAnyPrefix(string(n.buf[:4]), shape.prefixes...) {
			// Bare digits and groups of three could be any figure, so talk of sums rules them out.
			plain := n.groups == 1 || n.isThousands()
			return !plain || s.inProse(n) && !s.isNumbered(n) && !s.isInSum(n)
		}
	}
	return false
}

func (n *number) isNorthAmerican() bool {
	return n.is(3, 3, 4) || n.is(1, 3, 3, 4) && n.buf[0] == '1' || n.is(3, 7) && n.paren == 1
}

// hasTrunkPrefix reports whether n opens with the 0 of a national call or the 00 of an international one.
func (n *number) hasTrunkPrefix() bool {
	if n.buf[0] != '0' || n.size[0] < 2 || n.size[0] > 6 || n.size[n.groups-1] < 2 {
		return false
	}
	if n.is(5, 4) && n.gap[0] == '-' || n.is(4, 4, 4) {
		return false // a ZIP code, code points
	}
	if n.buf[1] == '0' {
		return n.buf[2] != '0' && n.length >= 11 && n.groups >= 3 && n.size[0] > 2
	}
	pairs := slices.Max(n.size[:n.groups]) == 2
	return n.length >= 9 && n.length <= 12 && (!pairs || n.groups == 5)
}

// isBarePhone judges a number that is written without any gap.
func (s *scanner) isBarePhone(n *number, cue meaning) bool {
	d := n.digits()
	switch {
	case n.length == 11 && d[0] == '1' && d[1] >= '3': // a Chinese mobile
		return s.inProse(n) && !s.isNumbered(n) || classOf(s.before(n.start, 24))&wide != 0 || cue == cueContact
	case (n.length == 10 || n.length == 11) && d[0] == '0' && d[1] != '0':
		return s.inProse(n) && string(d[:5]) != "01234" && slices.Max(d) > '1'
	}
	if n.length < 8 || n.length > 12 || string(d[n.length-4:]) == "0000" {
		return false
	}
	lead, national := s.wordBefore(n.start), n.length == 10 && d[0] >= '2'
	if national && s.isCellBesideEmail(n) {
		return true
	}
	// "Number" is a cue too, and in "the number 4294967296" a wrong one.
	if containsFold(s.before(n.start, 40), "number") {
		return national && cue == cueContact && s.inProse(n) && containsAny(s.before(n.start, 24), "number is", "number:")
	}
	return s.inProse(n) && (cue == cueContact && lead != "with" && lead != "of" || national && (lead == "on" || lead == "at"))
}

func (s *scanner) isCellBesideEmail(n *number) bool {
	return s.oneOf(s.back(n.start, 2, 0, ` '"`)-1, ",|\t") &&
		(strings.Contains(s.restOfLine(n.stop(), 40), "@") || strings.Contains(s.before(n.start, 24), "@"))
}

// extension returns the end of the "x12" or "ext. 12" at i, or i.
func (s *scanner) extension(i int) int {
	j := s.skip(i, 2, 0, " ,")
	for _, word := range []string{"extension", "ext", "x"} {
		if s.follows(j, word) {
			first := s.skip(j+len(word), 2, 0, " .:")
			if end := s.skip(first, 6, digit, ""); end > first && !s.is(end, alnum) && s.is(i-3, digit) {
				return end
			}
		}
	}
	return i
}
