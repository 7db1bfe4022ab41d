// Package model is the complexity classifier's reading of one text: its features, and the sums over their weights.
package model

import (
	"math"
)

// Each feature has one weight in each lane. The first lanes are the classes.
const (
	Simple = iota
	Medium
	Complex
	Research
	Reasoning
	FollowUp // the text only carries on earlier work, as "yes, do it" does

	Gate    // how far a clause states the task, and is not pasted material
	Prior   // the gain from a strong model, as labelled
	Outcome // the gain, as recorded on exam questions
	Exam    // how far the text is like those questions
	Lanes

	Classes = Gate
)

// Weights holds one number for each lane.
type Weights = [Lanes]float64

// An Estimate is what the model makes of a text.
type Estimate struct {
	Classes [Classes]float64 // probabilities
	Gain    float64          // the share of answers that a strong model improves, roughly
}

// Estimate reads text.
func (m Model) Estimate(text string) Estimate {
	var f Features
	f.Read(text)
	m.fetch(f.All())
	var scale, total Weights
	for lane := range scale {
		scale[lane] = m.number(lane)
	}
	all, gated := 0.0, 0.0
	for i := range f.Clauses() {
		keys := f.Clause(i)
		sums, size := m.sum(keys), float64(len(keys))
		gate := Sigmoid(float64(sums[Gate]) * scale[Gate] / math.Sqrt(size))
		gate *= gate // squared, or many clauses with a middling gate would outweigh the task
		for lane, sum := range sums {
			if lane < Outcome {
				total[lane] += gate * float64(sum) * scale[lane]
			} else {
				total[lane] += float64(sum) * scale[lane]
			}
		}
		all, gated = all+size, gated+gate*gate*size
	}
	var e Estimate
	for class := range e.Classes {
		e.Classes[class] = total[class] / Norm(gated)
	}
	Softmax(e.Classes[:])
	e.Gain = priorRange * Sigmoid(total[Prior]/Norm(gated))
	if exam := Sigmoid(total[Exam] / Norm(all)); exam > 0.02 {
		e.Gain += exam * (m.outcome(&f) - e.Gain)
	}
	return e
}

// priorRange puts the labelled gains on the scale of the recorded ones.
const priorRange = 0.45

// Norm returns the divisor that normalises a sum over the given number of features.
func Norm(features float64) float64 { return math.Sqrt(features + 1) }

// Sigmoid maps any number to between 0 and 1.
func Sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Softmax turns logits into probabilities, in place.
func Softmax(p []float64) {
	top, sum := math.Inf(-1), 0.0
	for _, logit := range p {
		top = max(top, logit)
	}
	for i := range p {
		p[i] = math.Exp(p[i] - top)
		sum += p[i]
	}
	for i := range p {
		p[i] /= sum
	}
}
