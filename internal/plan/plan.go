// Package plan turns a decision into the models to try, in order.
package plan

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// Auto is the model name that leaves the choice to sluice.
const Auto = "auto"

// A Planner holds one configuration's models.
type Planner struct {
	config     *config.Config
	models     *catalog.Catalog
	hosts      map[string]string // the catalogue's name for each provider
	tiers      map[router.Tier][]Target
	local      []Target // that answer S3, in order
	configured []Target // every model that the configuration names
	fence      fence
}

// New reads the catalogue and resolves the configuration's model names.
func New(c *config.Config) (*Planner, error) {
	models, err := loadCatalog(c)
	if err != nil {
		return nil, err
	}
	return newPlanner(c, models), nil
}

func newPlanner(c *config.Config, models *catalog.Catalog) *Planner {
	p := &Planner{config: c, models: models, hosts: map[string]string{}, tiers: map[router.Tier][]Target{}}
	for name, provider := range c.Providers {
		p.hosts[name] = provider.Host(name)
	}
	resolve := func(names ...string) (targets []Target) {
		for _, name := range names {
			if name != "" {
				targets = append(targets, p.standIn(name))
			}
		}
		p.configured = append(p.configured, targets...)
		return targets
	}
	if c.Local.Model != "" {
		p.local = append(resolve(c.Local.Model), resolve(c.Local.Fallbacks...)...)
	}
	for _, tier := range slices.Sorted(maps.Keys(c.Routing.Tiers)) {
		p.tiers[router.Tier(tier)] = resolve(c.Routing.Tiers[tier]...)
	}
	for _, r := range c.Routers {
		resolve(r.Model)
	}
	for _, alias := range slices.Sorted(maps.Keys(c.Aliases)) {
		resolve(c.Aliases[alias])
	}
	return p
}

// Configured returns every model that the configuration names.
func (p *Planner) Configured() []Target { return p.configured }

// IsLocal reports whether a provider/model may see S3.
func (p *Planner) IsLocal(name string) bool {
	provider, _, _ := strings.Cut(name, "/")
	return p.config.Providers[provider].Local
}

// DefaultProvider returns the provider that gets unknown models and the key of a client in that family of APIs.
func (p *Planner) DefaultProvider(family string) string {
	return cmp.Or(p.config.DefaultProvider, family)
}

// A Query is a request that awaits its models.
type Query struct {
	*dialect.Request
	Decision router.Decision
	// Default is the request's default provider.
	Default string
	// Fixed keeps the model that the client named.
	Fixed bool
	// AsItCame says that the request is only observed, so that its provider is left to refuse it.
	AsItCame bool
	// Earlier holds the tiers of the turns that [Planner.TurnsToReplay] names. If it is empty, earlier turns do not count.
	Earlier map[int]router.Tier
	// BelowFloor, if not nil, reports whether trials have shown a provider/model to be too weak for a tier.
	BelowFloor func(tier router.Tier, model string) bool
}

// A Plan says where a request goes.
type Plan struct {
	// Named is the model that the client asked for. For "auto", its Model is Auto.
	Named Target
	// Targets are tried in order.
	Targets []Target
	// Shadow is the model that would have been first but for routing.shadow.
	Shadow *Target
}

// Plan picks the models. Its errors are refusals.
func (p *Planner) Plan(q Query) (Plan, error) {
	named, pinned := p.named(q)
	plan := Plan{Named: named}
	var err error
	switch {
	case q.Unstored && !q.AsItCame:
		err = refusal.BadRequest("history_unavailable", "previous_response_id names an answer that no provider stored, "+
			"because it came from a local or translated model; send the whole conversation in input")
	case q.Decision.Level == router.S3:
		plan.Targets, err = p.private(q, named)
	case !q.isRouted(named, pinned):
		plan.Targets = p.withLocalFallback(q, named, pinned)
	default:
		plan.Targets, err = p.routed(q, named)
		if err == nil && p.config.Routing.Shadow && named.Model != Auto && !plan.Targets[0].is(named) {
			plan.Shadow, plan.Targets = &plan.Targets[0], p.withLocalFallback(q, named, false)
		}
	}
	plan.Targets = withoutUnwantedThinking(q, named, plan.Targets)
	for _, t := range plan.Targets {
		if _, ok := p.config.Providers[t.Provider]; !ok {
			return plan, refusal.BadRequest("no_provider", "this model would go to the provider %q, which is not configured; set default_provider", t.Provider)
		}
	}
	return p.withinTeam(q, plan, err)
}

// isRouted reports whether sluice may choose the model of a request that can go to the cloud.
func (q Query) isRouted(named Target, pinned bool) bool {
	return q.Dialect.Generates && !pinned && (!q.Fixed || named.Model == Auto)
}

// named resolves the client's model name. pinned says that the name holds its provider too.
func (p *Planner) named(q Query) (t Target, pinned bool) {
	if q.Dialect.FreeForm {
		return p.target(q.Default, q.Model), false
	}
	if name, ok := p.config.Aliases[q.Model]; ok {
		return p.Target(name), true
	}
	if strings.EqualFold(q.Model, Auto) && q.Dialect.Generates {
		return Target{Provider: q.Default, Model: Auto}, false
	}
	if provider, model, ok := strings.Cut(q.Model, "/"); ok && model != "" {
		if _, ok := p.config.Providers[provider]; ok {
			return p.target(strings.Clone(provider), model), true
		}
	}
	if t = p.target(q.Default, q.Model); t.Known {
		return t, false
	}
	for _, known := range p.configured {
		if known.Model == q.Model && p.usable(q, known.Provider) {
			known.Moved = false
			return known, false
		}
	}
	for _, provider := range p.models.Providers(q.Model) {
		if p.usable(q, provider) {
			return p.target(provider, q.Model), false
		}
	}
	return t, false
}

// usable reports whether a provider has a key for this request, or needs none.
func (p *Planner) usable(q Query, name string) bool {
	provider, ok := p.config.Providers[name]
	return ok && (provider.Local || provider.MayHaveKey() || name == q.Default)
}

// withLocalFallback returns the named model. If that goes to a local server only because
// it is the default provider, local.model follows it, so that an app which asks
// for gpt-4o works unchanged on a fully local set-up.
func (p *Planner) withLocalFallback(q Query, named Target, pinned bool) []Target {
	switch {
	case !named.Local || pinned || !q.Dialect.Generates || len(p.local) == 0:
		return []Target{named}
	case named.Model == "" || !named.Known && len(p.models.Providers(named.Model)) > 0:
		return p.local
	}
	return appendNew([]Target{named}, p.local...)
}

// appendNew appends the targets that the list lacks.
func appendNew(list []Target, more ...Target) []Target {
	for _, t := range more {
		if !slices.ContainsFunc(list, t.is) {
			list = append(slices.Clip(list), t)
		}
	}
	return list
}

func (p *Planner) private(q Query, named Target) ([]Target, error) {
	switch {
	case q.Dialect.Embeds && named.Local:
		return []Target{named}, nil
	case q.Dialect.Embeds:
		return nil, refusal.New(http.StatusForbidden, "blocked", "the vectors of another model would not be comparable; "+
			"embed it with a local model, such as ollama/nomic-embed-text")
	case q.Dialect.FreeForm:
		return nil, refusal.New(http.StatusForbidden, "blocked", "no local model serves this route")
	case q.Remote:
		return nil, refusal.BadRequest("history_unavailable", "its history is at the provider (%s), "+
			"where the local model cannot read it; send the whole conversation in the request", q.State)
	}
	var targets []Target
	if q.Decision.Model != "" {
		targets = []Target{p.standIn(q.Decision.Model)}
	}
	if named.Local {
		targets = appendNew(targets, p.withLocalFallback(q, named, false)...)
	}
	if targets = appendNew(targets, p.local...); len(targets) == 0 {
		return nil, refusal.NoLocalModel("local.model is not set, so nothing was sent; "+
			"install Ollama, run: ollama pull %s, and set local.model to ollama/%[1]s", local.DefaultModel)
	}
	return targets, nil
}

// standIn returns a provider/model that sluice chose in place of the named one.
func (p *Planner) standIn(name string) Target {
	t := p.Target(name)
	t.Moved = true
	return t
}
