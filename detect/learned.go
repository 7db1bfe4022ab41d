package detect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sluice-proxy/sluice/detect/internal/document"
	"github.com/sluice-proxy/sluice/detect/internal/hashnet"
	"github.com/sluice-proxy/sluice/detect/internal/tagger"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

var (
	taggerKinds   = [...]Kind{tagger.Person: Person, tagger.Address: Address}
	documentKinds = [...]Kind{document.Medical: Medical, document.Payroll: Payroll, document.Financial: Financial}
)

// learned collects what the trained models find in a text: names, street addresses and private documents.
type learned struct{ values, documents []words.Span }

func (l *learned) read(w *words.Window) {
	l.values = tagger.Find(l.values, hashnet.Net(tagger.Embedded), w)
	l.documents = document.Find(l.documents, hashnet.Net(document.Embedded), w)
}

// findings returns them ordered by Start.
func (l *learned) findings() []Finding {
	found := appendSpans(nil, l.values, taggerKinds[:], "tagger")
	found = appendSpans(found, l.documents, documentKinds[:], "document")
	slices.SortStableFunc(found, func(a, b Finding) int { return a.Start - b.Start })
	return found
}

// appendSpans joins the spans of one kind that overlap, as those from neighbouring windows and passages may.
func appendSpans(found []Finding, spans []words.Span, kinds []Kind, rule string) []Finding {
	for _, s := range spans {
		if n := len(found) - 1; n >= 0 && found[n].Kind == kinds[s.Class] && s.Start < found[n].End {
			found[n].Start, found[n].End = min(found[n].Start, s.Start), max(found[n].End, s.End)
			continue
		}
		found = append(found, Finding{Kind: kinds[s.Class], Start: s.Start, End: s.End, Rule: rule})
	}
	return found
}

// Ordinary reports whether value is an everyday word or a common word of code, in any letter case: Will, postgres, 高兴.
// Such a value is too likely to mean something else to be hidden where no detector found it.
func Ordinary(value string) bool {
	if strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return false
	}
	flags := words.Embedded().Find(value).Flags
	// Dictionaries also list "john" and "smith", but as a rare word each is far more often the name.
	usualName := flags&(words.TopGiven|words.TopSurname|words.Capitalised) != 0
	return flags&(words.Frequent|words.Code) != 0 || flags&words.Common != 0 && !usualName
}
