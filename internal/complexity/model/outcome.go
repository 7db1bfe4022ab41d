package model

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"
)

// Measures is how many numbers describe a question besides its features.
const Measures = 6

// relationWords give one quantity in terms of another, which adds a step to a word problem.
//
//go:embed relations.txt
var relationWords string

var relations = sync.OnceValue(func() (keys []uint32) {
	for word := range strings.FieldsSeq(relationWords) {
		keys = append(keys, WordKey(word))
	}
	return keys
})

// Question returns what predicts the recorded gain on an exam question, and uses up f.
// A word problem of one line has the first half of the measures and no features: too few were recorded to learn those.
// Any other question has the second half, and its distinct features.
func (f *Features) Question() (measures [Measures]float64, keys []uint32) {
	var seen [512]uint64
	related, steps := relations(), 0.0
	keys = f.keys[:0]
	for _, key := range f.All() {
		if slices.Contains(related, key) {
			steps++
		}
		if word, bit := &seen[key>>23], uint64(1)<<(key%64); *word&bit == 0 {
			*word |= bit
			keys = append(keys, key)
		}
	}
	half := measures[Measures/2:]
	if f.oneLine {
		half, keys = measures[:], nil
	}
	const usualBytes = 200
	half[0], half[1], half[2] = 1, math.Log(float64(f.bytes+1)/usualBytes), math.Log1p(steps)
	return measures, keys
}

func (m Model) outcome(f *Features) float64 {
	measures, keys := f.Question()
	gain := float64(m.sum(keys)[Outcome]) * m.number(Outcome) / Norm(float64(len(keys)))
	for i, measure := range measures {
		gain += measure * m.number(Lanes+i)
	}
	return gain
}
