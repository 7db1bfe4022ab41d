package telemetry

import "net/http"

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
}

// freeRoute reaches a model and is not billed.
const freeRoute = "/v1/messages/count_tokens"

// Add counts one request.
func (s *Sums) Add(e *Entry) {
	s.Requests++
	if e.Status >= http.StatusBadRequest || e.Error != "" {
		s.Failed++
	}
	switch e.Level {
	case "S1":
		s.S1++
	case "S2":
		s.S2++
	case "S3":
		s.S3++
	}
	s.Redactions += e.Redactions
	s.Unscanned += e.Unscanned
	s.Actions += len(e.Actions)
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
	}
	if e.ShadowCost != nil {
		s.ShadowSaved += *e.Cost - *e.ShadowCost
	}
}
