package proxy

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/provider"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// send tries the plan's models in order, and returns the reply that the client
// is to get. Nothing has been written to the client when it returns.
func (x *exchange) send(job *engine.Job, p plan.Plan) (*reply, error) {
	targets := x.healthyFirst(p.Targets)
	var failed *reply // the latest provider's error, in case no later model gives as much
	var failure error
	for i, t := range targets {
		last := i == len(targets)-1
		r, err := x.try(job, t, last)
		if x.r.Context().Err() != nil {
			r.close()
			return nil, x.r.Context().Err()
		}
		if err == nil && (last || !worthAnother(r.status, t)) {
			return x.chosen(job, p, r), nil
		}
		if err == nil && (failed == nil || isProvidersFault(r.status)) {
			failed = r
		} else if err != nil && (failure == nil || !t.Moved || t.Local) {
			failure = err
		}
		if !last {
			x.record.Failovers++
		}
	}
	// A stand-in's complaint about the request says less than why the real model failed.
	if failed != nil && (isProvidersFault(failed.status) || !failed.target.Moved) {
		return x.chosen(job, p, failed), nil
	}
	return nil, failure
}

// isProvidersFault reports whether a status says nothing against the request itself.
func isProvidersFault(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// worthAnother reports whether another model might succeed where this status
// came. A model that sluice chose may also reject what the named one takes.
func worthAnother(status int, t plan.Target) bool {
	return isProvidersFault(status) || status == http.StatusRequestTimeout || status >= http.StatusBadRequest && (t.Moved || t.Local)
}

func (x *exchange) healthyFirst(targets []plan.Target) []plan.Target {
	if len(targets) == 1 {
		return targets
	}
	var well, unwell []plan.Target
	for _, t := range targets {
		if p := x.Providers[t.Provider]; p.Ready(x.quota(p, t)) {
			well = append(well, t)
		} else {
			unwell = append(unwell, t)
		}
	}
	if len(well) == 0 {
		return unwell
	}
	return well
}

func (x *exchange) quota(p *provider.Provider, t plan.Target) provider.Quota {
	if x.passesKey(p) {
		return provider.Quota{Model: t.Model, Credential: x.client.Credential}
	}
	return provider.Quota{Model: t.Model}
}

// try sends the request to one model, in the first format that it takes.
func (x *exchange) try(job *engine.Job, t plan.Target, last bool) (*reply, error) {
	p := x.Providers[t.Provider]
	var first *reply
	var firstErr error
	for _, format := range p.Formats(x.dialect, x.isDefault(p) || job.Request.State != "") {
		r, err := x.call(job, t, format, !last)
		var refused *refusal.Error
		unserved := err == nil && slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, r.status) &&
			(!p.IsOpenAI() || !strings.Contains(string(r.body), `"code"`)) // there, it is the model or an id that is unknown
		if !unserved && (!errors.As(err, &refused) || refused.Code != codeUntranslatable) {
			return r, err
		}
		if first == nil && firstErr == nil {
			first, firstErr = r, err
		}
	}
	return first, firstErr
}

// chosen notes which reply the client gets.
func (x *exchange) chosen(job *engine.Job, p plan.Plan, r *reply) *reply {
	r.plan, r.answer = p, job.Answer(r.target, r.exchange != nil)
	r.plan.Targets = nil
	x.record.Redactions = job.Redactions(r.target)
	x.record.Requested, x.record.Model = recordedName(p.Named), recordedName(r.target)
	x.record.Unlisted = !r.target.Known && !r.target.Moved
	x.setHeader("X-Sluice-Model", r.target.Name())
	x.setHeader("X-Sluice-Redactions", strconv.Itoa(x.record.Redactions))
	if p.Shadow != nil {
		x.record.Shadow = p.Shadow.Name()
		x.setHeader("X-Sluice-Shadow", x.record.Shadow)
	}
	if r.exchange != nil {
		x.setHeader("X-Sluice-Omitted", strings.Join(r.exchange.Omitted, ", "))
	}
	return r
}

// noteSent ends the delay that sluice adds.
func (x *exchange) noteSent() {
	if x.record.Added == 0 && !x.readAt.IsZero() {
		x.record.Added = time.Since(x.readAt)
	}
}
