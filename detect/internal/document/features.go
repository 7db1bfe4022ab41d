package document

import (
	"math/bits"

	"github.com/sluice-proxy/sluice/detect/internal/hashnet"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

const maxFeatures = 2 * (maxLength + 2*context)

// A symbol is a token's concept, or one of the kinds of figure and name that follow the concepts.
const (
	smallNumber = 56 + iota
	largeNumber
	decimal
	amount
	date
	name
	identifier
	symbols
)

// The kinds of feature.
const (
	bias = iota
	count
	pair
	density
)

// features describes a passage by its symbols alone. No word counts by its spelling, so that a record about an
// illness or from a bank that training never showed looks like those that it did.
func features(list []hashnet.Feature, tokens []words.Token) []hashnet.Feature {
	var terms termSet
	var counts [symbols]uint
	var paired [symbols][2]uint64
	var code, lines, questions, columns, plain uint
	previous, previousAt := 0, -words.Margin
	list = append(list, hashnet.Hash(bias, 0))
	for i := range tokens {
		t := &tokens[i]
		if t.Gap&(words.Operator|words.Underscore) != 0 || t.Gap == words.Opening || t.Shape == words.Camel ||
			t.Gap == words.Period && t.Shape < words.Han {
			code++
		}
		if t.Gap&^(words.Space|words.Comma) != 0 {
			lines += uint(bits.OnesCount32(uint32(t.Gap & words.Newline)))
			questions += uint(bits.OnesCount32(uint32(t.Gap & words.Question)))
			columns += min(1, uint(t.Gap&(words.Colon|words.Column)))
		}
		s := symbol(tokens, i)
		if s == 0 {
			plain++
			continue
		}
		if s >= smallNumber || terms.add(t) {
			// Counts are told at 1, 2, 3, 4, 8 and 16, each feature adding to those before.
			if counts[s]++; counts[s] <= 4 || counts[s] == 8 || counts[s] == 16 {
				list = append(list, hashnet.Hash(count, uint64(s)<<8|uint64(counts[s])))
			}
		}
		if distance := i - previousAt; distance <= 4 {
			adjacent := 0
			if distance == 1 || t.Phrase == 0 && tokens[i-1].Phrase > 1 {
				adjacent = 1
			}
			if seen := &paired[previous][adjacent]; *seen&(1<<s) == 0 {
				*seen |= 1 << s
				list = append(list, hashnet.Hash(pair, uint64(previous<<16|s<<8|adjacent)))
			}
		}
		previous, previousAt = s, i
	}
	for kind, n := range [...]uint{code, lines, questions, columns, plain} {
		for level := range bits.Len(n * 32 / uint(len(tokens))) {
			list = append(list, hashnet.Hash(density, uint64(kind<<8|level)))
		}
	}
	return list
}

func symbol(tokens []words.Token, i int) int {
	t := &tokens[i]
	if t.Concept != 0 {
		return int(t.Concept)
	}
	if t.Shape == words.Capital && t.Is(words.Given) && !t.Is(words.Frequent|words.Famous) {
		return name
	}
	if t.Shape != words.Number || continues(tokens, i) {
		return 0
	}
	switch {
	case t.End-t.Start > 8:
		return identifier
	case t.Gap&words.Currency != 0 && (t.End-t.Start > 2 || continues(tokens, i+1)):
		return amount
	case !continues(tokens, i+1):
		if t.End-t.Start > 2 {
			return largeNumber
		}
		return smallNumber
	case tokens[i+1].Gap&(words.Hyphen|words.Slash) != 0:
		return date
	case tokens[i+1].End-tokens[i+1].Start == 1, tokens[i+1].End-tokens[i+1].Start > 3:
		return decimal
	}
	return amount
}

// continues reports whether token i is a later group of digits in a figure or a date, not the next cell of a row.
func continues(tokens []words.Token, i int) bool {
	if i == 0 || i >= len(tokens) || tokens[i].Shape != words.Number || tokens[i-1].Shape != words.Number {
		return false
	}
	t, before := &tokens[i], &tokens[i-1]
	if t.Gap == words.Comma {
		afterCents := before.Gap&(words.Period|words.Hyphen|words.Slash) != 0 && before.Gap&words.Space == 0 && before.End-before.Start == 2
		return t.End-t.Start <= 3 && !afterCents
	}
	return t.Gap == words.Period || t.Gap == words.Hyphen || t.Gap == words.Slash
}
