package proxy

import (
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// A bill holds what is needed to price an answer once the request is gone.
type bill struct {
	named  plan.Target
	shadow *plan.Target
}

// note records the tokens that a provider reported and their price, beside what
// the named model would have cost.
func (b *bill) note(r *telemetry.Record, t plan.Target, reported *usage.Tokens) {
	if reported == nil {
		return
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
}
