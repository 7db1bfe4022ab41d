package telemetry

import (
	"net/http"
	"slices"
)

// Sums adds up requests. Metrics, the dashboard and the report all use it, so their costs agree.
type Sums struct {
	Requests int `json:"requests"`
	// Failed counts refusals, providers' errors and broken answers.
	Failed       int `json:"failed"`
	S1           int `json:"s1"`
	S2           int `json:"s2"`
	S3           int `json:"s3"`
	Redactions   int `json:"redactions"`
	Unscanned    int `json:"unscanned"`
	Actions      int `json:"actions"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Priced counts the answers whose cost is known, and Unpriced the rest. Spent covers only the priced ones.
	Priced   int     `json:"priced"`
	Unpriced int     `json:"unpriced"`
	Spent    float64 `json:"spent"`
	// Compared counts the answers whose price is known at the named model too.
	// Baseline is their price there, and Saved is how much less they cost.
	Compared int     `json:"compared"`
	Baseline float64 `json:"baseline"`
	Saved    float64 `json:"saved"`
	// ShadowSaved is how much less the choices of routing.shadow would have cost.
	ShadowSaved float64 `json:"shadow_saved"`
	// Observed requests count in no level, nor in Redactions or Actions, since nothing was done to them.
	Observed Observed `json:"observed"`
	// Trials count in Spent, and in nothing else above.
	Trials trialSums `json:"trials,omitzero"`
}

// freeRoute reaches a model and is not billed.
const freeRoute = "/v1/messages/count_tokens"

// Add counts one request.
func (s *Sums) Add(e *Entry) {
	if e.Trial != nil {
		s.addTrial(e)
		return
	}
	s.Requests++
	if e.Status >= http.StatusBadRequest || e.Error != "" {
		s.Failed++
	}
	s.Unscanned += e.Unscanned
	switch {
	case e.wentUnprotected():
		s.Observed.add(e)
	case !e.Observed:
		s.addProtection(e)
	}
	if e.Tokens != nil {
		s.InputTokens += e.Tokens.Input
		s.OutputTokens += e.Tokens.Output
	}
	if e.Cost == nil {
		if e.Model != "" && e.Status < http.StatusBadRequest && e.Route != freeRoute {
			s.Unpriced++
		}
		return
	}
	s.Priced++
	s.Spent += *e.Cost
	if e.Baseline != nil {
		s.Compared++
		s.Baseline += *e.Baseline
		s.Saved += *e.Baseline - *e.Cost
		s.Trials.of(e).Saved += *e.Baseline - *e.Cost
	}
	if e.ShadowCost != nil {
		s.ShadowSaved += *e.Cost - *e.ShadowCost
	}
}

func (s *Sums) addProtection(e *Entry) {
	switch e.Level {
	case "S1":
		s.S1++
	case "S2":
		s.S2++
	case "S3":
		s.S3++
	}
	s.Redactions += e.Redactions
	s.Actions += len(e.Actions)
}

// Observed adds up the requests that went on unprotected in observe mode, by what would have happened to them.
type Observed struct {
	Requests int `json:"requests"`
	// Hidden counts the requests in which values would have been hidden, and Values those values.
	Hidden    int `json:"would_hide"`
	Values    int `json:"would_hide_values"`
	KeptLocal int `json:"would_keep_local"`
	Blocked   int `json:"would_block"`
}

func (o *Observed) add(e *Entry) {
	o.Requests++
	switch e.wouldHave() {
	case wouldBlock:
		o.Blocked++
	case wouldKeepLocal:
		o.KeptLocal++
	case wouldHide:
		o.Hidden++
		o.Values += e.Redactions
	}
}

const wouldBlock, wouldKeepLocal, wouldHide, wouldPass = "block", "keep_local", "hide", "pass"

// wentUnprotected leaves out the observed requests that were refused all the same, as for a spent budget.
func (e *Entry) wentUnprotected() bool { return e.Observed && (e.Error == "" || len(e.Sent) > 0) }

// wouldHave says what enforcing would have done with an observed request.
func (e *Entry) wouldHave() string {
	switch {
	case slices.Contains(e.Actions, "blocked"):
		return wouldBlock
	case e.Level == "S3":
		return wouldKeepLocal
	case e.Level == "S2":
		return wouldHide
	}
	return wouldPass
}
