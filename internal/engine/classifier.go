package engine

import (
	"context"
	"fmt"

	"github.com/sluice-proxy/sluice/internal/tuning"
	"github.com/sluice-proxy/sluice/router"
)

// newClassifier returns the step that estimates a request's tier: the model in routing.tuned, or else the embedded one.
func (e *Engine) newClassifier() (router.Step, error) {
	c := e.Config.Routing
	if c.Tuned == "" {
		return router.Step{Name: "classifier", Weight: router.FastWeight, Router: router.Complexity{Bias: c.Bias}}, nil
	}
	model, err := tuning.Load(c.Tuned)
	if err != nil {
		return router.Step{}, fmt.Errorf("routing.tuned: %w", err)
	}
	route := func(_ context.Context, req *router.Request) (router.Decision, error) {
		v := model.Classify(tuning.Conversation(req), c.Bias)
		return router.Decision{Tier: v.Tier, Confidence: v.Confidence, Score: v.Score, Reason: string(v.Tier)}, nil
	}
	return router.Step{Name: "tuned", Weight: router.FastWeight, Router: router.Func(route)}, nil
}
