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

// mayRelate has a bit set for each key in relations, so that nearly all other keys skip the search.
var mayRelate = sync.OnceValue(func() *keySet {
	set := new(keySet)
	for _, key := range relations() {
		set.add(key)
	}
	return set
})

// A keySet remembers keys approximately: two may be taken for one.
type keySet [512]uint64

func (s *keySet) has(key uint32) bool { return s[key>>23]>>(key%64)&1 != 0 }

func (s *keySet) add(key uint32) { s[key>>23] |= 1 << (key % 64) }

// Question returns what predicts the recorded gain on an exam question, and uses up f.
// A word problem of one line has the first half of the measures and no features: too few were recorded to learn those.
// Any other question has the second half, and its distinct features.
func (f *Features) Question() (measures [Measures]float64, keys []uint32) {
	var seen keySet
	related, steps, distinct := mayRelate(), 0.0, 0
	for _, key := range f.All() {
		if related.has(key) && slices.Contains(relations(), key) {
			steps++
		}
		if f.keys[distinct] = key; !seen.has(key) {
			distinct++
		}
		seen.add(key)
	}
	keys = f.keys[:distinct]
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
