package tuning

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sluice-proxy/sluice/internal/complexity"
)

// An Outcome is a prompt with the marks that a weak and a strong model earned on it.
type Outcome struct {
	Features
	Weak, Strong float64
}

// A Result is a fitted model, and how well such a model does on prompts that it has not seen.
type Result struct {
	Model *Model
	// Scores holds each outcome's score from a model that was fitted without it.
	Scores []float64
	// Learned says that these scores rank the outcomes better than chance explains.
	Learned bool
	// CheapShare of the outcomes score below the model's cut. Quality is their mean mark if those go to the weak model.
	CheapShare, Quality float64
}

const (
	folds = 5
	// FewestPrompts is the least that cross-validation can work with.
	FewestPrompts = 20
	// surelyLearned is in standard errors. It is above the usual 2, because the same folds also chose the penalty.
	surelyLearned = 2.5
)

var penalties = [...]float64{1, 2.5, 5, 10, 20, 40, 80}

// Fit fits a score that ranks prompts by what the strong model gains on them. Its cut keeps the share quality of
// the strong model's mean mark.
func Fit(outcomes []Outcome, quality float64) (*Result, error) {
	prompts, distinct := numberPrompts(outcomes)
	if distinct < FewestPrompts {
		return nil, fmt.Errorf("there are only %d different prompts; tuning needs %d, and does well from about 500", distinct, FewestPrompts)
	}
	m := &Model{Format: Format, Classifier: complexity.Edition(), Scaling: newScaling(outcomes), Weights: map[int32]float32{}}
	known := sharedInputs(outcomes, prompts)
	rows, gains := make([][]input, len(outcomes)), make([]float64, len(outcomes))
	for i := range outcomes {
		rows[i], gains[i] = m.Scaling.inputs(&outcomes[i].Features, known), outcomes[i].Strong-outcomes[i].Weak
	}

	var predictions []float64
	var penalty, leastError float64
	for _, candidate := range penalties {
		if predicted, squaredError := crossValidate(rows, gains, prompts, candidate); predictions == nil || squaredError < leastError {
			predictions, penalty, leastError = predicted, candidate, squaredError
		}
	}
	weights := ridge(rows, gains, penalty)
	for _, row := range rows {
		m.Offset += predict(weights, row) / float64(len(rows))
		for _, in := range row {
			m.Weights[in.at] = float32(weights[in.at])
		}
	}
	m.Quantiles = quantiles(predictions)

	r := &Result{Model: m, Scores: predictions}
	for i, prediction := range predictions {
		r.Scores[i] = m.percentile(prediction)
	}
	r.Learned = standardErrors(r.Scores, gains, prompts) > surelyLearned
	r.chooseCut(outcomes, quality)
	return r, nil
}

// numberPrompts gives each outcome its prompt's number, in a fixed random order. Repeats of a prompt share one,
// or cross-validation would test on what it had been taught.
func numberPrompts(outcomes []Outcome) (prompts []int, distinct int) {
	seen, order := map[string]int{}, rand.New(rand.NewPCG(1, 2)).Perm(len(outcomes))
	prompts = make([]int, len(outcomes))
	for _, i := range order {
		key := fmt.Sprint(outcomes[i].Pairs)
		if _, ok := seen[key]; !ok {
			seen[key] = len(seen)
		}
		prompts[i] = seen[key]
	}
	return prompts, len(seen)
}

// sharedInputs tells the words and pairs that occur in more than one prompt. The others teach nothing, and are the
// likeliest to be private.
func sharedInputs(outcomes []Outcome, prompts []int) func(at int32) bool {
	first, shared := make([]int, firstStep), make([]bool, firstStep)
	for i := range outcomes {
		for kind, hashes := range [...][]uint16{outcomes[i].Words, outcomes[i].Pairs} {
			for _, hash := range hashes {
				at := kind*firstPair + int(hash)
				first[at] = cmp.Or(first[at], prompts[i]+1)
				shared[at] = shared[at] || first[at] != prompts[i]+1
			}
		}
	}
	return func(at int32) bool { return shared[at] }
}

// crossValidate predicts each row's gain, less the mean, from the rows of the other folds.
func crossValidate(rows [][]input, gains []float64, prompts []int, penalty float64) (predictions []float64, squaredError float64) {
	predictions = make([]float64, len(rows))
	for fold := range folds {
		var taughtRows [][]input
		var taughtGains []float64
		for i, row := range rows {
			if prompts[i]%folds != fold {
				taughtRows, taughtGains = append(taughtRows, row), append(taughtGains, gains[i])
			}
		}
		weights, offset, usual := ridge(taughtRows, taughtGains, penalty), 0.0, mean(taughtGains)
		for _, row := range taughtRows {
			offset += predict(weights, row) / float64(len(taughtRows))
		}
		for i, row := range rows {
			if prompts[i]%folds == fold {
				predictions[i] = predict(weights, row) - offset
				miss := gains[i] - usual - predictions[i]
				squaredError += miss * miss
			}
		}
	}
	return predictions, squaredError
}

// standardErrors returns how far the covariance of scores and gains lies above 0. Repeats of a prompt count as one observation.
func standardErrors(scores, gains []float64, prompts []int) float64 {
	usualScore, usualGain, total := mean(scores), mean(gains), 0.0
	byPrompt := make([]float64, len(scores))
	for i, prompt := range prompts {
		product := (scores[i] - usualScore) * (gains[i] - usualGain)
		byPrompt[prompt] += product
		total += product
	}
	return total / (math.Sqrt(dot(byPrompt, byPrompt)) + 1e-9)
}

func quantiles(values []float64) (q [knots]float64) {
	sorted := slices.Sorted(slices.Values(values))
	for i := range q {
		q[i] = sorted[(2*i+1)*len(sorted)/(2*knots)]
	}
	return q
}

// chooseCut sends the lowest scores to the weak model, for as long as the mean mark stays high enough.
func (r *Result) chooseCut(outcomes []Outcome, quality float64) {
	order, marks, n := make([]int, len(outcomes)), 0.0, float64(len(outcomes))
	for i := range outcomes {
		order[i], marks = i, marks+outcomes[i].Strong
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(r.Scores[a], r.Scores[b]) })
	goal := quality * marks
	r.Quality = marks / n
	for moved, i := range order {
		marks += outcomes[i].Weak - outcomes[i].Strong
		cut := 1.0
		if moved+1 < len(order) {
			cut = (r.Scores[i] + r.Scores[order[moved+1]]) / 2
		}
		if cut > r.Scores[i] && marks >= goal { // equal scores move together
			r.Model.Cut, r.CheapShare, r.Quality = cut, float64(moved+1)/n, marks/n
		}
	}
}
