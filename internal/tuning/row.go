package tuning

import (
	"errors"
	"fmt"
)

// A Row is a line of an outcomes file. A user's row has Text, and a trial's has Format and Features in its place.
type Row struct {
	Format int      `json:"format,omitempty"`
	Text   *string  `json:"text,omitempty"`
	Weak   *float64 `json:"weak"`
	Strong *float64 `json:"strong"`
	// The models' names let a user pick out the rows of one pair.
	WeakModel   string `json:"weak_model,omitempty"`
	StrongModel string `json:"strong_model,omitempty"`
	// OtherTier says that the weak model was not SIMPLE's. Such a row says nothing of the model that a tuned score chooses.
	OtherTier bool      `json:"other_tier,omitempty"`
	Features  *Features `json:"features,omitempty"`
}

// Outcome checks the row, and returns what it teaches.
func (r *Row) Outcome() (Outcome, error) {
	const highestMark = 1e6
	switch {
	case r.Weak == nil || r.Strong == nil || min(*r.Weak, *r.Strong) < 0 || max(*r.Weak, *r.Strong) > highestMark:
		return Outcome{}, errors.New(`a row needs marks in "weak" and "strong", such as 0, 0.5 or 1`)
	case r.Text != nil:
		return Outcome{ReadText(*r.Text), *r.Weak, *r.Strong}, nil
	case r.Features == nil || r.Format < 1:
		return Outcome{}, errors.New(`a row needs the prompt in "text"`)
	case r.Format > Format:
		return Outcome{}, fmt.Errorf("the row has format %d, and this sluice reads up to %d; use a newer sluice", r.Format, Format)
	}
	return Outcome{*r.Features, *r.Weak, *r.Strong}, nil
}
