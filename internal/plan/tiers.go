package plan

import (
	"slices"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// simpleDefaults serve SIMPLE until the user chooses. They stay with the request's own provider.
var simpleDefaults = map[string]string{"openai": "gpt-6-luna", "anthropic": "claude-haiku-4-5"}

// routed picks the models of a request that may go to the cloud and is not pinned.
func (p *Planner) routed(q Query, named Target) ([]Target, error) {
	isAuto := named.Model == Auto
	signer, signed := p.callSigner(q, named)
	switch {
	case q.Decision.Model != "" && (q.State == "" || isAuto) && !p.Target(q.Decision.Model).Retired():
		return []Target{p.standIn(q.Decision.Model)}, nil
	case signed && isAuto:
		return []Target{signer}, nil
	case signed:
		return appendNew([]Target{signer}, p.withLocalFallback(q, named, false)...), nil
	case p.keepsNamed(q, named):
		return p.withLocalFallback(q, named, false), nil
	}
	size, tier := sizeOf(q.Request), q.Decision.Tier
	if p.followsSigner(q) && len(q.Earlier) > 0 {
		earlier := *q.Request
		earlier.Turn = q.SignedTurn
		q.Request, tier = &earlier, q.Earlier[q.SignedTurn]
	}
	targets := p.forTier(q, named, tier, size.total)
	if len(targets) == 0 {
		return nil, refusal.BadRequest("no_model", `no model in routing.tiers can serve this request for the model "auto"; `+
			"name a model, or add one that has a key and the abilities that the request needs")
	}
	if warm, ok := p.warm(q, named, size, targets[0]); ok {
		targets = appendNew([]Target{warm}, targets...)
	}
	return targets, nil
}

// keepsNamed reports whether no tier's model may replace the one that the client named. Signed reasoning ties
// the next request to the model that gave it, so a request that asks for some starts where it will have to stay.
func (p *Planner) keepsNamed(q Query, named Target) bool {
	rewrite := p.config.Routing.Rewrite
	return named.Model != Auto && (q.State != "" || q.Needs.Thinking && rewrite == "down" || rewrite == "auto")
}

// followsSigner reports whether "auto" stays with the model that signed an earlier turn, which
// is found by planning that turn again. A judge's verdict on it cannot be repeated.
func (p *Planner) followsSigner(q Query) bool {
	return q.SignedTurn > 0 && q.SignedTurn < q.Turn && p.config.Routing.Judge == "embedded"
}

// forTier is tierModels, unless the tier's model is below the quality floor.
func (p *Planner) forTier(q Query, named Target, tier router.Tier, tokens int) []Target {
	targets := p.tierModels(q, named, tier, tokens)
	if q.BelowFloor != nil && len(targets) > 0 && targets[0].Moved && q.BelowFloor(tier, targets[0].Name()) {
		return p.strongModels(q, named, tier, tokens)
	}
	return targets
}

// tierModels returns a tier's models that may serve the request, and then the named one.
func (p *Planner) tierModels(q Query, named Target, tier router.Tier, tokens int) []Target {
	if named.Model == Auto {
		return p.forAuto(q, tier, tokens)
	}
	listed, set := p.tiers[tier]
	if model := simpleDefaults[named.Provider]; !set && tier == router.Simple && model != "" {
		// Nobody chose this model, so it must not cost the app its stop sequences.
		if t := p.standIn(named.Provider + "/" + model); !q.Root.Get("stop").Exists() || !slices.Contains(t.Facts.Rejects, "stop") {
			listed = []Target{t}
		}
	}
	var targets []Target
	for _, t := range listed {
		switch {
		case t.is(named) || t.Known && t.Facts.Name == named.Facts.Name: // the app's own dated snapshot stays
			targets = appendNew(targets, named)
		case !p.serves(q, t, tokens) || !fitsAnswer(q, t):
		case p.config.Routing.Rewrite == "always" || t.cheaperThan(named) && !relies(q, named, t):
			targets = appendNew(targets, t)
		}
	}
	return appendNew(targets, p.withLocalFallback(q, named, false)...)
}

// relies reports whether the request counts on something that t may lack: a tool
// that the provider runs, or a stored answer for the next request to continue.
func relies(q Query, named, t Target) bool {
	return q.Needs.Hosted || q.Stored && t.Provider != named.Provider
}

// forAuto returns the models of the nearest tier that has one for the request.
// It tries the costlier tiers before the cheaper ones.
func (p *Planner) forAuto(q Query, tier router.Tier, tokens int) []Target {
	order := router.Tiers()
	at := max(slices.Index(order, tier), 0)
	slices.Reverse(order[:at])
	order = slices.Concat(order[at:], order[:at])

	nearest := func(tiers map[router.Tier][]Target) []Target {
		// A model that does not fit the answer is a last resort; the request's limit is cut, and the effort is the lowest.
		for _, strict := range [...]bool{true, false} {
			for _, tier := range order {
				targets := slices.DeleteFunc(slices.Clone(tiers[tier]), func(t Target) bool {
					return !p.serves(q, t, tokens) || strict && !fitsAnswer(q, t) || q.State != "" && t.Provider != q.Default
				})
				if len(targets) > 0 {
					return targets
				}
			}
		}
		return nil
	}
	if targets := nearest(p.tiers); targets != nil {
		return targets
	}
	if p.config.Providers[q.Default].Local {
		return p.local
	}
	preset := map[router.Tier][]Target{}
	for tier, names := range config.PresetTiers(q.Default) {
		for _, name := range names {
			preset[router.Tier(tier)] = append(preset[router.Tier(tier)], p.standIn(name))
		}
	}
	return nearest(preset)
}

// serves reports whether a model can take the request as it is.
func (p *Planner) serves(q Query, t Target, tokens int) bool {
	if !p.usable(q, t.Provider) || !p.fence.allows(t) || t.Retired() || q.Needs.ForcedTool && t.Facts.Has(catalog.NoForcedTool) {
		return false
	}
	if t.Local && !t.Known { // its server says what it cannot do, and the next model is tried
		return true
	}
	f, n := t.Facts, q.Needs
	// Dropping these would take something from the answer that the app reads.
	for _, parameter := range [...]string{"logprobs", "top_logprobs", "logit_bias"} {
		if v := q.Root.Get(parameter); v.Exists() && v.Raw() != "false" && v.Raw() != "{}" && slices.Contains(f.Rejects, parameter) {
			return false
		}
	}
	return (f.Tools || len(q.Tools) == 0 && len(q.Calls) == 0) && (f.Images || !n.Images) && (f.Audio || !n.Audio) &&
		(f.Files || !n.Files) && (f.Schema || !n.Schema) && (f.Context == 0 || tokens <= f.Context) &&
		(len(f.APIs) == 0 || slices.Contains(f.APIs, q.Dialect.Name) || q.Model == Auto && q.Dialect.Converses()) &&
		(!q.Dialect.Legacy || t.Model == q.Model || p.config.Routing.Rewrite != "down" || q.Model == Auto)
}

// fitsAnswer reports whether a model can give as long an answer as is asked for, and no thinking that is not.
func fitsAnswer(q Query, t Target) bool {
	return (t.Facts.MaxOutput == 0 || q.Needs.MaxOutput <= t.Facts.MaxOutput) && (!t.Facts.AlwaysThinks() || !q.hasNoRoomToThink())
}
