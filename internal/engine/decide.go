package engine

import (
	"context"
	"errors"
	"net/http"

	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// decide asks the routers how private and how hard the request is.
func decide(ctx context.Context, j *Job) (err error) {
	req, view := j.Request, j.Request.Request
	if !req.CanWithhold() {
		view.Turn = min(view.Turn, 1) // no turn counts as an earlier one
	}
	j.Tally.long = len(req.Messages) > 2 || len(req.Tools) > 0
	j.Decision, err = j.engine.pipeline.Route(withCounts(ctx, &j.Tally.cacheCounts), &view)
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
