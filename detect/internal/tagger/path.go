package tagger

import (
	"slices"

	"github.com/sluice-proxy/sluice/detect/internal/nn"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// These are logits, in the network's fixed point.
const (
	// lean favours a value over ordinary text, since half a name or address is a leak.
	lean = 3 * nn.One / 2
	// switchCost keeps one doubtful token from breaking a span in two.
	switchCost = nn.One / 2
)

// A span is tokens[first:last+1].
type span struct {
	class, first, last int
	// margin is how far its surest token favours the class over ordinary text.
	margin int
}

// A path is the likeliest class of each token.
type path struct {
	classes []uint8
	// previous holds, for each token and each class it may have, the best class for the token before.
	previous [][classes]uint8
}

// find is Viterbi's algorithm.
func (p *path) find(logits nn.Output, tokens int) {
	p.previous = slices.Grow(p.previous[:0], tokens)[:tokens]
	var scores [classes]int
	best := uint8(outside)
	for i := range tokens {
		switched, switchedFrom := scores[best]-switchCost, best
		for class := range uint8(classes) {
			if p.previous[i][class] = class; switched > scores[class] {
				scores[class], p.previous[i][class] = switched, switchedFrom
			}
			scores[class] += int(logits.Row(i)[class])
		}
		scores[outside] -= lean
		best = uint8(slices.Index(scores[:], slices.Max(scores[:])))
	}
	p.classes = slices.Grow(p.classes[:0], tokens)[:tokens]
	for i := tokens - 1; i >= 0; i-- {
		p.classes[i], best = best, p.previous[i][best]
	}
}

// appendSpans appends the runs of tokens that may be a name or an address. Their places count from offset.
func (p *path) appendSpans(spans []span, tokens []words.Token, logits nn.Output, offset int) []span {
	p.find(logits, len(tokens))
	for i, class := range p.classes {
		if class == outside || tokens[i].Shape == words.End {
			continue
		}
		row := logits.Row(i)
		margin := int(row[class]) - int(row[outside])
		if i > 0 && p.classes[i-1] == class && continues(int(class), &tokens[i-1], &tokens[i]) {
			s := &spans[len(spans)-1]
			s.last, s.margin = offset+i, max(s.margin, margin)
		} else {
			spans = append(spans, span{int(class), offset + i, offset + i, margin})
		}
	}
	return spans
}
