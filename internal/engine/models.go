package engine

import (
	"context"
	"net/http"

	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// chooseModels plans which models are tried, or notes why none is.
func chooseModels(ctx context.Context, j *Job) error {
	if j.Decision.Block {
		j.Refusal = refusal.New(http.StatusForbidden, "blocked", "sluice blocked this request (%s)", j.Decision.Reason)
		return nil
	}
	planner := j.engine.Planner
	q := plan.Query{Request: j.Request, Decision: j.Decision, Default: planner.DefaultProvider(j.Request.Dialect.Family), Fixed: j.client.KeepsModel}
	if turns := planner.TurnsToReplay(q); len(turns) > 0 {
		q.Earlier = make(map[int]router.Tier, len(turns))
		earlier := j.Request.Request
		for _, earlier.Turn = range turns {
			d, _ := router.Complexity{Bias: j.engine.Config.Routing.Bias}.Route(ctx, &earlier) // it never fails
			q.Earlier[earlier.Turn] = d.Tier
		}
	}
	j.Plan, j.Refusal = planner.Plan(q)
	return nil
}
