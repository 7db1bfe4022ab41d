package plan

import (
	"slices"

	"github.com/sluice-proxy/sluice/router"
)

// A Pair is the two models between which routing chooses for a request.
type Pair struct {
	Cheap, Strong Target
	// Simplest says that Cheap is the model of the SIMPLE tier, which is the one that a tuned score can choose.
	Simplest bool
}

// Pair returns the models that a trial compares. Cheap is the tier's model or, where the tier saves nothing, that
// of SIMPLE. There is no pair for a request that sluice may not move.
func (p *Planner) Pair(q Query) (Pair, bool) {
	named, pinned := p.named(q)
	if q.Decision.Level == router.S3 || q.Decision.Model != "" || q.State != "" || q.SignedCalls || !q.isRouted(named, pinned) || p.keepsNamed(q, named) {
		return Pair{}, false
	}
	tokens := sizeOf(q.Request).total
	strong, simplest := p.strongModels(q, named, q.Decision.Tier, tokens), p.tierModels(q, named, router.Simple, tokens)
	if len(strong) == 0 || len(simplest) == 0 {
		return Pair{}, false
	}
	for _, cheap := range [...][]Target{p.tierModels(q, named, q.Decision.Tier, tokens), simplest} {
		if len(cheap) > 0 && cheap[0].cheaperThan(strong[0]) {
			both := withoutUnwantedThinking(q, named, []Target{cheap[0], strong[0]})
			return Pair{Cheap: both[0], Strong: both[1], Simplest: cheap[0].is(simplest[0])}, true
		}
	}
	return Pair{}, false
}

// Other returns the model of the pair that is not t, if t is one of the two.
func (p Pair) Other(t Target) (Target, bool) {
	if t.is(p.Cheap) {
		return p.Strong, true
	}
	return p.Cheap, t.is(p.Strong)
}

// strongModels returns the models that serve a request when nothing is to be saved on it: the named one or,
// for "auto", those of COMPLEX or of the request's higher tier.
func (p *Planner) strongModels(q Query, named Target, tier router.Tier, tokens int) []Target {
	if named.Model != Auto {
		return p.withLocalFallback(q, named, false)
	}
	if slices.Contains([]router.Tier{router.Simple, router.Medium}, tier) {
		tier = router.Complex
	}
	return p.forAuto(q, tier, tokens)
}
