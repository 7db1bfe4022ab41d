package engine

import (
	"context"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/guard"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// An observation is what is kept of the job that privacy.mode: enforce would have run.
type observation struct{ redactions int }

// Observe is Prepare for privacy.mode: observe. The job's Decision and Tally say what would have happened,
// and the job itself sends the request on as it came. Its Refusal, if any, is about the model that the
// request names, and has nothing to do with privacy. Errors are the context's.
func (e *Engine) Observe(ctx context.Context, req *dialect.Request, client Client) (*Job, error) {
	job := &Job{Request: req, Vault: new(redact.Vault), Tally: new(Tally), Draft: upstream.Draft{Untouched: true}, engine: e, client: client, observed: new(observation)}
	var enforced *Job
	if !req.Unread {
		enforced, _ = e.Prepare(ctx, req, client) // an error is a refusal that would have been
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if enforced != nil {
		job.Decision, job.Tally, job.documents = enforced.Decision, enforced.Tally, enforced.documents
	}
	// Only "auto" leaves the choice of a model to sluice.
	job.Plan, job.Refusal = e.Planner.Plan(plan.Query{
		Request: req, Decision: router.Decision{Level: router.S1, Tier: job.Decision.Tier},
		Default: e.Planner.DefaultProvider(req.Dialect.Family), Fixed: true, AsItCame: true,
	})
	if enforced == nil || enforced.Refusal != nil {
		job.Tally.note("blocked")
		return job, nil //nolint:nilerr // the refusal is only recorded
	}
	first := enforced.Plan.Targets[0]
	if job.observed.redactions = enforced.Redactions(first); job.Decision.Level < router.S3 && first.Moved && job.Plan.Named.Model != plan.Auto {
		job.Plan.Shadow = &first
	} else {
		job.Plan.Shadow = enforced.Plan.Shadow
	}
	return job, nil
}

// WouldRedact returns how many values an observed request would have had replaced.
func (j *Job) WouldRedact() int { return j.observed.redactions }

// observedAnswer passes an answer on as it comes, and notes the commands that would have been blocked.
func (j *Job) observedAnswer(ctx context.Context, translation *dialect.Translation) *dialect.Answer {
	a := j.Request.NewAnswer(translation)
	a.Restorer.Vault, a.HideUsage = j.Vault, a.HideUsage && translation != nil
	if g := guard.New(ctx, j.engine.Config, j.Request, nil, j.Vault); j.Request.Dialect.Converses() && g.ReviewsCalls() {
		j.Tally.guard, a.Guard = g, guard.Observer{Guard: g}
	}
	return a
}
