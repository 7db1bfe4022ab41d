package rules

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Passwords, licence plates and payment handles have no shape of their own, so their rules start from
// a word that names one and read on. This file reads the rest of such a clause, in any language.

// A term is a word after the name that could be its value.
type term struct {
	value
	linked  bool // a verb such as "ist", a particle or a colon leads to it
	colon   bool // that link is a colon or the like
	object  bool // a preposition leads to it, as in "пароль от Windows11"
	foreign bool // the clause so far has a word that is not English
	between int  // the words since the name, without links and possessives
}

// terms yields the words of the clause from i on.
func (s *scanner) terms(i int) iter.Seq[term] {
	const maxBytes = 160
	return func(yield func(term) bool) {
		var t term
		for limit := min(i+maxBytes, len(s.text)); i < limit; {
			r, size := utf8.DecodeRuneInString(s.text[i:])
			role, roleEnd := s.grammar.at(s.text, i)
			switch {
			case r == ' ' || r == '\t' || r == '(' || r == ')' || r == '-' && s.is(i+1, letter) && !s.is(i-1, space):
				i++
			case among(s.text[i], ":=") || r == '—' || r == '→' || r == '-' && s.oneOf(i+1, " >"):
				t.linked, t.colon, t.object = true, true, false
				if i = s.skip(i+size, 2, 0, ">"); r == ':' {
					i = s.skip(s.skip(i, 1, 0, " "), 2, 0, "\r\n")
				}
			case r == ',' || r == '、' || r == '،':
				t.linked, t.colon, t.between, i = false, false, t.between+2, i+size
			case r == '.' && (i < 4 || s.back(i, 4, letter, "") > i-4) && s.is(i-1, letter) && t.between == 0: // "nr."
				i++
			case strings.ContainsRune("\r\n.;!?|。؟।", r):
				return
			case roleEnd > 0 && (s.is(roleEnd-1, wide) || !s.is(roleEnd, digit) && !s.oneOf(roleEnd, "_@#$")):
				t.foreign = t.foreign || !s.in("english", s.text[i:roleEnd])
				t.linked, t.object = t.linked && role != preposition || role == link, role == preposition
				i = roleEnd
			case isUnspaced(r):
				t.linked, t.colon, t.object, t.foreign, i = false, false, false, true, i+size
				if next, _ := utf8.DecodeRuneInString(s.text[i:]); !isUnspaced(next) || i%2 == 0 {
					t.between++ // about two characters make a word
				}
			default:
				var next int
				if t.value, next = s.term(i); t.text != "" && !yield(t) {
					return
				}
				t.foreign = t.foreign || classOf(t.text)&wide != 0
				t.linked, t.colon, t.object, t.between, i = false, false, false, t.between+1, max(next, i+size)
			}
		}
	}
}

// term reads the quoted string or the word at i, and returns where the clause goes on.
func (s *scanner) term(i int) (v value, next int) {
	if hasAnyPrefix(s.text[i:], `"`, "'", "`", "**", "「", "«", "『") {
		if v = s.value(i); v.quoted && len(v.text) <= 128 {
			_, size := utf8.DecodeRuneInString(s.text[v.end:])
			next = v.end + size
			v.start = s.skip(v.start, min(1, len(v.text)), 0, " ") // French spaces its quotes
			v.text = strings.TrimRight(s.text[v.start:v.end], " ")
			v.end = v.start + len(v.text)
			return v, next
		}
		return value{}, i + 1
	}
	end := i
	for end < len(s.text) && end-i < 128 {
		r, size := utf8.DecodeRuneInString(s.text[end:])
		// Turkish adds its endings after an apostrophe, and Chinese puts no space after a comma.
		if r >= utf8.RuneSelf && !isSpacedLetter(r) && !unicode.Is(unicode.Sc, r) || s.is(end, space) || s.oneOf(end, "\"'`") || r == ',' && s.is(end+1, wide) {
			break
		}
		end += size
	}
	for end > i && (s.oneOf(end-1, ",;.:?") || s.at(end-1) == ')' && !strings.Contains(s.text[i:end], "(")) {
		end--
	}
	next = end
	if s.at(end) == '\'' {
		next = wordEnd(s.text, end+1)
	}
	return value{i, end, s.text[i:end], false}, next
}

// A role is what a small word does between a name and its value.
type role uint8

const (
	link        role = iota + 1 // "ist", "は"
	preposition                 // "für", "от"
	filler                      // "jetzt", "saya"
)

var roles = map[string]role{"link": link, "preposition": preposition, "filler": filler}

// runesBefore returns the start of a word about n characters before i, so that every script gets as much context.
func (s *scanner) runesBefore(i, n int) int {
	start := max(0, i-n)
	if classOf(s.text[start:i])&wide != 0 {
		for start = i; n > 0 && start > 0; n-- {
			_, size := utf8.DecodeLastRuneInString(s.text[:start])
			start -= size
		}
	}
	// Start at a word, so that "hotel" is not cut down to "tel".
	for limit := min(i, start+64); start > 0 && start < limit; {
		r, size := utf8.DecodeRuneInString(s.text[start:])
		if !isSpacedLetter(r) && !s.is(start, digit) {
			break
		}
		start += size
	}
	return min(start, i)
}

// lineBefore returns about n characters before i, from the same line.
func (s *scanner) lineBefore(i, n int) string {
	lead := s.text[s.runesBefore(i, n):i]
	return lead[strings.LastIndexByte(lead, '\n')+1:]
}

// clauseAfter returns the words from i up to the next digit or punctuation mark, and whether they are the label of a further value.
func (s *scanner) clauseAfter(i int) (clause string, labelsNext bool) {
	clause = s.after(i, 96)
	for k, r := range clause {
		abbreviation := r == '.' && s.back(i+k, 3, letter, "") == i+k-1
		if r >= '0' && r <= '9' || strings.ContainsRune("\r\n.,;:=!?|)。、،।", r) && !abbreviation {
			return clause[:k], r == ':' || r == '=' || s.is(s.skip(i+k, 3, 0, " +("), digit)
		}
	}
	return clause, false
}
