package main

import (
	"math"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// Chosen by cross-validation.
const (
	outcomePenalty, examPenalty = 7, 0.3
	vectorScale, measureScale   = 0.5, 3
	examLogit                   = 8
)

// fitOutcomes learns the recorded gains, and returns the weights of the measures.
func fitOutcomes(v *vocabulary, questions []question) (weights [model.Measures]float64) {
	var d design
	var f model.Features
	for _, q := range questions {
		f.Read(q.Text)
		measures, keys := f.Question()
		d.add(v, keys, measures, q.Strong-q.Weak)
	}
	w := d.fit(v, model.Outcome, outcomePenalty, func(uses float64) float64 {
		if uses < 2 {
			return 0
		}
		rarity := math.Log(1+float64(len(questions))/uses) / 5
		return rarity * rarity
	})
	for i := range weights {
		weights[i] = w[len(w)-model.Measures+i] * measureScale
	}
	return weights
}

// fitExam learns to tell the texts for which the recorded gains hold.
func fitExam(v *vocabulary, c corpus) {
	const perSource = 3000 // so that a small source is not drowned
	var d design
	var f model.Features
	add := func(text string, target float64) {
		f.Read(text)
		d.add(v, f.All(), [model.Measures]float64{}, target)
	}
	sources := map[string]float64{}
	for _, q := range c.questions {
		sources[q.Source]++
	}
	a := newAugmenter(c, 2)
	for _, q := range c.questions {
		for times := max(perSource/sources[q.Source], 1); a.chance(times); times-- {
			add(q.Text, examLogit)
		}
	}
	for _, p := range c.prompts {
		text, _ := a.dress(p)
		add(text, -examLogit)
	}
	d.fit(v, model.Exam, examPenalty, func(uses float64) float64 {
		if uses < 12 { // common features are enough, and leave room in the table
			return 0
		}
		return 1
	})
}
