package main

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sluice-proxy/sluice/internal/eval"
)

const folds = 5

func split[T any](all []T, fold int) (kept, held []T) {
	for i, item := range all {
		if i%folds == fold {
			held = append(held, item)
		} else {
			kept = append(kept, item)
		}
	}
	return kept, held
}

// crossValidate prints the figures by which settings are chosen.
func crossValidate(c corpus) {
	apgr := map[string]float64{}
	var agreed, confidence, loss float64
	for fold := range folds {
		rest, a := c, newAugmenter(c, 3)
		var prompts []prompt
		var questions []question
		rest.prompts, prompts = split(c.prompts, fold)
		rest.questions, questions = split(c.questions, fold)
		m := fit(rest)
		for _, p := range prompts {
			text, _ := a.dress(p)
			classes := m.Estimate(text).Classes
			top := slices.Max(classes[:])
			if classes[p.class] == top {
				agreed++
			}
			confidence, loss = confidence+top, loss-math.Log(classes[p.class])
		}
		outcomes := map[string][]eval.Outcome{}
		for _, q := range questions {
			outcomes[q.Source] = append(outcomes[q.Source], eval.Outcome{Score: m.Estimate(q.Text).Gain, Weak: q.Weak, Strong: q.Strong})
		}
		for source, rows := range outcomes {
			apgr[source] += eval.APGR(rows) / folds
		}
	}
	n := float64(len(c.prompts))
	fmt.Printf("agreement %.3f, mean confidence %.3f, log loss %.3f\n", agreed/n, confidence/n, loss/n)
	for _, source := range slices.Sorted(maps.Keys(apgr)) {
		fmt.Printf("APGR on %s %.3f\n", source, apgr[source])
	}
}
