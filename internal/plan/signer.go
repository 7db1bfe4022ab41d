package plan

import (
	"slices"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/router"
)

// callSigner returns the model that signed the conversation's tool calls, if sluice could have sent it there.
func (p *Planner) callSigner(q Query, named Target) (Target, bool) {
	if !q.SignedCalls || q.Remote {
		return Target{}, false
	}
	tokens := sizeOf(q.Request).total
	candidates := p.possibleSigners(q, named, tokens)
	i := slices.IndexFunc(candidates, func(t Target) bool {
		return t.Facts.Has(catalog.SignsCalls) && (q.Signer == "" || q.Signer == t.Name()) && p.serves(q, t, tokens)
	})
	if i < 0 {
		return Target{}, false
	}
	return candidates[i], true
}

// possibleSigners lists the models that the conversation may have gone to before it held a signature, the likeliest first.
func (p *Planner) possibleSigners(q Query, named Target, tokens int) (targets []Target) {
	if q.Decision.Model != "" {
		targets = []Target{p.standIn(q.Decision.Model)}
	}
	unsigned := *q.Request
	if unsigned.State, q.Request = "", &unsigned; !p.keepsNamed(q, named) {
		tier, replayed := q.Earlier[q.SignedTurn]
		if !replayed {
			tier = q.Decision.Tier
		}
		for _, tier := range append([]router.Tier{tier}, router.Tiers()...) { // a header or a judge may have chosen another
			targets = appendNew(targets, p.forTier(q, named, tier, tokens)...)
			targets = appendNew(targets, p.tierModels(q, named, tier, tokens)...) // it may have fallen below the floor since
		}
	}
	targets = appendNew(targets, named)
	for _, r := range p.config.Routers {
		if r.Model != "" {
			targets = appendNew(targets, p.standIn(r.Model))
		}
	}
	return targets
}
