// Package gate is the cheap first look at a text. A tiny network reads every token and points out the few that could
// be part of a name, an address or a private document. Only those reach the larger networks, which is what makes
// ordinary prose and code fast to scan.
package gate

import (
	_ "embed"
	"sync"

	"github.com/sluice-proxy/sluice/detect/internal/nn"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

//go:embed model.bin
var model string

var net = sync.OnceValue(func() *nn.Net { return nn.MustLoad(model) })

// The logits above which the gate lets tokens through. What it stops is never looked at again, so they are low.
const (
	valueThreshold    = -3 * nn.One / 2
	documentThreshold = -nn.One
)

// A Range is a window's Tokens[From:To].
type Range struct{ From, To int }

// Suspects are the parts of a window that deserve a closer look. The zero value is ready to use, and can be reused.
type Suspects struct {
	// Values are the tokens that may be in a name or an address, in order.
	Values []int
	// Documents are the stretches that may be in a private document, in order.
	Documents []Range

	bags    []nn.Bag
	scratch nn.Scratch
}

// block is how many tokens are judged together for a document, since no single word makes one.
const block = 16

// Read finds the suspects among all the window's tokens.
func (s *Suspects) Read(w *words.Window) {
	s.bags = w.Brief(s.bags)
	logits := net().Run(&s.scratch, s.bags)
	s.Values, s.Documents = s.Values[:0], s.Documents[:0]
	sum := 0                    // of the last block of tokens
	tokens := len(w.Tokens) - 1 // the last is the text's end, or another window's
	for i := range tokens {
		row := logits.Row(i)
		if row[0] > valueThreshold {
			s.Values = append(s.Values, i)
		}
		if sum += int(row[1]); i >= block {
			sum -= int(logits.Row(i - block)[1])
		}
		if from := max(i+1-block, 0); sum > documentThreshold*(i+1-from) && (i+1 >= block || i+1 == tokens) {
			s.addDocument(Range{from, i + 1})
		}
	}
}

// addDocument joins stretches that lie close together: a document has lines that say nothing of its subject.
func (s *Suspects) addDocument(r Range) {
	if last := len(s.Documents) - 1; last >= 0 && r.From <= s.Documents[last].To+2*block {
		s.Documents[last].To = r.To
		return
	}
	s.Documents = append(s.Documents, r)
}
