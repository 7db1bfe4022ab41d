// Package model is the complexity classifier's reading of one text: its features, and the sums over their weights.
package model

import (
	"encoding/binary"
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

// A Model is a header of float32s (each lane's scale, then the Outcome weights of the measures)
// and an open-addressed table whose slots hold a 16-bit mark of a feature and its weights as int8s.
// It is read in place.
type Model string

const (
	headerBytes = 4 * (Lanes + Measures)
	slotBytes   = 2 + Lanes
)

// An Estimate is what the model makes of a text.
type Estimate struct {
	Classes [Classes]float64 // probabilities
	Gain    float64          // the share of answers that a strong model improves, roughly
}

// Estimate reads text.
func (m Model) Estimate(text string) Estimate {
	var f Features
	f.Read(text)
	var scale, total Weights
	for lane := range scale {
		scale[lane] = m.number(lane)
	}
	all, gated := 0.0, 0.0
	for i := range f.Clauses() {
		keys := f.Clause(i)
		sums, size := m.sum(keys), float64(len(keys))
		gate := Sigmoid(float64(sums[Gate]) * scale[Gate] / math.Sqrt(size))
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
	outcome := total[Outcome] / Norm(all)
	for i, measure := range f.Measures {
		outcome += measure * m.number(Lanes+i)
	}
	exam := Sigmoid(total[Exam] / Norm(all))
	e.Gain = exam*outcome + (1-exam)*priorRange*Sigmoid(total[Prior]/Norm(gated))
	return e
}

// priorRange puts the labelled gains on the scale of the recorded ones.
const priorRange = 0.45

// Norm is what a sum over so many features is divided by.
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

func (m Model) number(i int) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32([]byte(m[4*i : 4*i+4]))))
}

// place returns the offset in a table at which the search for key starts, and its mark. Mark 0 is a free slot.
func place(key uint32, tableBytes int) (at int, mark uint16) {
	return int(uint64(key*0x9E3779B1)*uint64(tableBytes/slotBytes)>>32) * slotBytes, max(uint16(key), 1)
}

func (m Model) sum(keys []uint32) (sums [Lanes]int32) {
	table := m[headerBytes:]
	for _, key := range keys {
		for at, mark := place(key, len(table)); ; at += slotBytes {
			if at == len(table) {
				at = 0
			}
			slot := table[at : at+slotBytes]
			found := uint16(slot[0]) | uint16(slot[1])<<8
			if found == mark {
				for lane := range sums {
					sums[lane] += int32(int8(slot[2+lane]))
				}
			}
			if found == mark || found == 0 {
				break
			}
		}
	}
	return sums
}

// A Feature is a key with its weights.
type Feature struct {
	Key     uint32
	Weights Weights
}

// Pack quantises features into a model. Those that come first are found fastest.
func Pack(features []Feature, measures [Measures]float64) Model {
	var scale Weights
	for _, f := range features {
		for lane, w := range f.Weights {
			scale[lane] = max(scale[lane], math.Abs(w)/math.MaxInt8, 1e-9)
		}
	}
	var header []byte
	for _, number := range append(scale[:], measures[:]...) {
		header = binary.LittleEndian.AppendUint32(header, math.Float32bits(float32(number)))
	}
	table := make([]byte, (len(features)*3/2+1)*slotBytes)
	for _, f := range features {
		at, mark := place(f.Key, len(table))
		for binary.LittleEndian.Uint16(table[at:]) != 0 {
			at = (at + slotBytes) % len(table)
		}
		binary.LittleEndian.PutUint16(table[at:], mark)
		for lane, w := range f.Weights {
			table[at+2+lane] = byte(int8(math.Round(w / scale[lane])))
		}
	}
	return Model(append(header, table...))
}
