package proxy

import (
	"errors"
	"net/http"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// prepareToSend is prepare for a request that is to reach a model. With privacy.mode: observe, the job changes nothing.
func (x *exchange) prepareToSend() (*engine.Job, error) {
	if !x.Config.Privacy.Observes() {
		return x.prepare()
	}
	x.record.Observed = true
	x.setHeader("X-Sluice-Mode", "observe")
	body, err := x.readBody()
	if err != nil {
		return nil, err
	}
	req, err := x.parse(body)
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Status == http.StatusBadRequest && !x.limitsWhatIsAsked() {
		req = x.dialect.Unparsed(body) // its provider may take it
	} else if err != nil {
		return nil, err
	}
	job, err := x.Observe(x.r.Context(), req, x.caller.Client)
	if err == nil {
		x.noteDecision(job)
		x.record.Redactions = job.WouldRedact()
	}
	return job, err
}

// limitsWhatIsAsked reports whether the caller's models, objects or spending are limited. Those limits
// hold in every mode, and a body that sluice cannot read would slip past them.
func (x *exchange) limitsWhatIsAsked() bool {
	return x.caller.who != nil && (x.owners != nil || len(x.snapshot.Config.Teams) > 0 || x.caller.hasBudget)
}
