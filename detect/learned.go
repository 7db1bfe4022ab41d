package detect

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/sluice-proxy/sluice/detect/internal/document"
	"github.com/sluice-proxy/sluice/detect/internal/gate"
	"github.com/sluice-proxy/sluice/detect/internal/tagger"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

const taggerRule, documentRule = "tagger", "document"

var (
	taggerKinds   = [...]Kind{tagger.Person: Person, tagger.Address: Address}
	documentKinds = [...]Kind{document.Medical: Medical, document.Payroll: Payroll, document.Financial: Financial}
)

// models is the working memory of the trained models.
type models struct {
	suspects   gate.Suspects
	tagger     tagger.Tagger
	classifier document.Classifier
}

var idleModels = sync.Pool{New: func() any { return new(models) }}

// learned returns what the trained models find: names and street addresses, then private documents.
func learned(text string) []Finding {
	m := idleModels.Get().(*models)
	defer idleModels.Put(m)
	var valueSpans, documentSpans []words.Span
	// What follows a page break, such as a file's properties, says nothing about the words before it.
	start := 0
	for page := range strings.SplitSeq(text, "\f") {
		values, documents := len(valueSpans), len(documentSpans)
		words.Embedded.Scan(page, func(w *words.Window) {
			m.suspects.Read(w)
			valueSpans = m.tagger.Find(valueSpans, w, m.suspects.Values)
			documentSpans = m.classifier.Find(documentSpans, w, m.suspects.Documents)
		})
		move(valueSpans[values:], start)
		move(documentSpans[documents:], start)
		start += len(page) + 1
	}
	found := appendSpans(nil, valueSpans, taggerKinds[:], taggerRule)
	return appendSpans(found, documentSpans, documentKinds[:], documentRule)
}

func move(spans []words.Span, by int) {
	for i := range spans {
		spans[i].Start += by
		spans[i].End += by
	}
}

// appendSpans joins the spans of one kind that overlap, as those from neighbouring windows and passages may.
func appendSpans(found []Finding, spans []words.Span, kinds []Kind, rule string) []Finding {
	found = slices.Grow(found, len(spans))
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
	isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	return isWord && words.Embedded.Find(value).Is(words.Everyday|words.Code)
}

// WellKnown reports whether a phrase, in any letter case, names a public figure, a place, a product or a work: Margaret Thatcher, Victoria Falls.
func WellKnown(phrase string) bool {
	return words.Embedded.Find(phrase).Is(words.Famous | words.Place | words.Thing)
}
