package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// A meaning is what the words around a value say that it is.
type meaning uint8

const (
	noCue meaning = iota
	cuePhone
	cueNumber  // "number" itself: a phone's, unless another cue says whose
	cueLabel   // "no." or a compound of "number" that is not known: some thing's number, and hardly a phone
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
	"phone": cuePhone, "number": cueNumber, "label": cueLabel, "contact": cueContact, "card": cueCard, "cvv": cueCVV, "iban": cueIBAN, "ssn": cueSSN,
	"id": cueID, "birth": cueBirth, "ip": cueIP, "secret": cueSecret, "other": cueOther, "figure": cueFigure,
}

func (m meaning) harmless() bool { return m == cueOther || m == cueFigure }

// namesID reports whether m calls a value an identity or account number of some sort.
func (m meaning) namesID() bool { return m == cueID || m == cueSSN || m == cueIBAN }

type cue struct {
	capitals string // the spelling that the text must have, if any
	reach    int
	meaning
}

const (
	cueWindow = 80 // characters
	maxReach  = 10 // words
)

func (t *tables) addCue(heading, phrase string) {
	name, reach, _ := strings.Cut(heading, " ")
	if name == "reference" {
		t.addCue("figure 1", phrase)
		name = "other"
	}
	c := cue{reach: atoi(reach), meaning: meanings[name]}
	if only(phrase, upper, "") {
		c.capitals = phrase
	} else if classOf(phrase)&upper != 0 {
		phrase = string(t.appendWords(nil, phrase)[1:]) // split at its humps, as the text will be
	}
	t.cues.add(phrase, c)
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
	lead := s.text[s.runesBefore(i, cueWindow):i]
	lineStart := strings.LastIndexByte(lead, '\n') + 1
	if heading := s.heading(i); heading != "" {
		if m := s.meaningOf(heading); m != noCue {
			return m
		}
		lead = lead[lineStart:] // in a table of fields and values, the label is in the row
	} else if lineStart > 0 && isListing(lead[:lineStart-1], lead[lineStart:]) {
		lead = lead[lineStart:]
	}
	if m := s.dottedCue(i); m.namesID() {
		return m
	}
	m := s.meaningOf(lead)
	if m == cueFigure && count(lead[strings.LastIndexFunc(lead, unicode.IsLetter)+1:], digit) > 0 {
		return cueOther // the word went with the number between
	}
	return m
}

// dottedCue returns the meaning of an acronym with dots, such as "T.C." or "D.N.I.", that stands right before i.
// Further away it is more likely someone's initials.
func (s *scanner) dottedCue(i int) meaning {
	end := s.back(i, 4, 0, " .:#")
	start := end - 1
	for s.is(start, upper) && s.at(start-1) == '.' && s.is(start-2, upper) && end-start < 12 {
		start -= 2
	}
	if end-start < 3 || s.is(start-1, alnum) {
		return noCue
	}
	return s.meaningOf(strings.ReplaceAll(s.text[start:end], ".", ""))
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
	if s.fixed["is-my"].end(s.text, start) > 0 || s.at(start-1) == '(' && s.is(start, letter|wide) {
		if clause, labelsNext := s.clauseAfter(start); !labelsNext {
			return s.firstMeaning(clause)
		}
	}
	end := s.skip(start, 12, letter, "")
	if end == start || !s.oneOf(end, ")\r\n,.;|") || s.isSourceEnding(s.after(end, 8)) {
		return noCue
	}
	return s.meaningOf(s.text[start:end])
}

// A cueMatch is a cue in a text of words. Its letters are words[start:stemEnd], and its last word goes on to end.
type cueMatch struct {
	*cue
	start, stemEnd, end int
}

// matchCues appends the cues in words, which appendWords made of text, from the last to the first.
// Of two that end together the longer comes first, and in a compound the last part does.
func (t *tables) matchCues(found []cueMatch, words, text string) []cueMatch {
	for i := 1; i < len(words); i++ {
		if !utf8.RuneStart(words[i]) || words[i] == ' ' {
			continue
		}
		candidates := t.cues.candidates(words, i)
		if len(candidates) == 0 {
			continue
		}
		head, _ := leadingLetters(words[i:])
		for k := range candidates {
			st := &candidates[k]
			if head&st.mask != st.head || !st.inside && words[i-1] != ' ' {
				continue
			}
			if stemEnd, end := matchStem(st.pattern, words, i); end > 0 && (st.value.capitals == "" || containsWord(text, st.value.capitals)) {
				found = append(found, cueMatch{&st.value, i, stemEnd, end})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b cueMatch) int { return cmp.Or(b.stemEnd-a.stemEnd, a.start-b.start, a.reach-b.reach) })
	return found
}

// meaningOf returns the meaning of the cue that is nearest to the end of text and within its reach.
func (t *tables) meaningOf(text string) meaning {
	var buf [4 * cueWindow]byte
	var matches [8]cueMatch
	spelled := t.appendWords(buf[:0], text)
	words, weak := unsafe.String(unsafe.SliceData(spelled), len(spelled)), noCue //nolint:gosec // spares a copy for each number; spelled is not changed again
	for _, m := range t.matchCues(matches[:0], words, text) {
		if t.distance(words[m.end:], m.harmless()) >= 2*m.reach {
			continue
		}
		switch m.meaning {
		case cueContact, cueNumber, cueLabel, cueIP:
			if weak == noCue || weak == cueIP || weak == cueLabel && m.meaning != cueIP {
				weak = m.meaning
			}
		case cueOther, cueFigure:
			if weak == cueContact {
				return weak
			}
			return m.meaning
		default:
			return m.meaning
		}
	}
	if weak == cueNumber {
		return cueContact
	}
	return weak
}

// distance counts words in halves, since a Chinese character is about half a word. After a harmless cue, whose
// reach is short, the small words of "pedido con el número" are free.
func (t *tables) distance(words string, short bool) (halves int) {
	for i := 1; i < len(words); i++ {
		if words[i-1] != ' ' {
			continue
		}
		if short {
			if end := t.fixed["numbered-as"].end(words, i); end > 0 {
				i = end
				continue
			}
		}
		halves += 2
		if r, _ := utf8.DecodeRuneInString(words[i:]); isUnspaced(r) {
			halves--
		}
	}
	return halves
}

// firstMeaning returns the meaning of the first definite cue in text, a label that follows its value.
func (t *tables) firstMeaning(text string) meaning {
	first, m := 0, noCue
	for _, c := range t.matchCues(nil, string(t.appendWords(nil, text)), text) {
		if definite := c.meaning != cueContact && c.meaning != cueNumber && c.meaning != cueLabel && c.meaning != cueIP; definite && (m == noCue || c.stemEnd <= first) {
			first, m = c.start, c.meaning
		}
	}
	return m
}
