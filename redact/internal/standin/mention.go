package standin

import (
	"slices"
	"strings"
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
	for m := range t.reals.all(text, false) {
		if m.swap.form != word || m.isMention(text, byModel) {
			end := m.after
			if m.swap.needsEnding {
				end = m.end
			}
			found = append(found, Mention{detect.Finding{Kind: m.kind(), Start: m.start, End: end, Rule: "repeat"}, m.swap.from.text})
		}
	}
	return found
}

// kind is one that Hide swaps the piece alone under.
func (m match) kind() detect.Kind {
	if kind := m.swap.from.kind; !m.swap.vague && m.swap.form == word || kind == detect.Email && m.swap.endings != nil {
		return detect.Person
	}
	return m.swap.from.kind
}

func (m match) isMention(text string, byModel bool) bool {
	s, root, whole := m.swap, text[m.start:m.end], text[m.start:m.after]
	letters := utf8.RuneCountInString(whole)
	isSpelledSo := slices.ContainsFunc(s.spelled[:], func(spelled string) bool { return strings.EqualFold(spelled, root) })
	switch {
	case s.needsEnding: // 提高总体 is no Mr Gao
		return byModel && (letters > 2 || !strings.ContainsAny(whole, "总總"))
	case isUnspaced(firstRune(root)):
		return letters > 1 && (byModel || !detect.Ordinary(whole))
	case isDigit(firstRune(root)): // a postcode, but not a house number
		return byModel && letters >= 5
	case !isSpelledSo && letters < 5, isPartOfKnownName(text, m.start, m.after): // Văn is not vẫn
		return false
	}
	isShort := letters < 3 || letters < 5 && !byModel && caseOf(root) == lower && s.spelled[lower] == ""
	if isShort || detect.Ordinary(whole) || isMonth(whole) {
		// "Dear Will," but neither "Will you" nor "I will".
		return byModel && letters > 1 && caseOf(root) == mixed && (!hasCase(root) || !startsSentence(text[:m.start]) || strings.HasPrefix(text[m.after:], ","))
	}
	ending := text[m.end:m.after]
	isDoubtful := s.vague || scriptOf(firstRune(root)) == latin && len(ending) == 1 && !strings.EqualFold(ending, "s")
	return byModel || !isDoubtful
}

func startsSentence(before string) bool {
	before = strings.TrimRight(before, ` *_"'(-#>`)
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
