package router

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// FastWeight is the least weight that runs in the fast phase.
const FastWeight = 50

// A Step is a router's place in a Pipeline.
type Step struct {
	Name string
	// Weight picks the phase, and among redirects or tiers the heaviest wins.
	Weight int
	Router Router
}

// A Pipeline runs routers in two phases, fast then slow. S3 or a block in the
// fast phase ends it there. The merged decision has the highest level, any
// block, every finding, and the heaviest redirect that the level allows, so no
// router can lower a level or move S3 to the cloud.
type Pipeline struct {
	fast, slow [2][]Step // built-in steps, then custom ones, which see their result
	isLocal    func(model string) bool
}

// NewPipeline arranges the steps by weight. isLocal tells which redirects S3 may take.
func NewPipeline(builtin, custom []Step, isLocal func(model string) bool) *Pipeline {
	p := &Pipeline{isLocal: isLocal}
	for i, steps := range [...][]Step{builtin, custom} {
		for _, step := range steps {
			if step.Weight >= FastWeight {
				p.fast[i] = append(p.fast[i], step)
			} else {
				p.slow[i] = append(p.slow[i], step)
			}
		}
	}
	return p
}

type vote struct {
	Step
	Decision
}

// Route decides, starting from req.SoFar: its Level is a floor and its Tier is final.
func (p *Pipeline) Route(ctx context.Context, req *Request) (Decision, error) {
	own := *req
	votes := append(make([]vote, 0, 4), vote{Step{Name: "header", Weight: 1 << 30}, req.SoFar})
	for i, steps := range [...][]Step{p.fast[0], p.fast[1], p.slow[0], p.slow[1]} {
		slow := i >= 2
		if own.SoFar.Block || slow && own.SoFar.Level == S3 {
			break
		}
		if len(steps) == 0 {
			continue
		}
		votes = append(votes, make([]vote, len(steps))...)
		// The built-in fast steps take microseconds, less than starting a goroutine for them.
		if err := ask(ctx, &own, steps, votes[len(votes)-len(steps):], i > 0); err != nil {
			return Decision{}, err
		}
		own.SoFar = p.merge(votes)
	}
	if len(votes) == 1 {
		return p.merge(votes), nil
	}
	return own.SoFar, nil
}

func ask(ctx context.Context, req *Request, steps []Step, votes []vote, sideBySide bool) error {
	if !sideBySide || len(steps) == 1 {
		for i, step := range steps {
			if err := votes[i].cast(ctx, req, step); err != nil {
				return err
			}
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, step := range steps {
		group.Go(func() error { return votes[i].cast(ctx, req, step) })
	}
	return group.Wait()
}

func (v *vote) cast(ctx context.Context, req *Request, step Step) (err error) {
	defer func() {
		if recover() != nil { // its value might hold user text
			err = fmt.Errorf("router %s panicked", step.Name)
		}
	}()
	v.Step = step
	if v.Decision, err = step.Router.Route(ctx, req); err != nil {
		return fmt.Errorf("router %s: %w", step.Name, err)
	}
	isOutside := func(f Finding) bool {
		return f.Text < 0 || f.Text >= len(req.Texts) || f.Start < 0 || f.Start > f.End || f.End > len(req.Texts[f.Text].Value)
	}
	if slices.ContainsFunc(v.Private, isOutside) || slices.ContainsFunc(v.Findings, func(f Finding) bool { return isOutside(f) || f.Start == f.End }) {
		return fmt.Errorf("router %s gave a finding outside the request's texts", step.Name)
	}
	return nil
}

func (p *Pipeline) merge(votes []vote) Decision {
	d := Decision{Level: S1}
	var level, block, redirect, tier *vote
	for i := range votes {
		v := &votes[i]
		// Where no vote raises the level, one that withheld turns gives the reason.
		if v.Level > d.Level || level == nil && len(v.PrivateTurns) > 0 {
			d.Level, level = max(d.Level, min(v.Level, S3)), v
		}
		if v.Block && block == nil {
			d.Block, block = true, v
		}
		if v.Tier != "" && (tier == nil || overrules(v, tier)) {
			d.Tier, d.Confidence, tier = v.Tier, v.Confidence, v
		}
		d.Score = max(d.Score, v.Score)
		if d.Findings == nil {
			d.Findings = slices.Clip(v.Findings)
		} else {
			d.Findings = append(d.Findings, v.Findings...)
		}
		d.Private, d.PrivateTurns = append(d.Private, v.Private...), append(d.PrivateTurns, v.PrivateTurns...)
	}
	for i := range votes {
		if v := &votes[i]; v.Model != "" && (d.Level < S3 || p.isLocal(v.Model)) && (redirect == nil || v.Weight > redirect.Weight) {
			d.Model, redirect = v.Model, v
		}
	}
	switch {
	case block != nil:
		d.Reason = explain(block)
	case d.Level == S3 || redirect != nil:
		d.Reason = explain(level, redirect)
	default:
		d.Reason = explain(level, tier)
	}
	return d
}

// overrules reports whether v's tier beats an earlier vote's. A tier with a
// confidence is an estimate, and any later opinion replaces it.
func overrules(v, earlier *vote) bool { return earlier.Confidence > 0 || v.Weight > earlier.Weight }

func explain(votes ...*vote) string {
	parts := make([]string, 0, 2)
	for _, v := range slices.Compact(votes) {
		switch {
		case v == nil:
		case v.Reason == "":
			parts = append(parts, v.Name)
		default:
			parts = append(parts, v.Name+": "+v.Reason)
		}
	}
	return strings.Join(parts, "; ")
}
