package tuning

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/sluice-proxy/sluice/internal/complexity"
)

const knots = 32

// A Model is a tuned score, as its file holds it.
type Model struct {
	Format int `json:"sluice_tuned"`
	// Classifier is the edition of the classifier whose estimates are among the inputs.
	Classifier string `json:"classifier"`
	// Cut is the score below which a request goes to the cheap model.
	Cut     float64 `json:"cut"`
	Scaling Scaling `json:"scaling"`
	// Offset is the mean sum of weights. Quantiles are those of the sums less Offset, on unseen prompts.
	Offset    float64           `json:"offset"`
	Quantiles [knots]float64    `json:"quantiles"`
	Weights   map[int32]float32 `json:"weights"` // by input
}

// Score ranks a prompt from 0 to 1. It is about the share of the fitted prompts that gain less from the strong model.
func (m *Model) Score(f *Features) float64 {
	sum := -m.Offset
	for _, in := range m.Scaling.inputs(f, func(at int32) bool { _, ok := m.Weights[at]; return ok }) {
		sum += float64(m.Weights[in.at]) * float64(in.value)
	}
	return m.percentile(sum)
}

// percentile counts the quantiles below a prediction. Each counts softly, so that different predictions never tie.
func (m *Model) percentile(prediction float64) (share float64) {
	softness := max((m.Quantiles[knots-1]-m.Quantiles[0])/knots, 1e-9)
	for _, quantile := range m.Quantiles {
		x := (prediction - quantile) / softness
		share += (1 + x/math.Hypot(1, x)) / (2 * knots)
	}
	return share
}

// Classify is [complexity.Classify] by the tuned score. Below the cut the tier is the cheapest that the request
// allows, and otherwise it is at least COMPLEX. bias moves the cut: to 1 at -1, and to 0 at 1.
func (m *Model) Classify(c complexity.Conversation, bias float64) complexity.Verdict {
	features := Read(c)
	score, cut := m.Score(&features), m.Cut*(1-max(bias, 0))+(1-m.Cut)*max(-bias, 0)
	tier := complexity.AtLeastFloor(c, complexity.Simple)
	if score >= cut {
		if tier = complexity.Classify(c, 0).Tier; tier == complexity.Simple || tier == complexity.Medium {
			tier = complexity.Complex
		}
	}
	return complexity.Verdict{Tier: tier, Confidence: (1 + math.Abs(score-cut)) / 2, Score: score}
}

// Load reads a model's file.
func Load(file string) (*Model, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var m Model
	switch err := json.Unmarshal(content, &m); {
	case m.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this sluice reads up to %d; use a newer sluice", file, m.Format, Format)
	case err != nil || m.Format < 1 || len(m.Weights) == 0 || m.Scaling.Deviation[0] <= 0:
		return nil, fmt.Errorf("%s is not a whole model; make one with: sluice tune FILE --out MODEL", file)
	case m.Classifier != complexity.Edition():
		return nil, fmt.Errorf("%s was made by a sluice with another classifier; run sluice tune again", file)
	}
	return &m, nil
}

// Save replaces a file in one step, so that a proxy which watches it never reads half a model.
func (m *Model) Save(file string) error {
	content, err := json.Marshal(m)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".sluice-tune-*")
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", file, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(append(content, '\n'))
	if err := errors.Join(err, draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}
