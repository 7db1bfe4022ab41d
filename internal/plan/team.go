package plan

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// A fence keeps a team's requests to the models that it may use. The zero fence allows all.
type fence struct {
	team     string
	patterns []string       // as configured
	models   *regexp.Regexp // over provider/model; nil allows all
	budgeted bool           // so a model needs a price
}

// ForTeam returns the planner of one of the configuration's teams. own is that team's configuration.
func (p *Planner) ForTeam(name string, own *config.Config) *Planner {
	team := p.config.Teams[name]
	planner := newPlanner(own, p.models)
	planner.fence = fence{team: name, patterns: team.Models, models: modelPattern(own, team.Models), budgeted: team.HasBudget()}
	return planner
}

// modelPattern compiles a team's models. A pattern that starts with no provider's name holds at every provider.
func modelPattern(c *config.Config, patterns []string) *regexp.Regexp {
	if len(patterns) == 0 {
		return nil
	}
	choices := make([]string, len(patterns))
	for i, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		if model, isAlias := c.Aliases[pattern]; isAlias {
			pattern = model
		}
		choices[i] = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		provider, _, _ := strings.Cut(strings.ToLower(pattern), "/")
		if _, ok := c.Providers[provider]; !ok || !strings.Contains(pattern, "/") {
			choices[i] = "(?:[^/]+/)?" + choices[i]
		}
	}
	return regexp.MustCompile("(?i)^(?:" + strings.Join(choices, "|") + ")$")
}

func (f *fence) lists(t Target) bool { return f.models == nil || f.models.MatchString(t.Name()) }

func (f *fence) affords(t Target) bool { return !f.budgeted || t.Priced || t.Bills() }

func (f *fence) allows(t Target) bool { return f.lists(t) && f.affords(t) }

func (f *fence) refuse(format string) error {
	return refusal.New(http.StatusForbidden, "model_not_allowed", format+"; its models are: %s", f.team, strings.Join(f.patterns, ", "))
}

// Permit refuses a model that the team may not use.
func (p *Planner) Permit(t Target) error {
	switch {
	case !p.fence.lists(t):
		return p.fence.refuse("team %s may not use this model")
	case !p.fence.affords(t):
		return refusal.New(http.StatusForbidden, "model_not_priced", "team %s has a budget, and sluice knows no price for this model; add it to prices", p.fence.team)
	}
	return nil
}

// Offers reports whether the team may ask for a model by this name, at its default provider.
func (p *Planner) Offers(provider, model string) bool {
	if p.fence.models == nil && !p.fence.budgeted {
		return true
	}
	asking := &dialect.Request{Dialect: &dialect.Dialect{Generates: true}}
	asking.Model = model
	t, _ := p.named(Query{Request: asking, Default: provider})
	return t.Model == Auto || p.fence.allows(t)
}

// furtherModels returns the models that a request has its provider use beside the named one: as fallbacks, or for a tool.
func furtherModels(root jsonscan.Value) (models []string) {
	for _, list := range [...]string{"models", "fallbacks", "tools"} {
		for entry := range root.Get(list).All() {
			if model := cmp.Or(entry.Str(), entry.Get("model").Str()); model != "" && (list != "tools" || entry.Kind() == jsonscan.Object) {
				models = append(models, model)
			}
		}
	}
	return models
}

// otherModelMembers returns the models in members that only a provider would read as one. Some providers ignore a name's
// letter case. On a route without a dialect, nested members count too, since graders and agents name their models there.
func otherModelMembers(v jsonscan.Value, nested bool) (models []string) {
	for member := range v.All() {
		switch key := member.Key(); {
		case strings.EqualFold(key, "model"):
			if model := cmp.Or(member.Str(), member.Get("id").Str()); model != "" && (nested || key != "model") {
				models = append(models, model)
			}
		case nested && !slices.Contains(appsOwn, key):
			models = append(models, otherModelMembers(member, true)...)
		}
	}
	return models
}

// appsOwn are the members whose content is the app's data, in which "model" may mean anything.
var appsOwn = []string{"metadata", "attributes", "input", "messages", "content", "items", "item", "parameters", "schema", "input_schema", "item_schema"}

// withinTeam holds a plan, or the refusal that came in its place, to the team's models.
func (p *Planner) withinTeam(q Query, plan Plan, err error) (Plan, error) {
	if p.fence.models == nil && !p.fence.budgeted {
		return plan, err
	}
	for _, model := range append(furtherModels(q.Root), otherModelMembers(q.Root, q.Dialect.FreeForm)...) {
		if err := p.Permit(p.target(plan.Named.Provider, model)); err != nil {
			return plan, err
		}
	}
	if q.Dialect.FreeForm && q.Model == "" {
		return plan, err
	}
	// An S3 request needs the local model, so a team's list never takes that away.
	isGuard := func(t Target) bool { return q.Decision.Level == router.S3 && slices.ContainsFunc(p.local, t.is) }
	if named := plan.Named; named.Model != Auto && !isGuard(named) {
		if named.Priced = named.Priced || q.Decision.Level == router.S3; p.Permit(named) != nil { // at S3 it sends no bill
			return plan, p.Permit(named)
		}
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == "no_model" && p.fence.models != nil {
		return plan, p.fence.refuse(`no model in routing.tiers that team %s may use can serve this request for the model "auto"`)
	}
	if err != nil {
		return plan, err
	}
	allowed := slices.DeleteFunc(slices.Clone(plan.Targets), func(t Target) bool { return !p.fence.allows(t) && !isGuard(t) })
	if len(allowed) == 0 {
		// The named model is no way out: the router may have meant to keep the request from it.
		if first := plan.Targets[0]; p.fence.lists(first) {
			return plan, p.Permit(first)
		}
		return plan, p.fence.refuse("this request was routed to a model that team %s may not use")
	}
	plan.Targets = allowed
	return plan, nil
}
