package standin

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
)

// A Mention is a piece of a hidden value, or the value in another form.
type Mention struct {
	detect.Finding
	// Of is the value.
	Of string
}

// Mentions finds the real pieces in a text: "OKAFOR" alone, a phone number in another grouping, a birth date in another
// format. In a text that a model wrote, each of them may have been restored from a stand-in, so it takes doubtful ones too.
func (t *Table) Mentions(text string, byModel bool) (found []Mention) {
	var last match
	lastCounts := false
	for m := range t.reals.all(text, false) {
		paired := last.swap != nil && arePair(text, last, m, byModel)
		if paired && !lastCounts {
			found = append(found, last.mention())
		}
		last, lastCounts = m, paired || m.swap.form != word || m.isMention(text, byModel)
		if lastCounts {
			found = append(found, m.mention())
		}
	}
	if escaped := t.escapedMentions(text, byModel); len(escaped) > 0 {
		found = append(found, escaped...)
		slices.SortStableFunc(found, func(a, b Mention) int { return a.Start - b.Start })
	}
	return found
}

// escapedMentions finds the words that are spelled with escapes: Jos\u00e9 in a tool's JSON, and O\'Brien as it is restored into JavaScript.
func (t *Table) escapedMentions(text string, byModel bool) (found []Mention) {
	if !strings.Contains(text, `\u`) && !strings.Contains(text, `\'`) {
		return nil
	}
	for m := range t.reals.all(text, true) {
		if m.swap.form == word && strings.Contains(text[m.start:m.end], `\`) && !m.swap.needsEnding && (byModel || !m.swap.vague) {
			found = append(found, m.mention())
		}
	}
	return found
}

func (m match) mention() Mention {
	end := m.after
	if m.swap.needsEnding { // the form of address after a Chinese family name stays
		end = m.end
	}
	return Mention{detect.Finding{Kind: m.kind(), Start: m.start, End: end, Rule: "repeat"}, m.swap.from.text}
}

// arePair reports whether two words of one value stand side by side. In mark_brown.pdf neither is an everyday word.
func arePair(text string, a, b match, byModel bool) bool {
	const widestGap = 3 // bytes
	if a.swap == b.swap || a.after > b.start || b.start-a.after > widestGap || !byModel && (a.swap.vague || b.swap.vague) {
		return false
	}
	switch text[a.after:b.start] {
	case "", " ", ", ", ",", ".", "_", "-", "+", "\t", "・":
		return a.swap.sharesValueWith(b.swap) || b.swap.sharesValueWith(a.swap)
	}
	return false
}

// sharesValueWith reports whether the other swap's word is a word of the value that s came from.
func (s *swap) sharesValueWith(other *swap) bool {
	words := strings.FieldsFunc(keyOf(s.from.text), func(r rune) bool { return !isLetterOrDigit(r) })
	return slices.Contains(words, keyOf(other.actual))
}

// kind returns the kind under which Hide gives the piece, on its own, the stand-in that it had within its value.
func (m match) kind() detect.Kind {
	if kind := m.swap.from.kind; !m.swap.vague && m.swap.form == word || kind == detect.Email && m.swap.endings != nil {
		return detect.Person
	}
	return m.swap.from.kind
}

// isMention reports whether a word that stands alone means the hidden value, and not something else with its spelling.
func (m match) isMention(text string, byModel bool) bool {
	s, root, whole := m.swap, text[m.start:m.end], text[m.start:m.after]
	letters := utf8.RuneCountInString(whole)
	isSpelledSo := slices.ContainsFunc(s.spelled[:], func(spelled string) bool { return strings.EqualFold(spelled, root) })
	switch {
	case !s.needsEnding && InsideWord(text, m.start, m.after):
		return false
	case s.needsEnding && m.after == m.end: // 小王, but not 小程序
		return byModel && !runsOn(text, m.end)
	case s.needsEnding: // 提高总体 is no Mr Gao
		isClear := scriptOf(firstRune(root)) == han && !detect.Ordinary(whole) && !InsideWord(text, m.start, m.end)
		return (byModel || isClear) && (letters > 2 || !strings.ContainsAny(whole, "总總"))
	case isUnspaced(firstRune(root)):
		return letters > 1 && (byModel || !detect.Ordinary(whole))
	case isDigit(firstRune(root)): // 8001 and 6XE are telling, but 17 may be any number
		return byModel && (letters >= 4 || letters == 3 && !isDigit(lastRune(root)))
	case !isSpelledSo && letters < 5: // Văn is not vẫn
		return false
	case isPartOfKnownName(text, m.start, m.after):
		return false
	case caseOf(root) == lower && s.spelled[lower] == "" && lastRune(text[:m.start]) == ' ' && detect.Frequent(whole): // thanh toán is no Ms Thanh
		return false
	case scriptOf(firstRune(root)) == arabic && strings.HasSuffix(arabicPrefix(text, m.start), "ل") && strings.Contains(s.from.text, arabicArticle+root):
		whole = arabicArticle + whole
	}
	isShort := letters < 3 || letters < 5 && !byModel && caseOf(root) == lower && s.spelled[lower] == ""
	if isShort || detect.Ordinary(whole) || isMonth(whole) {
		return letters > 1 && (byModel && m.isWrittenAsName(text) || !s.vague && m.standsOut(text))
	}
	ending := text[m.end:m.after]
	isDoubtful := s.vague || scriptOf(firstRune(root)) == latin && len(ending) == 1 && !strings.EqualFold(ending, "s")
	return byModel || !isDoubtful
}

// afterVerb lists the words that show the one before them to be a verb: "Will you", "Mark the".
var afterVerb = sync.OnceValue(func() map[string]bool {
	return setOf("i you he she it we they me him her us them the a an this that these those my your his our their all any each there be do")
})

// isWrittenAsName reports whether an everyday word is used as a name: in "Will has paid" and "City: Reading", but not in
// "Will you call?" or "I will". In doubt it is, since that only hides a word too many.
func (m match) isWrittenAsName(text string) bool {
	root := text[m.start:m.end]
	switch {
	case caseOf(root) == lower:
		return false
	case caseOf(root) == upper: // an address in Oregon is no reason to hide OR
		return !m.swap.vague
	case !hasCase(root) || !startsSentence(text[:m.start]):
		return true
	}
	after, spaced := strings.CutPrefix(text[m.after:], " ")
	next := after[:len(after)-len(strings.TrimLeftFunc(after, unicode.IsLetter))]
	return !spaced || !afterVerb()[fold(next)] && (!m.swap.vague || caseOf(next) != lower)
}

// beforeMonth lists the words that show April to be the month.
var beforeMonth = sync.OnceValue(func() map[string]bool {
	return setOf("in of on by from since until till through before after during last next this every early late mid im ab bis seit anfang ende")
})

// standsOut reports whether a word has capitals that nothing but a name explains, as in "Did King call?" and "KING's order".
// The start of a sentence would, and so would a heading, whose other words have them too.
func (m match) standsOut(text string) bool {
	before, after := strings.TrimSuffix(text[:m.start], " "), strings.TrimPrefix(text[m.after:], " ")
	earlier := strings.TrimRightFunc(before, unicode.IsLetter)
	root, previous, next := text[m.start:m.end], before[len(earlier):], firstRune(after)
	switch {
	case !hasCase(root) || caseOf(root) == lower || unicode.IsUpper(next) || len(before) == m.start && isLetter(lastRune(before)):
		return false
	case strings.HasSuffix(root, "."): // an initial, and Plan B.
		return false
	case isMonth(root) && (isDigit(next) || previous == "" || beforeMonth()[fold(previous)]):
		return false
	case caseOf(root) == upper:
		return caseOf(previous) != upper && next != '_' && lastRune(before) != '_'
	}
	return previous != "" && (caseOf(previous) == lower || startsSentence(earlier))
}

func startsSentence(before string) bool {
	before = strings.TrimRight(before, ` *_"'(-#>¿¡«„“`)
	for _, title := range [...]string{"Mr.", "Mrs.", "Ms.", "Dr."} {
		if strings.HasSuffix(before, title) {
			return false
		}
	}
	return before == "" || strings.ContainsRune(".!?:\n", lastRune(before))
}

// isPartOfKnownName reports whether text[start:end] and the word before or after it name somebody famous, a place or a thing.
// A customer called Margaret is no reason to rename Margaret Thatcher.
func isPartOfKnownName(text string, start, end int) bool {
	const longestWord = 40
	if before, ok := strings.CutSuffix(text[max(0, start-longestWord):start], " "); ok {
		if size := len(before) - len(strings.TrimRightFunc(before, unicode.IsLetter)); size > 0 && detect.WellKnown(text[start-1-size:end]) {
			return true
		}
	}
	after, ok := strings.CutPrefix(text[end:min(len(text), end+longestWord)], " ")
	size := len(after) - len(strings.TrimLeftFunc(after, unicode.IsLetter))
	return ok && size > 0 && detect.WellKnown(text[start:end+1+size])
}
