package eval

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sluice-proxy/sluice/internal/tuning"
)

// Tune fits a model to rows of outcomes or trials, and reports how it does in cross-validation. Its cut keeps the
// share quality of the strong model's mean mark.
func Tune(rows io.Reader, quality float64) (model *tuning.Model, report string, err error) {
	if inRange := quality > 0 && quality <= 1; !inRange {
		return nil, "", errors.New("give a quality above 0 and up to 1, such as 0.95")
	}
	var outcomes []tuning.Outcome
	otherTiers := 0
	err = eachRow(rows, func(_ int, row tuning.Row) error {
		outcome, err := row.Outcome()
		if row.OtherTier {
			otherTiers++
		} else {
			outcomes = append(outcomes, outcome)
		}
		return err
	})
	if err != nil {
		return nil, "", err
	}
	if otherTiers > 0 {
		report = fmt.Sprintf("Left out: %d trials whose cheap model was not that of SIMPLE.\n", otherTiers)
	}
	result, err := tuning.Fit(outcomes, quality)
	if err != nil {
		return nil, report, err
	}
	return result.Model, report + describeFit(outcomes, result), nil
}

func describeFit(outcomes []tuning.Outcome, r *tuning.Result) string {
	tuned, ties := make([]Outcome, len(outcomes)), 0
	for i, o := range outcomes {
		if tuned[i] = (Outcome{r.Scores[i], o.Weak, o.Strong}); o.Weak == o.Strong {
			ties++
		}
	}
	c := newCurve(tuned)
	var b strings.Builder
	fmt.Fprintf(&b, "%d outcomes, of which %d tie. Mean mark: weak %.3f, strong %.3f.\n", len(outcomes), ties, c.weak(), c.strong())
	if c.strong()-c.weak() < 1e-9 {
		b.WriteString(`The strong model's marks are no better than the weak one's: use the weak model throughout, or check that "weak" and "strong" are not swapped.` + "\n")
	} else {
		fmt.Fprintf(&b, "Cross-validated APGR %.3f (chance 0.500)\n", c.apgr())
		fmt.Fprintf(&b, "Scores below %.2f go to the cheap model: %.0f%% of these prompts, at %.1f%% of the strong model's quality (at random: %.1f%%).\n",
			r.Model.Cut, 100*r.CheapShare, 100*r.Quality/c.strong(), 100*c.chance().qualityAt(1-r.CheapShare)/c.strong())
	}
	if !r.Learned {
		b.WriteString("It learned nothing that chance would not explain. Collect more outcomes before you set routing.tuned.\n")
	}
	return b.String()
}
