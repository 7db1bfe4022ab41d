package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// decide asks the routers how private and how hard the request is.
func decide(ctx context.Context, j *Job) (err error) {
	req := j.Request
	req.BaseModel, req.Embeds = j.engine.Planner.BaseModel(req.Model), req.Dialect.Embeds
	j.markExempt(ctx)
	j.allowWithholding()
	j.Tally.long = len(req.Messages) > 2 || len(req.Tools) > 0
	// Once the turns are cut anew, slower detectors may get their say and find one more.
	const mostRounds = 3
	err = j.route(ctx)
	for round := 1; err == nil && round < mostRounds && j.endUnansweredTurns(); round++ {
		err = j.route(ctx)
	}
	if _, refused := errors.AsType[*refusal.Error](err); err != nil && ctx.Err() == nil && !refused {
		return refusal.New(http.StatusServiceUnavailable, "detection_failed", "nothing was sent, because %v", err)
	}
	if !req.Dialect.Generates {
		j.Decision.Tier = ""
	}
	if j.Decision.Level == router.S3 && j.engine.guardPrompt != "" {
		j.Draft.Notes = append(j.Draft.Notes, j.engine.guardPrompt)
	}
	return err
}

func (j *Job) route(ctx context.Context) (err error) {
	view := j.Request.Request
	if !j.Request.CanWithhold() {
		view.Turn = min(view.Turn, 1) // no turn counts as an earlier one
	}
	j.Decision, err = j.engine.pipeline.Route(withCounts(ctx, &j.Tally.cacheCounts), &view)
	return err
}

// endUnansweredTurns lets privacy.history: placeholder leave a private turn behind although it got no answer.
func (j *Job) endUnansweredTurns() bool {
	if j.engine.Config.Privacy.History != "placeholder" || len(j.Decision.Private) == 0 || !j.Request.CanWithhold() {
		return false
	}
	private := map[int]bool{}
	for _, f := range j.Decision.Private {
		private[f.Text] = j.Request.Texts[f.Text].Withhold == 0
	}
	return j.Request.EndUnansweredTurns(private)
}

// markExempt marks the arguments and the results of the calls that privacy.rules.tools.S1 covers.
func (j *Job) markExempt(ctx context.Context) {
	for _, call := range j.Request.Calls {
		if j.engine.exempt.Covers(ctx, call.Call) {
			for _, i := range slices.Concat(call.Inputs, call.Results) {
				j.Request.Texts[i].Exempt = true
			}
		}
	}
}
