package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/presidio"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// unsure is the confidence up to which the hybrid judge asks its model.
const unsure = 0.6

func level(name string) router.Level {
	l, _ := router.ParseLevel(name) // the configuration has been checked
	return l
}

func (e *Engine) newPipeline(custom []router.Step) (*router.Pipeline, error) {
	c := e.Config
	rules, err := e.privacyRules()
	if err != nil {
		return nil, err
	}
	builtin := []router.Step{
		{Name: "privacy", Weight: 100, Router: rules},
		e.classifier,
	}
	// A mistake costs little only where it makes a stand-in, not where it makes the text private.
	if c.Redact.Style == "natural" && rules.Kinds[detect.Person] != router.S3 {
		builtin = append(builtin, router.Step{Name: "privacy", Weight: 100, Router: onlyEmbeddings{e.privacy("rules", detect.ListedNames())}})
	}
	if c.Privacy.Checkpoints.Use("model") {
		prompt, err := c.Prompt("detector")
		if err != nil {
			return nil, err
		}
		detector := router.ModelDetector(e.ask(c.Privacy.DetectorModel), prompt, time.Duration(c.Privacy.DetectorTimeout))
		builtin = append(builtin, router.Step{Name: "detector", Router: e.privacy("model", e.cached(detector, 0))})
	}
	for _, name := range slices.Sorted(maps.Keys(c.Privacy.Detectors)) {
		if c.Privacy.Checkpoints.Use(name) {
			builtin = append(builtin, router.Step{Name: name, Router: e.privacy(name, e.cached(presidio.New(name, c.Privacy), 0))})
		}
	}
	if c.Routing.Judge != "embedded" {
		prompt, err := c.Prompt("judge")
		if err != nil {
			return nil, err
		}
		below := map[string]float64{"model": 1, "hybrid": unsure}[c.Routing.Judge]
		builtin = append(builtin, router.Step{Name: "judge", Router: router.Judge(e.ask(c.Routing.JudgeModel), prompt, time.Duration(c.Routing.JudgeTimeout), below)})
	}

	custom = slices.Clone(custom)
	for i, r := range c.Routers {
		expression, err := router.Expression(r.When, router.Decision{Level: level(r.Level), Block: r.Block, Model: r.Model, Tier: router.Tier(r.Tier)})
		if err != nil {
			return nil, fmt.Errorf("routers[%d].when: %w", i, err)
		}
		custom = append(custom, router.Step{Name: cmp.Or(r.Name, fmt.Sprintf("routers[%d]", i)), Weight: r.Weight, Router: expression})
	}
	return router.NewPipeline(builtin, custom, e.Planner.IsLocal), nil
}

// privacy returns the router that runs detector at the checkpoints that list it by name.
func (e *Engine) privacy(name string, detector detect.Detector) *router.Privacy {
	c := e.Config.Privacy
	p := &router.Privacy{
		Detectors:   map[router.Source]detect.Detector{},
		Kinds:       map[detect.Kind]router.Level{},
		Rules:       map[string]router.Level{router.PrivateByModel: router.S3},
		Allow:       c.Allow,
		Placeholder: c.History == "placeholder",
	}
	for kind, name := range c.Kinds {
		p.Kinds[detect.Kind(kind)] = level(name)
	}
	for source, stack := range map[router.Source][]string{
		router.UserMessage: c.Checkpoints.UserMessage, router.System: c.Checkpoints.UserMessage,
		router.Assistant: c.Checkpoints.UserMessage, router.Field: c.Checkpoints.UserMessage,
		router.ToolCall: c.Checkpoints.ToolCall, router.ToolResult: c.Checkpoints.ToolResult,
	} {
		if slices.Contains(stack, name) {
			p.Detectors[source] = detector
		}
	}
	return p
}

// minCachedText is the size below which scanning a text again costs less than storing its findings.
const minCachedText = 2048

func (e *Engine) privacyRules() (*router.Privacy, error) {
	c := e.Config.Privacy
	detectors := append([]detect.Detector{detect.Builtin()}, e.state.Detectors...)
	if e.Config.Redact.Style == "natural" { // a question must get the same stand-in as the document that it is about
		detectors = append(detectors, detect.FullNames())
	}
	levels := map[string]router.Level{}
	var errs []error
	add := func(kind detect.Kind, keywordsKey, patternsKey string, rules config.CustomKind, l router.Level) {
		if len(rules.Keywords) > 0 {
			detectors, levels[keywordsKey] = append(detectors, detect.Keywords(kind, keywordsKey, rules.Keywords)), l
		}
		for i, expr := range rules.Patterns {
			key := fmt.Sprintf("%s[%d]", patternsKey, i)
			pattern, err := detect.Pattern(kind, key, expr)
			if detectors, levels[key] = append(detectors, pattern), l; err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", key, err))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Custom)) {
		key := "privacy.custom." + name
		add(detect.Kind(name), key+".keywords", key+".patterns", c.Custom[name], 0)
	}
	calls := []governor.Rule{governor.CredentialFiles(level(c.Rules.CredentialFiles)), governor.EnvFiles(level(c.Rules.EnvFiles))}
	// An S2 rule takes the level of its kind, CUSTOM, which may have been raised or turned off.
	for name, l := range map[string]router.Level{"S2": 0, "S3": router.S3} {
		add(detect.Custom, "privacy.rules.keywords."+name, "privacy.rules.patterns."+name, config.CustomKind{Keywords: c.Rules.Keywords[name], Patterns: c.Rules.Patterns[name]}, l)
		if rule, ok := c.Rules.Tools[name]; ok {
			calls = append(calls, governor.Rule{Name: "privacy.rules.tools." + name, Level: level(name), Tools: rule.Tools, Paths: rule.Paths})
		}
	}
	checkpoints, err := governor.NewCheckpoints(calls...)
	errs, e.exempt = append(errs, err), nil
	if rule, ok := c.Rules.Tools["S1"]; ok {
		e.exempt, err = governor.NewExemption(governor.Rule{Name: "privacy.rules.tools.S1", Tools: rule.Tools, Paths: rule.Paths})
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	checkpoints.Exempt = e.exempt

	detector := e.cached(detect.All(detectors...), minCachedText)
	p := e.privacy("rules", detector)
	maps.Copy(p.Rules, levels)
	p.CallsContext, p.BlockOpaque = checkpoints.Level, c.Unscannable == "block"
	if len(c.Checkpoints.UserMessage) > 0 { // definitions are too many and too dull for a model
		p.Detectors[router.Definition] = detector
	}
	if c.Unscannable == "local" {
		p.Opaque = router.S3
	}
	return p, nil
}

// ask returns the way to question a local model, by default local.model.
func (e *Engine) ask(name string) router.Ask {
	providerName, model, _ := strings.Cut(cmp.Or(name, e.Config.Local.Model), "/")
	p := e.Providers[providerName]
	return func(ctx context.Context, system, user string, schema json.RawMessage) (json.RawMessage, error) {
		leave, err := p.Enter(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
		answer, err := p.Models.Ask(ctx, p.Models.Installed(ctx, model), system, user, schema)
		if errors.Is(err, local.ErrUnreachable) || errors.Is(err, local.ErrNotInstalled) || errors.Is(err, local.ErrCloud) {
			err = refusal.NoLocalModel("nothing was sent, because the model detector could not read the request: %v", err)
		}
		return answer, err
	}
}
