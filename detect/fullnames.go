package detect

import (
	"context"
	"slices"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// FullNames returns a detector of a known given name and a second word with a capital, unless they name somebody
// famous, a place or a product. A family name alone counts after a form of address such as Mrs.
//
// [Builtin] goes by the words around a name, and may take "What happened with Sierra Valenzuela?" for a question about
// a public figure. This one goes by the name alone, so it agrees with itself between a document and a question about it.
// It also hides more lesser-known public figures.
func FullNames() Detector { return fullNames{} }

type fullNames struct{}

var formsOfAddress = []string{"Mr ", "Mr. ", "Mrs ", "Mrs. ", "Ms ", "Ms. ", "Mme ", "Sra. ", "Sig. ", "Mevr. ", "Dhr. "}

func (fullNames) Detect(ctx context.Context, text string) (found []Finding, err error) {
	words.Embedded.Scan(text, func(w *words.Window) {
		for i := w.From; i < min(w.To, len(w.Tokens)-1); i++ {
			first, family := &w.Tokens[i], &w.Tokens[i+1]
			if isFullName(first, family) {
				found = append(found, Finding{Kind: Person, Start: first.Start, End: family.End, Rule: "full-name"})
			} else if family.Shape == words.Capital && family.Phrase&words.InFamous == 0 && slices.Contains(formsOfAddress, text[first.Start:family.Start]) {
				found = append(found, Finding{Kind: Person, Start: family.Start, End: family.End, Rule: "full-name"})
			}
		}
	})
	return found, ctx.Err()
}

// inKnownPhrase marks a word of the name of a public figure, a product or a place.
const inKnownPhrase = words.InFamous | words.InThing | words.InPlace

func isFullName(given, family *words.Token) bool {
	if given.Shape != words.Capital || !given.Is(words.Given) || family.Shape != words.Capital || !followsSpace(family) {
		return false
	}
	if (given.Phrase|family.Phrase)&inKnownPhrase != 0 {
		return false
	}
	// A title has capitals too. One everyday word is let pass, if the lists know both words well as names.
	switch first, second := given.Is(words.Everyday|words.Code), family.Is(words.Everyday|words.Code); {
	case first:
		return !second && given.Is(words.UsualGiven) && family.Is(words.Surname) && !family.Is(words.Given|words.Famous|words.Place|words.Thing)
	case second:
		return given.Is(words.UsualGiven) && family.Is(words.UsualSurname)
	}
	return true
}

func followsSpace(t *words.Token) bool { return t.Gap.First == 0 && t.Gap.Widest == words.OneSpace }
