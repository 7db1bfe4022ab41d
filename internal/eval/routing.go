package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// RoutingOptions says how Routing prices and shows its result.
type RoutingOptions struct {
	WeakPrice, StrongPrice float64   // of one call each, in any one unit
	SVG                    io.Writer // nil: no plot
	// IsCheap, if not nil, reports whether the proxy would send a text to the weak model.
	IsCheap func(text string) bool
}

// An Outcome is a prompt's score, with the marks that a weak and a strong model earned on it.
type Outcome struct{ Score, Weak, Strong float64 }

// A point is the mean mark when a share of the calls goes to the strong model.
type point struct{ share, quality float64 }

// A curve runs from no calls to the strong model to all of them, highest score first.
type curve []point

// qualityGoals are the shares of the strong model's quality at which the saving is stated.
var qualityGoals = []float64{0.95, 0.99}

// Routing replays rows of {"text", "weak", "strong"}, sending ever more of them to the strong model,
// and reports what quality each cost buys.
func Routing(w io.Writer, rows io.Reader, score func(text string) (float64, error), opt RoutingOptions) error {
	if ordered := opt.WeakPrice >= 0 && opt.StrongPrice > opt.WeakPrice; !ordered || math.IsInf(opt.StrongPrice, 0) {
		return errors.New("give a weak price of 0 or more, and a strong price above it")
	}
	var cheap []bool
	outcomes, err := readOutcomes(rows, func(text string) (float64, error) {
		if opt.IsCheap != nil {
			cheap = append(cheap, opt.IsCheap(text))
		}
		return score(text)
	})
	if err != nil {
		return err
	}
	c := newCurve(outcomes)
	if c.strong()-c.weak() < 1e-9 {
		return errors.New(`the strong model's marks are no better than the weak one's: use the weak model throughout, or check that "weak" and "strong" are not swapped`)
	}
	if _, err := io.WriteString(w, c.report(len(outcomes), opt)+c.asRouted(outcomes, cheap, opt)); err != nil || opt.SVG == nil {
		return err
	}
	_, err = io.WriteString(opt.SVG, c.plot(len(outcomes), opt))
	return err
}

func readOutcomes(rows io.Reader, score func(string) (float64, error)) (outcomes []Outcome, err error) {
	type row struct {
		Text   *string  `json:"text"`
		Weak   *float64 `json:"weak"`
		Strong *float64 `json:"strong"`
	}
	err = eachRow(rows, func(_ int, r row) error {
		if r.Text == nil || r.Weak == nil || r.Strong == nil || *r.Weak < 0 || *r.Strong < 0 {
			return errors.New(`a row needs "text", and marks of 0 or more in "weak" and "strong"`)
		}
		s, err := score(*r.Text)
		outcomes = append(outcomes, Outcome{s, *r.Weak, *r.Strong})
		return err
	})
	return outcomes, err
}

// APGR is the average share of the quality gap between the two models that is recovered. Chance gives 0.5.
func APGR(outcomes []Outcome) float64 { return newCurve(outcomes).apgr() }

func newCurve(outcomes []Outcome) curve {
	ranked := slices.SortedStableFunc(slices.Values(outcomes), func(a, b Outcome) int { return cmp.Compare(b.Score, a.Score) })
	n, marks := float64(len(ranked)), 0.0
	for _, o := range ranked {
		marks += o.Weak
	}
	c := curve{{0, marks / n}}
	for i, o := range ranked {
		// Tied rows move together, so that the file's order earns nothing.
		if marks += o.Strong - o.Weak; i+1 == len(ranked) || ranked[i+1].Score != o.Score {
			c = append(c, point{float64(i+1) / n, marks / n})
		}
	}
	return c
}

func (c curve) weak() float64   { return c[0].quality }
func (c curve) strong() float64 { return c[len(c)-1].quality }

func (c curve) apgr() float64 {
	area := 0.0
	for i, p := range c[1:] {
		area += (p.share - c[i].share) * (p.quality + c[i].quality) / 2
	}
	return (area - c.weak()) / (c.strong() - c.weak())
}

// chance is the curve of a router that picks at random.
func (c curve) chance() curve { return curve{c[0], c[len(c)-1]} }

func (c curve) qualityAt(share float64) float64 {
	i := 1 + slices.IndexFunc(c[1:], func(p point) bool { return p.share >= share })
	a, b := c[i-1], c[i]
	return a.quality + (b.quality-a.quality)*(share-a.share)/(b.share-a.share)
}

// shareFor returns the least share of strong calls that reaches goal times the strong model's quality.
func (c curve) shareFor(goal float64) float64 {
	quality := goal * c.strong()
	i := slices.IndexFunc(c, func(p point) bool { return p.quality >= quality })
	if i == 0 {
		return 0
	}
	a, b := c[i-1], c[i]
	return a.share + (b.share-a.share)*(quality-a.quality)/(b.quality-a.quality)
}

// cost is relative to sending every call to the strong model.
func (opt RoutingOptions) cost(share float64) float64 {
	return share + (1-share)*opt.WeakPrice/opt.StrongPrice
}

func (c curve) report(rows int, opt RoutingOptions) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d prompts. Mean mark: weak %.3f, strong %.3f.\n", rows, c.weak(), c.strong())
	fmt.Fprintf(&b, "APGR %.3f (chance 0.500)\n\n", c.apgr())
	fmt.Fprintln(&b, "strong calls    cost  quality  at random")
	for tenth := range 11 {
		share := float64(tenth) / 10
		fmt.Fprintf(&b, "%11.0f%%  %5.1f%%  %6.1f%%  %8.1f%%\n", 100*share, 100*opt.cost(share),
			100*c.qualityAt(share)/c.strong(), 100*c.chance().qualityAt(share)/c.strong())
	}
	fmt.Fprintln(&b)
	for _, goal := range qualityGoals {
		share := c.shareFor(goal)
		fmt.Fprintf(&b, "At %.0f%% of the strong model's quality: %.1f%% saved, with %.1f%% strong calls (at random: %.1f%% saved).\n",
			100*goal, 100*(1-opt.cost(share)), 100*share, 100*(1-opt.cost(c.chance().shareFor(goal))))
	}
	return b.String()
}

// asRouted states what the proxy's own choices save. Unlike the curve, it needs no hindsight.
func (c curve) asRouted(outcomes []Outcome, cheap []bool, opt RoutingOptions) string {
	if cheap == nil {
		return ""
	}
	n, share, quality := float64(len(outcomes)), 1.0, c.strong()
	for i, o := range outcomes {
		if cheap[i] {
			share, quality = max(share-1/n, 0), quality+(o.Weak-o.Strong)/n
		}
	}
	return fmt.Sprintf("As the proxy routes, with the weak model for SIMPLE: %.1f%% saved, at %.1f%% of the strong model's quality (at random: %.1f%%).\n",
		100*(1-opt.cost(share)), 100*quality/c.strong(), 100*c.chance().qualityAt(share)/c.strong())
}
