package tuning

import (
	"math"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// The regression's inputs are numbered: the words, the pairs, the steps of each measure, and the plain numbers.
const (
	steps   = 16
	numbers = 2 + model.Classes

	firstPair   = 1 << 16
	firstStep   = 2 << 16
	firstNumber = firstStep + measures*steps
	allInputs   = firstNumber + numbers
)

// How far each kind of input counts, where all of a prompt's words count 1. docs/classifier.md has the method.
const lengthShare, gainShare, classesShare, stepsShare = 0.08, 0.06, 0.15, 0.7

// An input is one of a prompt's inputs that is not 0.
type input struct {
	at    int32
	value float32
}

// Scaling brings the plain numbers to a mean of 0 and a standard deviation of 1.
type Scaling struct {
	Mean      [numbers]float64 `json:"mean"`
	Deviation [numbers]float64 `json:"deviation"`
}

func (f *Features) numbers() (n [numbers]float64) {
	n[0], n[1] = f.Measures[0], f.Gain
	for i, p := range f.Classes {
		n[2+i] = math.Sqrt(max(p, 0))
	}
	return n
}

func newScaling(outcomes []Outcome) (s Scaling) {
	var squares [numbers]float64
	for i := range outcomes {
		for j, x := range outcomes[i].numbers() {
			s.Mean[j] += x / float64(len(outcomes))
			squares[j] += x * x / float64(len(outcomes))
		}
	}
	const least = 0.02 // a number that hardly varies must not be blown up
	for j, mean := range s.Mean {
		s.Deviation[j] = math.Sqrt(max(squares[j]-mean*mean, 0)) + least
	}
	return s
}

// inputs returns a prompt's inputs. Words and pairs count only if they are known.
func (s *Scaling) inputs(f *Features, known func(at int32) bool) []input {
	row := make([]input, 0, len(f.Words)+len(f.Pairs)+2*measures+numbers)
	for kind, hashes := range [...][]uint16{f.Words, f.Pairs} {
		start := len(row)
		for _, hash := range hashes {
			if at := int32(kind*firstPair) + int32(hash); known(at) {
				row = append(row, input{at: at})
			}
		}
		for i := start; i < len(row); i++ {
			row[i].value = float32(1 / math.Sqrt(float64(len(row)-start)))
		}
	}
	// A measure is shared out between its two nearest steps, so that its effect need not be a straight line.
	for i, measure := range f.Measures {
		step, part := math.Modf(min(max(measure, 0), steps-2))
		at, size := int32(firstStep+i*steps+int(step)), math.Sqrt(stepsShare/measures)
		row = append(row, input{at, float32(size * (1 - part))}, input{at + 1, float32(size * part)})
	}
	for i, x := range f.numbers() {
		share := classesShare / model.Classes
		if i < 2 {
			share = [...]float64{lengthShare, gainShare}[i]
		}
		const farthest = 3
		x = min(max((x-s.Mean[i])/s.Deviation[i], -farthest), farthest)
		row = append(row, input{int32(firstNumber + i), float32(math.Sqrt(share) * x)})
	}
	return row
}
