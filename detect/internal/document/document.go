// Package document finds someone's medical record, pay slip or financial statement. Terms of one topic that stand
// close together mark a passage, and a small network judges it by the kinds of term in it and how they are arranged.
package document

import (
	_ "embed"
	"math/bits"
	"slices"

	"github.com/sluice-proxy/sluice/detect/internal/hashnet"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// The classes of a document.
const (
	Medical = 1 + iota
	Payroll
	Financial
)

const (
	sure = 0.65
	// In tokens: the widest gap between two terms of a passage, the most from its first term to its last, and how
	// much is read on either side to learn what the writer wants.
	maxGap    = 32
	maxLength = 160
	context   = 24
)

// Embedded is the trained model.
//
//go:embed model.bin
var Embedded string

// Find appends the private passages that begin among the window's own tokens, in order of their starts.
func Find(found []words.Span, net hashnet.Net, w *words.Window) []words.Span {
	for from, to := range passages(w) {
		var buffer [maxFeatures]hashnet.Feature
		p := net.Predict(features(buffer[:0], w.Tokens[from:to]))
		if 1-p[0] < sure {
			continue
		}
		class := slices.Index(p[1:], slices.Max(p[1:])) + 1
		if class != Medical || !isNobodysRecord(w.Text, w.Tokens[from:to]) {
			found = append(found, words.Span{Class: class, Start: w.Tokens[from].Start, End: w.Tokens[to-1].End})
		}
	}
	return found
}

// passages yields the token ranges that are worth judging.
func passages(w *words.Window) func(yield func(from, to int) bool) {
	return func(yield func(from, to int) bool) {
		end := len(w.Tokens) - words.Reach
		for i := w.From; i < w.To; i++ {
			if !topical(w.Tokens[i].Concept) {
				continue
			}
			var medical, money evidence
			last, amounts := i, 0
			for j := i; j < min(end, i+maxLength, last+maxGap); j++ {
				switch t := &w.Tokens[j]; {
				case t.Shape == words.Number:
					// A bare number may be an offset or a year, unless it follows a term.
					if s := symbol(w.Tokens, j); s == amount || s == largeNumber && j-last <= words.Reach {
						amounts++
					}
				case !topical(t.Concept):
				case t.Concept < words.FirstMoney:
					medical.add(t, t.Concept < words.WeakMedical)
					last = j
				default:
					money.add(t, t.Concept < words.WeakMoney)
					last = j
				}
			}
			if (medical.enough() || money.weight >= 3 && amounts >= 2) &&
				!yield(max(i-context, words.Reach), min(last+context, end)) {
				return
			}
			// A passage that was cut short overlaps the next, so that a document across the cut is seen whole.
			i = min(last, i+maxLength-maxGap*2)
		}
	}
}

func topical(c words.Concept) bool { return c != 0 && c < words.FirstNeutral }

// evidence weighs the distinct terms of one topic.
type evidence struct {
	terms    termSet
	weight   int
	concepts uint64 // a bit for each
}

func (e *evidence) add(t *words.Token, telling bool) {
	if !e.terms.add(t) {
		return
	}
	e.concepts |= 1 << t.Concept
	if e.weight++; telling {
		e.weight++
	}
}

// enough asks more of terms of a single concept, as two may be spellings of one product's name (X-Ray, xray).
// Only lab results come without any other kind of term.
func (e *evidence) enough() bool {
	return e.weight >= 6 || e.weight >= 3 && (bits.OnesCount64(e.concepts) > 1 || e.concepts == 1<<words.Lab)
}

// A termSet remembers terms approximately: two may be taken for one.
type termSet [8]uint64

// add reports whether the term is new.
func (s *termSet) add(t *words.Token) bool {
	h := hashnet.Hash(int(t.Concept), t.Key)
	word, bit := &s[h>>6&7], uint64(1)<<(h&63)
	added := *word&bit == 0
	*word |= bit
	return added
}

// Examples turns a window into training examples. A passage that lies mostly in a labelled span has that span's class.
func Examples(w *words.Window, labels []words.Span) []hashnet.Example {
	var examples []hashnet.Example
	for from, to := range passages(w) {
		class := 0
		for _, l := range labels {
			inside := min(l.End, w.Tokens[to-1].End) - max(l.Start, w.Tokens[from].Start)
			if inside > min(200, (l.End-l.Start)/2) {
				class = l.Class
			} else if inside > 0 && class == 0 {
				class = words.Unsure
			}
		}
		if class != words.Unsure {
			examples = append(examples, hashnet.Example{Features: features(nil, w.Tokens[from:to]), Class: class})
		}
	}
	return examples
}
