// Package tagger finds the names of private people and street addresses, in any of the languages it was trained on
// and without being told which. A convolutional network judges each token by the words around it.
package tagger

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/sluice-proxy/sluice/detect/internal/nn"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// The classes of a token, in the order of the network's outputs.
const (
	outside = iota
	Person
	Address
	classes
)

//go:embed model.bin
var model string

var net = sync.OnceValue(func() *nn.Net { return nn.MustLoad(model) })

const (
	// reach is how many tokens the network reads on either side of the one that it judges.
	reach = 14
	// slack is how far from a suspect a span may lie. Farther out, the network saw only part of its context.
	slack = 2
)

// A Tagger holds the memory that tagging needs. The zero value is ready to use, by one goroutine at a time.
type Tagger struct {
	bags    []nn.Bag
	scratch nn.Scratch
	path    path
	spans   []span
}

// Find appends the names and addresses that start among the window's own tokens, in order. It looks only around
// the suspects, which are places in w.Tokens, in order.
func (t *Tagger) Find(found []words.Span, w *words.Window, suspects []int) []words.Span {
	t.spans = t.spans[:0]
	for len(suspects) > 0 {
		n := 1
		for n < len(suspects) && suspects[n]-suspects[n-1] <= 2*reach {
			n++
		}
		first, last := suspects[0], suspects[n-1]
		suspects = suspects[n:]
		from, to := max(first-reach, 0), min(last+reach+1, len(w.Tokens))
		t.bags = w.Detailed(t.bags, from, to)
		known := len(t.spans)
		t.spans = t.path.appendSpans(t.spans, w.Tokens[from:to], net().Run(&t.scratch, t.bags), from)
		near := slices.DeleteFunc(t.spans[known:], func(s span) bool {
			return s.last < first-slack || s.first > last+slack || s.isProduct(w.Tokens)
		})
		t.spans = t.spans[:known+len(near)]
	}
	for s := range believed(t.spans, w.Tokens) {
		if s.first >= w.From && s.first < w.To {
			found = append(found, words.Span{Class: s.class, Start: w.Tokens[s.first].Start, End: w.Tokens[s.last].End})
		}
	}
	return found
}
