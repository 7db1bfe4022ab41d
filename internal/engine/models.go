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
	q := j.query()
	if turns := planner.TurnsToReplay(q); len(turns) > 0 {
		q.Earlier = make(map[int]router.Tier, len(turns))
		earlier := j.Request.Request
		for _, earlier.Turn = range turns {
			d, _ := j.engine.classifier.Router.Route(ctx, &earlier) // it never fails
			q.Earlier[earlier.Turn] = d.Tier
		}
	}
	j.Plan, j.Refusal = planner.Plan(q)
	return nil
}

func (j *Job) query() plan.Query {
	e := j.engine
	q := plan.Query{Request: j.Request, Decision: j.Decision, Default: e.Planner.DefaultProvider(j.Request.Dialect.Family), Fixed: j.client.KeepsModel}
	if floor := e.Config.Trials.QualityFloor; floor > 0 && e.state.BelowFloor != nil {
		q.BelowFloor = func(tier router.Tier, model string) bool { return e.state.BelowFloor(e.team, tier, model, floor) }
	}
	return q
}

// Pair returns the cheap and the strong model between which routing chose, if it had a choice.
func (j *Job) Pair() (plan.Pair, bool) { return j.engine.Planner.Pair(j.query()) }
