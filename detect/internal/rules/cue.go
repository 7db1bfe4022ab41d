package rules

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// A meaning is what the words around a value say that it is.
type meaning uint8

const (
	noCue meaning = iota
	cuePhone
	cueNumber  // "number" itself: a phone's, unless another cue says whose
	cueContact // words such as "call", which often but not always mean a phone
	cueCard
	cueCVV
	cueIBAN
	cueSSN
	cueID
	cueBirth
	cueIP
	cueSecret
	cueOther  // something harmless, such as an order number or a hash
	cueFigure // the same, and so plainly that it outweighs a checksum
)

var meanings = map[string]meaning{
	"phone": cuePhone, "number": cueNumber, "contact": cueContact, "card": cueCard, "cvv": cueCVV, "iban": cueIBAN, "ssn": cueSSN,
	"id": cueID, "birth": cueBirth, "ip": cueIP, "secret": cueSecret, "other": cueOther, "figure": cueFigure,
}

func (m meaning) harmless() bool { return m == cueOther || m == cueFigure }

// namesID reports whether m calls a value an identity or account number of some sort.
func (m meaning) namesID() bool { return m == cueID || m == cueSSN || m == cueIBAN }

type cue struct {
	phrase   []byte // as appendWords spells it
	capitals string // the spelling that the text must have, if any
	reach    int
	meaning
}

const (
	cueWindow = 80 // bytes
	maxReach  = 10 // words
)

func (t *tables) addCue(heading, phrase string) {
	name, reach, _ := strings.Cut(heading, " ")
	c := cue{phrase: t.appendWords(nil, phrase), reach: atoi(reach), meaning: meanings[name]}
	if only(phrase, upper, "") {
		c.capitals = phrase
	}
	last := string(c.phrase[bytes.LastIndexByte(c.phrase, ' ')+1:])
	t.cues[last] = append(t.cues[last], c)
	slices.SortStableFunc(t.cues[last], func(a, b cue) int { return len(b.phrase) - len(a.phrase) })
}

// cue returns the meaning of the value at i.
func (s *scanner) cue(i int) meaning {
	if s.lastCue.at != i {
		s.lastCue.at, s.lastCue.meaning = i, s.readCue(i)
	}
	return s.lastCue.meaning
}

// readCue goes by the heading of the value's column, else by the words before it.
func (s *scanner) readCue(i int) meaning {
	if m := s.insertedAs(i); m != noCue {
		return m
	}
	// Start at a word, so that "hotel" is not cut down to "tel".
	start := max(0, i-cueWindow)
	if start > 0 {
		start = s.skip(start, min(64, i-start), alnum, "")
	}
	lead := s.text[start:i]
	lineStart := strings.LastIndexByte(lead, '\n') + 1
	if heading := s.heading(i); heading != "" {
		if m := s.meaningOf(heading); m != noCue {
			return m
		}
		lead = lead[lineStart:] // in a table of fields and values, the label is in the row
	} else if lineStart > 0 && isListing(lead[:lineStart-1], lead[lineStart:]) {
		lead = lead[lineStart:]
	}
	m := s.meaningOf(lead)
	if m == cueFigure && count(lead[strings.LastIndexFunc(lead, unicode.IsLetter)+1:], digit) > 0 {
		return cueOther // the word went with the number between
	}
	return m
}

// isListing reports whether two lines are rows of figures, as ps and df print them, the first ending in a path.
// "/usr/bin/phone" says nothing of the next row.
func isListing(above, row string) bool {
	last := above[strings.LastIndexAny(above, " \t")+1:]
	return strings.HasPrefix(last, "/") && count(above, digit) >= 4 && strings.TrimSpace(row) != ""
}

// cueAfter returns the meaning of a label that follows a value, as in "555 0100 (mobile)".
func (s *scanner) cueAfter(i int) meaning {
	start := s.skip(i, 3, 0, " -(")
	if s.follows(start, "is my ") {
		return s.meaningOf(s.text[start:s.skip(start+6, 16, letter, " ")])
	}
	end := s.skip(start, 12, letter, "")
	if end == start || !s.oneOf(end, ")\r\n,.;|") || s.isSourceEnding(s.after(end, 8)) {
		return noCue
	}
	return s.meaningOf(s.text[start:end])
}

// meaningOf returns the meaning of the cue that is nearest to the end of text and within its reach.
func (t *tables) meaningOf(text string) meaning {
	var buf [2 * cueWindow]byte
	words, weak := t.appendWords(buf[:0], text), noCue
	// Distances count half words, since a Chinese character is about that.
	for distance := 0; len(words) > 0 && distance < 2*maxReach; {
		gap := bytes.LastIndexByte(words, ' ')
		word := words[gap+1:]
		for _, c := range t.cues[string(word)] {
			if distance >= 2*c.reach || !bytes.HasSuffix(words, c.phrase) || c.capitals != "" && !containsWord(text, c.capitals) {
				continue
			}
			switch c.meaning {
			case cueContact, cueNumber, cueIP:
				if weak == noCue || weak == cueIP {
					weak = c.meaning
				}
			case cueOther, cueFigure:
				if weak == cueContact {
					return weak
				}
				return c.meaning
			default:
				return c.meaning
			}
		}
		if distance += 2; word[0] >= 0xE0 {
			distance--
		}
		words = words[:gap]
	}
	if weak == cueNumber {
		return cueContact
	}
	return weak
}
