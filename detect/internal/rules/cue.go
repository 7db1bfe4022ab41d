package rules

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	cueOther // something harmless, such as an order number or a hash
)

var meanings = map[string]meaning{
	"phone": cuePhone, "number": cueNumber, "contact": cueContact, "card": cueCard, "cvv": cueCVV, "iban": cueIBAN, "ssn": cueSSN,
	"id": cueID, "birth": cueBirth, "ip": cueIP, "secret": cueSecret, "other": cueOther,
}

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

// cue returns the meaning of the value at i: from the words before it, else from its column's heading.
func (s *scanner) cue(i int) meaning {
	if s.lastCue.at != i {
		// Start at a word, so that "hotel" is not cut down to "tel".
		start := max(0, i-cueWindow)
		if start > 0 {
			start = s.skip(start, min(64, i-start), alnum, "")
		}
		m := s.meaningOf(s.text[start:i])
		if heading := s.heading(i); heading != "" {
			m = s.meaningOf(heading)
		}
		s.lastCue.at, s.lastCue.meaning = i, m
	}
	return s.lastCue.meaning
}

// cueAfter returns the meaning of a label that follows a value, as in "555 0100 (mobile)".
func (s *scanner) cueAfter(i int) meaning {
	start := s.skip(i, 3, 0, " -(")
	if s.follows(start, "is my ") {
		return s.meaningOf(s.text[start:s.skip(start+6, 16, letter, " ")])
	}
	end := s.skip(start, 12, letter, "")
	if end == start || !s.oneOf(end, ")\r\n,.;|") {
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
			case cueOther:
				if weak == cueContact {
					return weak
				}
				return cueOther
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

// containsWord reports whether the last place where text has word is between other things than letters.
func containsWord(text, word string) bool {
	start := strings.LastIndex(text, word)
	end := start + len(word)
	return start >= 0 && (start == 0 || classes[text[start-1]]&alnum == 0) && (end == len(text) || classes[text[end]]&letter == 0)
}

// appendWords appends the words of text in lower case, each after a space. Identifiers are
// split at their humps, a character of a script without spaces is a word, and so is a line break.
// The letters in a hash or a random id spell nothing, so each of its parts is the word "#".
func (t *tables) appendWords(out []byte, text string) []byte {
	var last class
	runEnd, generated := 0, false
	for i := 0; i < len(text); i++ {
		c := text[i]
		if i >= runEnd && classes[c]&alnum != 0 {
			runEnd, generated = t.generatedRun(text, i)
		}
		this := classes[c] & letter
		switch opens := last == 0 || this == upper && (last == small || followsAcronym(text, i)); {
		case this != 0 && generated:
			if opens {
				out = append(out, " #"...)
			}
		case this != 0:
			if opens {
				out = append(out, ' ')
			}
			out = append(out, c|0x20)
		case c == '\n':
			out = append(out, " /"...)
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[i:])
			if i += size - 1; !unicode.IsLetter(r) {
				break
			}
			if r < 0xE00 || 0x1E00 <= r && r < 0x2000 {
				this = wide
			}
			if last == 0 || this == 0 {
				out = append(out, ' ')
			}
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
		last = this
	}
	return out
}

// followsAcronym reports whether the capital at i opens a word as the V in SSNValue does, and not the N in SSNs.
func followsAcronym(text string, i int) bool {
	return i >= 2 && i+2 < len(text) && classes[text[i-2]]&classes[text[i-1]]&upper != 0 && classes[text[i+1]]&classes[text[i+2]]&small != 0
}
