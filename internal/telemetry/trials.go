package telemetry

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/router"
)

// A Trial is the comparison of a cheap and a strong model's answers to one request.
type Trial struct {
	// Request is the ID of the request that was sampled.
	Request string `json:"request"`
	Cheap   string `json:"cheap"`
	Strong  string `json:"strong"`
	Judge   string `json:"judge"`
	// Verdict is AsGood or Worse, of the cheap answer. It is empty if the trial failed, and the record's Error says why.
	Verdict string `json:"verdict,omitempty"`
}

// The verdicts.
const (
	AsGood = "as_good"
	Worse  = "worse"
)

// trialSums adds up trials by tier, beside what routing saved in each. It is an array, so that Sums can be copied.
type trialSums struct {
	count int
	tiers [5]tierTrials
}

type tierTrials struct {
	Tier   router.Tier `json:"tier"`
	Judged int         `json:"judged"`
	AsGood int         `json:"as_good"`
	// Low and High bound the true share of as good answers, with 95% confidence.
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Failed int     `json:"failed"`
	Saved  float64 `json:"saved"`
	Cost   float64 `json:"cost"`
	Net    float64 `json:"net"`
}

var tierOrder = router.Tiers()

func (s *trialSums) of(e *Entry) *tierTrials {
	if i := slices.Index(tierOrder, router.Tier(e.Tier)); i >= 0 {
		return &s.tiers[i]
	}
	return new(tierTrials)
}

// addTrial counts a trial. It is no request, but its cost is spent.
func (s *Sums) addTrial(e *Entry) {
	s.Trials.count++
	tier := s.Trials.of(e)
	switch e.Trial.Verdict {
	case "":
		tier.Failed++
	case AsGood:
		tier.AsGood++
		fallthrough
	default:
		tier.Judged++
	}
	if e.Cost != nil {
		s.Spent += *e.Cost
		tier.Cost += *e.Cost
	}
}

// IsZero reports whether there has been no trial.
func (s trialSums) IsZero() bool { return s.count == 0 }

// rows returns the tiers that had a trial or a saving, and what all trials cost.
func (s trialSums) rows() (rows []tierTrials, cost float64) {
	for i, t := range s.tiers {
		if t != (tierTrials{}) {
			t.Tier, t.Net, cost = tierOrder[i], t.Saved-t.Cost, cost+t.Cost
			t.Low, t.High = wilson(t.AsGood, t.Judged)
			rows = append(rows, t)
		}
	}
	return rows, cost
}

func (s trialSums) MarshalJSON() ([]byte, error) {
	rows, cost := s.rows()
	return json.Marshal(map[string]any{"count": s.count, "cost": cost, "tiers": rows})
}

// wilson returns Wilson's 95% interval for a share. Unlike the usual one, it is sound for few trials and for shares near 1.
func wilson(hits, trials int) (low, high float64) {
	if trials == 0 {
		return 0, 1
	}
	const z = 1.96
	k, n := float64(hits), float64(trials)
	middle, reach := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
	return max(middle-reach, 0), min(middle+reach, 1)
}

func (r *Report) writeTrials(out io.Writer) {
	if r.Total.Trials.IsZero() {
		return
	}
	rows, cost := r.Total.Trials.rows()
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nTIER\tJUDGED\tFAILED\tCHEAP AS GOOD\t95% INTERVAL\tSAVED\tTRIALS COST\tNET")
	for _, t := range rows {
		share := "-\t-"
		if t.Judged > 0 {
			share = fmt.Sprintf("%.0f%%\t%.0f%% to %.0f%%", 100*float64(t.AsGood)/float64(t.Judged), 100*t.Low, 100*t.High)
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\t%s\t%s\n", t.Tier, t.Judged, t.Failed, share, dollars(t.Saved), dollars(t.Cost), dollars(t.Net))
	}
	_ = table.Flush() // out is a Builder
	fmt.Fprintf(out, "\nTrials cost %s of what was spent. Saved, net of that: %s.\n", dollars(cost), dollars(r.Total.Saved-cost))
}

// ObserveTrial is Observe for a trial's record. Its Cost covers the other model and the judge.
func (o *Observer) ObserveTrial(r *Record) {
	o.log.Info("trial", zap.String("id", r.ID), zap.String("request", r.Trial.Request), zap.String("tier", r.Tier), zap.String("cheap", r.Trial.Cheap),
		zap.String("strong", r.Trial.Strong), zap.String("verdict", r.Trial.Verdict), zap.String("error", r.Error), zap.Float64p("cost", r.Cost))
	verdict := r.Trial.Verdict
	if verdict == "" {
		verdict = "failed"
	}
	count(o.metrics.trials, 1, r.Tier, verdict)
	count(o.metrics.trialsSpent, *r.Cost, r.Tier)
	o.audit.add(r)
}
