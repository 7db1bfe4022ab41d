package detect

import (
	"context"
	"strings"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// ListedNames returns a detector of each word that is listed as somebody's name and as little else, in any letter case.
//
// It is for search. A query such as "okafor refund" has no words around the name that would tell [Builtin] what it is,
// and must still be hidden as its document was. A word that it takes for a name by mistake is taken so in both.
func ListedNames() Detector { return listedNames{} }

type listedNames struct{}

func (listedNames) Detect(ctx context.Context, text string) (found []Finding, err error) {
	words.Embedded.Scan(text, func(w *words.Window) {
		for i := w.From; i < min(w.To, len(w.Tokens)-1); i++ {
			if t := &w.Tokens[i]; isListedName(w.Tokens, i) && !isPeople(text[t.Start:t.End]) {
				found = append(found, Finding{Kind: Person, Start: t.Start, End: t.End, Rule: "listed-name"})
			}
		}
	})
	return found, ctx.Err()
}

func isListedName(tokens []words.Token, i int) bool {
	t, next := &tokens[i], &tokens[i+1]
	switch {
	case !mayBeName(t):
		return false
	case i > 0 && isNamePair(&tokens[i-1], t), isNamePair(t, next), isMostlyName(t):
		return true
	}
	// "What did Brown want?" Only its capital makes this word a name.
	return i > 0 && t.Shape == words.Capital && t.Is(words.UsualSurname) && t.Is(words.Everyday) && !t.Is(words.UsualGiven|words.Place|words.Famous|words.Thing|words.Code) &&
		tokens[i-1].Shape == words.Lower && followsSpace(t) && (next.Shape != words.Capital || !followsSpace(next))
}

// isPeople is for the words that the lists cannot tell from Smith.
func isPeople(word string) bool {
	return strings.EqualFold(word, "French") || strings.EqualFold(word, "Christian")
}

func mayBeName(t *words.Token) bool {
	return t.Shape >= words.Lower && t.Shape <= words.Arabic && t.Length > 1 && t.Phrase&inKnownPhrase == 0
}

// isMostlyName judges a word alone. The list of everyday words has gaps outside English, so a frequent word is likely
// to be one (petit, Mann), unless many lists have it as a name.
func isMostlyName(t *words.Token) bool {
	most := 4
	switch {
	case !t.Is(words.Given|words.Surname) || t.Is(words.Everyday|words.Code|words.Famous|words.Thing) || t.Length < 4 && !t.Is(words.UsualSurname):
		return false
	case t.Is(words.Place) && !t.Is(words.UsualSurname):
		most = 1
	case t.Is(words.UsualSurname) && t.Is(words.Given) && !t.Is(words.Place):
		most = 6
	case t.Is(words.UsualGiven | words.UsualSurname):
		most = 5
	}
	return frequency(t.Entry) <= most
}

// isNamePair reports whether two words are a full name, although one of them alone would be in doubt.
func isNamePair(given, family *words.Token) bool {
	if !mayBeName(given) || !mayBeName(family) || given.Shape != family.Shape || !followsSpace(family) {
		return false
	}
	if !given.Is(words.Given) || given.Is(words.Everyday|words.Code) || frequency(given.Entry) > 6 || frequency(given.Entry) > 4 && !given.Is(words.UsualGiven) {
		return false
	}
	if family.Is(words.Everyday|words.Code) || frequency(family.Entry) > 6 {
		return family.Is(words.UsualSurname)
	}
	return family.Is(words.Surname) || frequency(family.Entry) == 0
}

// frequency says how often a word is written, from 0 to 7.
func frequency(e words.Entry) int {
	return int(e.Flags & (words.Rare | words.Common | words.Frequent) / words.Rare)
}

// Frequent reports whether a word is among the few hundred that some language uses most, even if it is a name too: thanh, petit.
func Frequent(word string) bool {
	return frequency(words.Embedded.Find(word)) == 7
}
