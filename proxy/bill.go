package proxy

import (
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// A bill holds what is needed to price an answer once the request is gone.
type bill struct {
	named        plan.Target
	shadow       *plan.Target
	promptTokens int // an estimate
}

// note records the tokens that a provider reported and their price, beside what
// the named model would have cost. It returns the dollars spent.
func (b *bill) note(r *telemetry.Record, t plan.Target, reported *usage.Tokens) float64 {
	if reported == nil {
		return 0
	}
	at := func(model *plan.Target) *float64 {
		if model != nil && model.Name() == t.Name() && t.Bills() && reported.Billed > 0 {
			return new(reported.Billed)
		}
		if model == nil || !model.Priced {
			return nil
		}
		return new(model.Cost(*reported))
	}
	r.Tokens, r.Cost, r.Baseline, r.ShadowCost = reported, at(&t), at(&b.named), at(b.shadow)
	if r.Cost == nil {
		return 0
	}
	return *r.Cost
}

// estimate returns the dollars that an answer cost beyond what was reported, which may be nil. A provider
// also bills an answer that was left before its counts came, so a budget must feel that too.
func (b *bill) estimate(t plan.Target, reported *usage.Tokens, events int) float64 {
	if reported == nil {
		return t.Cost(usage.Tokens{Input: b.promptTokens, Output: events})
	}
	return t.Cost(usage.Tokens{Output: max(events-reported.Output, 0)})
}

func (c caller) charge(dollars float64) {
	if c.account != nil {
		c.account.spend(dollars)
	}
}
