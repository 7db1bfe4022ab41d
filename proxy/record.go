package proxy

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/telemetry"
)

// finish completes the request's record.
func (x *exchange) finish() *telemetry.Record {
	r := x.record
	r.Duration = time.Since(r.Time)
	if t := x.tally; t != nil {
		r.Findings, r.Actions, r.CacheHits, r.CacheMisses = t.Kinds, t.Actions, int(t.CacheHits.Load()), int(t.CacheMisses.Load())
	}
	if x.account != nil && r.Cost != nil {
		x.account.spend(*r.Cost)
	}
	return &r
}

// noteCost prices the answer's tokens, beside what the named model would have cost.
func (x *exchange) noteCost(r *reply) {
	u := r.answer.Usage
	if !u.Known {
		// The provider bills a stream that was left before its counts came, so a budget must feel it too.
		if x.account != nil && r.isEvents && r.status < http.StatusBadRequest && r.target.Priced {
			x.account.spend(r.target.Cost(x.promptTokens, 0, 0, r.answer.Events))
		}
		return
	}
	x.record.Tokens = &telemetry.Tokens{Input: u.Input, Cached: u.Cached, CacheWrite: u.CacheWrite, Output: u.Output}
	at := func(t *plan.Target) *float64 {
		if t == nil || !t.Priced {
			return nil
		}
		return new(t.Cost(u.Input, u.Cached, u.CacheWrite, u.Output))
	}
	x.record.Cost, x.record.Baseline, x.record.ShadowCost = at(&r.target), at(&r.plan.Named), at(r.plan.Shadow)
}

// recordedName is a model's name, unless a client put something else in its place.
func recordedName(t plan.Target) string {
	if t.Known || t.Moved || t.Model == plan.Auto {
		return t.Name()
	}
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' }
	found, err := detect.Builtin().Detect(context.Background(), t.Model)
	if err != nil || len(found) > 0 || len(t.Model) > 80 || t.Model == "" || strings.ContainsFunc(t.Model, isOdd) {
		return t.Provider + "/other"
	}
	return t.Name()
}
