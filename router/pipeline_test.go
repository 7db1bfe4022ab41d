package router_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/router"
)

func voting(name string, weight int, d router.Decision) router.Step {
	return router.Step{Name: name, Weight: weight, Router: router.Func(func(context.Context, *router.Request) (router.Decision, error) { return d, nil })}
}

func route(t *testing.T, steps ...router.Step) (router.Decision, error) {
	isLocal := func(model string) bool { return strings.HasPrefix(model, "home/") }
	return router.NewPipeline(steps[:1], steps[1:], isLocal).Route(t.Context(), &router.Request{Texts: []router.Text{{Value: "hello"}}})
}

func TestVotesAreMerged(t *testing.T) {
	type d = router.Decision
	type steps = []router.Step
	for name, c := range map[string]struct {
		steps steps
		want  string // level, model, tier and reason
	}{
		"no router lowers a level":             {steps{voting("a", 50, d{Level: router.S2}), voting("b", 99, d{Level: router.S1})}, "S2   a"},
		"the heaviest redirect wins":           {steps{voting("a", 50, d{Model: "x/a"}), voting("b", 60, d{Model: "x/b"}), voting("c", 1, d{Model: "x/c"})}, "S1 x/b  b"},
		"S3 moves only locally":                {steps{voting("a", 50, d{Level: router.S3}), voting("b", 99, d{Model: "x/b"}), voting("c", 60, d{Model: "home/c"})}, "S3 home/c  a; c"},
		"a later opinion replaces an estimate": {steps{voting("a", 50, d{Tier: router.Simple, Confidence: 0.9}), voting("b", 1, d{Tier: router.Complex})}, "S1  COMPLEX b"},
		"but not a heavier choice":             {steps{voting("a", 50, d{Tier: router.Simple}), voting("b", 1, d{Tier: router.Complex})}, "S1  SIMPLE a"},
		"S3 skips the slow phase":              {steps{voting("a", 50, d{Level: router.S3}), voting("b", 1, d{Block: true})}, "S3   a"},
		"a block is the reason":                {steps{voting("a", 50, d{Level: router.S2}), voting("b", 1, d{Block: true, Reason: "no"})}, "S2   b: no"},
	} {
		got, err := route(t, c.steps...)
		if said := fmt.Sprintf("%s %s %s %s", got.Level, got.Model, got.Tier, got.Reason); err != nil || said != c.want {
			t.Errorf("%s: %q, %v", name, said, err)
		}
	}
}

func TestAFaultyRouterRefusesTheRequest(t *testing.T) {
	for fault, faulty := range map[string]router.Func{
		"an error": func(context.Context, *router.Request) (router.Decision, error) {
			return router.Decision{}, errors.New("down")
		},
		"a panic": func(_ context.Context, req *router.Request) (router.Decision, error) { panic(req.Texts[0].Value) },
		"a finding past the text": func(context.Context, *router.Request) (router.Decision, error) {
			return router.Decision{Findings: []router.Finding{{Finding: detect.Finding{End: 6}}}}, nil
		},
	} {
		_, err := route(t, voting("a", 50, router.Decision{}), voting("b", 1, router.Decision{}), router.Step{Name: "faulty", Router: faulty})
		if err == nil || !strings.Contains(err.Error(), "faulty") || strings.Contains(err.Error(), "hello") {
			t.Errorf("%s gave %v", fault, err)
		}
	}
}
