package hashnet

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// An Example is an input with its right class.
type Example struct {
	Features []Feature
	Class    int
}

// Options shape a training run.
type Options struct {
	Rows    int // how many features are told apart: a power of two, at most 65,536
	Epochs  int
	Rate    float32
	Decay   float32 // how strongly weights are drawn towards zero
	Dropout float32 // the share of features withheld at each step, so that no single one is relied on
}

// caution keeps a row's first steps small, so that a feature seen only a few times counts for little.
const caution = 30

type trainer struct {
	rows   [][width]float32
	seen   []float32 // per row, the sum of its squared gradients (AdaGrad)
	output [width][Classes]float32
}

// Train fits a network to the examples, which it shuffles. The same input gives the same network.
func Train(examples []Example, o Options) Net {
	random := rand.New(rand.NewPCG(1, 1))
	t := trainer{rows: make([][width]float32, o.Rows), seen: make([]float32, o.Rows)}
	for i := range t.rows {
		for unit := range width {
			t.rows[i][unit] = (random.Float32() - 0.5) / scale // rounds to zero in a row that is never trained
		}
	}
	for unit := range t.output {
		for class := range Classes {
			t.output[unit][class] = random.Float32() - 0.5
		}
	}
	var kept []int
	steps, step := float32(o.Epochs*len(examples)), float32(0)
	for range o.Epochs {
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for _, e := range examples {
			kept = kept[:0]
			for _, f := range e.Features {
				if random.Float32() >= o.Dropout {
					kept = append(kept, int(f)&(o.Rows-1))
				}
			}
			t.learn(kept, e.Class, o.Rate*(1-step/steps), o.Decay)
			step++
		}
	}
	return t.encode(1 - o.Dropout)
}

func (t *trainer) learn(rows []int, class int, rate, decay float32) {
	var hidden, gradient [width]float32
	for _, r := range rows {
		for unit, w := range &t.rows[r] {
			hidden[unit] += w
		}
	}
	var scores [Classes]float32
	for unit, h := range hidden {
		for c, w := range t.output[unit] {
			scores[c] += max(h, 0) * w
		}
	}
	miss := softmax(scores)
	if miss[class]--; miss[class] > -0.002 {
		return
	}
	var size float32
	for unit, h := range hidden {
		if h <= 0 {
			continue
		}
		for c, m := range miss {
			gradient[unit] += m * t.output[unit][c]
			t.output[unit][c] -= rate / 100 * m * h
		}
		size += gradient[unit] * gradient[unit] / width
	}
	for _, r := range rows {
		t.seen[r] += size
		step := rate / float32(math.Sqrt(float64(t.seen[r]+caution)))
		row := &t.rows[r]
		for unit, g := range &gradient {
			row[unit] -= step * (g + decay*row[unit])
		}
	}
}

// encode quantises the network. Predict sees every feature, so each counts for the share that training kept.
func (t *trainer) encode(kept float32) Net {
	quantise := func(w, limit float32) int { return int(math.Round(float64(min(max(w, -limit), limit)))) }
	var data []byte
	for _, unit := range t.output {
		for _, w := range unit {
			data = binary.LittleEndian.AppendUint16(data, uint16(quantise(w*kept*outputScale, math.MaxInt16)))
		}
	}
	for _, row := range t.rows {
		for _, w := range row {
			data = append(data, byte(quantise(w*scale, math.MaxInt8)+zero))
		}
	}
	return Net(data)
}
