package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/local"
)

// Routing configures cost routing.
type Routing struct {
	// When a request moves to its tier's model: down (only if that is known to be cheaper), always, or auto (only for the model "auto").
	Rewrite string `json:"rewrite" enum:"down,always,auto"`
	// Who picks the tier: embedded (the classifier), model (a local model), or hybrid (the model, when the classifier is unsure).
	Judge string `json:"judge" enum:"embedded,model,hybrid"`
	// The local model that judges. Empty: local.model.
	JudgeModel string `json:"judge_model"`
	// How long the judge may take before the classifier decides.
	JudgeTimeout Duration `json:"judge_timeout"`
	// From -1 (cheapest) to 1 (best quality).
	Bias float64 `json:"bias"`
	// A file from sluice tune. Its score then picks between the cheap and the strong model.
	Tuned string `json:"tuned"`
	// Reports what would be chosen and saved, and changes no model for cost.
	Shadow bool `json:"shadow"`
	// A model, or a list in failover order, for each tier. Unset, SIMPLE is gpt-6-luna at openai and claude-haiku-4-5 at anthropic, and the others keep the named model.
	Tiers map[string][]string `json:"tiers" keys:"SIMPLE,MEDIUM,COMPLEX,RESEARCH,REASONING"`
}

// Price describes one model. What is left out comes from the catalogue.
type Price struct {
	// Dollars per million input tokens.
	Input *float64 `json:"input,omitempty"`
	// Dollars per million output tokens.
	Output *float64 `json:"output,omitempty"`
	// Dollars per million input tokens read from the provider's cache.
	CachedInput float64 `json:"cached_input,omitempty"`
	// Dollars per million input tokens written to the provider's cache.
	CacheWrite float64 `json:"cache_write,omitempty"`
	// The same, for an entry that lasts an hour.
	CacheWriteHour float64 `json:"cache_write_hour,omitempty"`
	// The most tokens in a prompt.
	Context int `json:"context,omitempty"`
	// The most tokens in an answer.
	MaxOutput int `json:"max_output,omitempty"`
	// What it can do. A model that is new to the catalogue is taken to have them all.
	Abilities []string `json:"abilities,omitempty" enum:"tools,images,audio,files,schema,reasoning"`
	// Request parameters that it rejects, such as max_tokens or temperature.
	Rejects []string `json:"rejects,omitempty"`
	// The reasoning efforts that it takes, lowest first. none says that its thinking can be turned off.
	Efforts []string `json:"efforts,omitempty" enum:"none,minimal,low,medium,high,xhigh,max"`
	// How it departs from its API's usual rules; see providers.md.
	Quirks []string `json:"quirks,omitempty" enum:"thinks,thinking-budget,thinking-switch,binds-thinking,tools-need-responses,no-forced-tool,reasoning-returns,signs-calls,reasoning-details,plain-messages,strict-turns"`
	// The day on which it shuts down, such as 2027-01-14. From then on no request is moved to it.
	Retires string `json:"retires,omitempty"`
}

func (c *Config) validateModels(p *problems) {
	model := func(key string, name *string, mustBeLocal bool) {
		if *name == "" {
			return
		}
		providerName, bare, _ := strings.Cut(strings.TrimSpace(*name), "/")
		providerName = strings.ToLower(providerName)
		switch provider, ok := c.Providers[providerName]; {
		case !ok || bare == "":
			p.add("%s is %q; write provider/model; %s", key, *name, c.knownProviders())
		case mustBeLocal && !provider.Local:
			p.add("%s is %q, which is not local; choose a model of a provider that has `local: true`", key, *name)
		case mustBeLocal && local.CloudName(bare):
			p.add("%s is %q, which Ollama runs in its cloud; choose a model that runs on your own machine", key, *name)
		}
		*name = providerName + "/" + bare
	}
	model("local.model", &c.Local.Model, true)
	model("memory.embedding_model", &c.Memory.EmbeddingModel, true)
	model("routing.judge_model", &c.Routing.JudgeModel, true)
	model("trials.judge", &c.Trials.Judge, false)
	model("privacy.detector_model", &c.Privacy.DetectorModel, true)
	for i := range c.Local.Fallbacks {
		model(fmt.Sprintf("local.fallbacks[%d]", i), &c.Local.Fallbacks[i], true)
	}
	for tier, models := range c.Routing.Tiers {
		for i := range models {
			model("routing.tiers."+tier, &models[i], false)
		}
	}
	for i := range c.Routers {
		r, key := &c.Routers[i], fmt.Sprintf("routers[%d]", i)
		model(key+".model", &r.Model, false)
		r.When = foldTeams(r.When)
		if acts := r.Model != "" || r.Tier != "" || r.Level != "" || r.Block; r.When == "" || !acts {
			p.add("%s needs `when`, and one of model, tier, level and block", key)
		}
	}
	for alias, name := range c.Aliases {
		if name == "" || strings.EqualFold(alias, "auto") {
			p.add("aliases.%s needs a provider/model, and a name other than auto", alias)
		}
		model("aliases."+alias, &name, false)
		c.Aliases[alias] = name
	}
	for name, price := range c.Prices {
		if _, err := time.Parse(time.DateOnly, price.Retires); err != nil && price.Retires != "" {
			p.add("prices.%s.retires is %q; write a day, such as 2027-01-14", name, price.Retires)
		}
		if !strings.Contains(name, "/") {
			p.add("prices.%s: write the name as provider/model", name)
		}
	}
	if c.Routing.Judge != "embedded" && c.Routing.JudgeModel == "" && c.Local.Model == "" {
		p.add("routing.judge is %s, which needs routing.judge_model or local.model", c.Routing.Judge)
	}
	if c.Routing.Judge != "embedded" && c.Routing.Tuned != "" {
		p.add("routing.judge is %s, which would overrule routing.tuned; set only one of them", c.Routing.Judge)
	}
	if c.Privacy.Checkpoints.Use("model") && c.Privacy.DetectorModel == "" && c.Local.Model == "" {
		p.add("privacy.checkpoints uses the model detector, which needs privacy.detector_model or local.model")
	}
}
