package tagger

import (
	"iter"
	"slices"

	"github.com/sluice-proxy/sluice/detect/internal/nn"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// The margins, in the network's fixed point, at which a span is a finding by itself. A lone word may as well be a brand
// or a village, above all one that no list has as a name. Two that read like a name seldom are.
const (
	sureWord       = 7 * nn.One / 2
	sureListedWord = 2 * nn.One
	sureName       = 0
	sureAddress    = 3 * nn.One
)

// The margins at which a span is a finding within company tokens of a sure one. Personal details come together, and
// a text that is changed anyway loses little by one more marker.
const (
	likelyName    = -nn.One
	likelyAddress = 3 * nn.One / 2
	company       = 60
)

func (s span) isLikely() bool {
	return s.margin >= likelyAddress || s.class == Person && s.margin >= likelyName
}

func (s span) isSure(tokens []words.Token) bool {
	switch first := &tokens[s.first]; {
	case s.class == Address:
		return s.margin >= sureAddress
	case s.first < s.last && !first.Shape.IsCharacter():
		return s.margin >= sureName
	case first.Is(words.Given|words.Surname) || first.Phrase&(words.InGiven|words.InSurname) != 0:
		return s.margin >= sureListedWord
	}
	return s.margin >= sureWord
}

// isProduct reports whether a name is a listed product followed by everyday words that are nobody's name, as
// "Claude Opus" is. The lexicon cannot list editions that came after it, and agents name theirs in every prompt.
func (s span) isProduct(tokens []words.Token) bool {
	mayBeName := func(t words.Token) bool {
		return t.Shape != words.Capital || !t.Is(words.Everyday) || t.Is(words.Given|words.Surname)
	}
	return s.class == Person && s.first < s.last && tokens[s.first].Is(words.Thing) &&
		!slices.ContainsFunc(tokens[s.first+1:s.last+1], mayBeName)
}

// believed yields the spans that are sure, and the likely ones near them.
func believed(spans []span, tokens []words.Token) iter.Seq[span] {
	return func(yield func(span) bool) {
		previous, next := -1, 0 // the nearest sure spans on either side
		for i, s := range spans {
			for next < len(spans) && (next < i || !spans[next].isSure(tokens)) {
				next++
			}
			if next == i {
				previous = i
			}
			near := previous >= 0 && s.first-spans[previous].last <= company || next < len(spans) && spans[next].first-s.last <= company
			if near && s.isLikely() && !yield(s) {
				return
			}
		}
	}
}
