package tagger

import (
	"strings"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// The marks that may stand between two tokens of one value.
var innerMarks = [classes]string{
	Person:  ".-'=" + string(rune(words.MiddleDot)),
	Address: `.-',/\#():&` + string([]rune{words.MiddleDot, words.ListComma, words.Dash}),
}

// continues reports whether a value of the class can go on from one token to the next. Whatever the network says,
// none goes on into the next sentence, table cell or string: a marker would replace what parts them, too.
func continues(class int, before, next *words.Token) bool {
	gap := next.Gap
	widest := [classes]words.Space{Person: words.OneSpace, Address: words.Newline}[class]
	if next.Shape == words.End || gap.Widest > widest || gap.Widest == words.Column {
		return false
	}
	if gap.First == 0 {
		return true
	}
	inner := innerMarks[class]
	return strings.IndexByte(inner, gap.First) >= 0 && strings.IndexByte(inner, gap.Last) >= 0 && !endsSentence(class, before, next)
}

// endsSentence reports whether a period between the tokens may be a full stop. One after an initial is not, nor one
// in "Jl. Sudirman" or "Hauptstr. 5". In doubt it is: a value cut in two is still hidden.
func endsSentence(class int, before, next *words.Token) bool {
	switch {
	case next.Gap.Last != '.' || next.Gap.After == words.NoSpace:
		return false
	case class == Person:
		return before.Length > 2 || before.Length == 2 && before.Is(words.Given|words.Surname)
	case before.Shape.IsNumber():
		return true
	}
	isAbbreviation := before.Length <= 3 && before.Shape != words.Upper && before.Shape != words.Mixed || before.Length == 1
	return !isAbbreviation && !next.Shape.IsNumber()
}
