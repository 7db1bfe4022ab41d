// Package document finds someone's medical record, pay slip or financial statement. A network reads a passage
// together with what stands around it, since the same terms in a general question are nobody's record.
package document

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/sluice-proxy/sluice/detect/internal/gate"
	"github.com/sluice-proxy/sluice/detect/internal/nn"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// The classes of a passage, in the order of the network's outputs.
const (
	harmless = iota
	Medical
	Payroll
	Financial
	classes
)

//go:embed model.bin
var model string

var net = sync.OnceValue(func() *nn.Net { return nn.MustLoad(model) })

const (
	// passage is the most tokens that the network reads at once. A text that fits is read whole, with its question.
	passage = 160
	// Of a longer text it reads a part, with this much context on either side.
	part, context = 136, 12
	// fringe is how many tokens a finding takes in on either side: a document's head seldom tells its subject.
	fringe = 16
	// sure is how far a passage's logit must lie above that of a harmless one.
	sure = nn.One
)

// A Classifier holds the memory that judging passages needs. The zero value is ready to use, by one goroutine at a time.
type Classifier struct {
	bags    []nn.Bag
	scratch nn.Scratch
}

// Find appends the private passages among the suspects that touch the window's own tokens, in order. They may overlap.
func (c *Classifier) Find(found []words.Span, w *words.Window, suspects []gate.Range) []words.Span {
	for _, suspect := range suspects {
		for from, end := max(suspect.From, w.From), min(suspect.To, w.To); from < end; from += part {
			to := min(from+part, end)
			class := c.judge(w, from, to)
			if class == harmless || class == Medical && inExamQuestion(w.Text, w.Tokens[from].Start, w.Tokens[to-1].End) {
				continue
			}
			first, last := max(from-fringe, 0), min(to+fringe, len(w.Tokens))-1
			found = append(found, words.Span{Class: class, Start: w.Tokens[first].Start, End: w.Tokens[last].End})
		}
	}
	return found
}

// judge returns the class of w.Tokens[from:to].
func (c *Classifier) judge(w *words.Window, from, to int) int {
	from, to = max(from-context, 0), min(to+context, len(w.Tokens))
	if len(w.Tokens) <= passage {
		from, to = 0, len(w.Tokens)
	}
	c.bags = w.Detailed(c.bags, from, to)
	logits := net().Classify(&c.scratch, c.bags)[:classes]
	best := slices.Max(logits[Medical:])
	if int(best)-int(logits[harmless]) < sure {
		return harmless
	}
	return slices.Index(logits, best)
}
