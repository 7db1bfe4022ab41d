package config

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/local"
)

// A kind's name becomes part of a marker.
var kindName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,39}$`)

type problems []error

func (p *problems) add(format string, args ...any) { *p = append(*p, fmt.Errorf(format, args...)) }

func (p problems) join() error {
	slices.SortFunc(p, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(p...)
}

// validate checks that the keys are consistent with each other.
func (c *Config) validate() error {
	var p problems
	checkAddress(&p, "listen", c.Listen)
	if c.Admin.Listen != "" {
		checkAddress(&p, "admin.listen", c.Admin.Listen)
	}
	if (c.TLS.CertFile == "") != (c.TLS.KeyFile == "") {
		p.add("tls needs both cert_file and key_file")
	}
	if c.Routing.Bias < -1 || c.Routing.Bias > 1 {
		p.add("routing.bias is %v; write a number from -1 (cheapest) to 1 (best quality)", c.Routing.Bias)
	}
	if c.Limits.MaxBodyBytes < 1 || c.Limits.MaxBodyBytes > 1<<30 {
		p.add("limits.max_body_bytes must be between 1 and 1073741824")
	}
	if c.Local.Concurrency < 1 {
		p.add("local.concurrency must be at least 1")
	}
	if loop := c.Governor.Loop; loop.Repeats == 1 || loop.Repeats > loop.Window {
		p.add("governor.loop.repeats must be 0 (off), or from 2 to governor.loop.window")
	}
	if len(c.Files.Languages) == 0 || slices.Contains(c.Files.Languages, "") {
		p.add("files.languages needs at least one of Tesseract's languages, such as eng; to read no images, set files.ocr to false")
	}
	c.validateProviders(&p)
	c.validateDetectors(&p)
	c.validateModels(&p)
	c.validateKinds(&p)
	c.validateOIDC(&p)
	c.Store.validate(&p)
	c.validateMemory(&p)
	c.Trials.validate(&p)
	return p.join()
}

func checkAddress(p *problems, key, address string) {
	_, port, _ := net.SplitHostPort(address) // an error leaves the port empty
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		p.add("%s is %q; write host:port, such as 127.0.0.1:8402", key, address)
	}
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func (c *Config) validateProviders(p *problems) {
	if len(c.Providers) == 0 {
		p.add("providers is empty; add one, or choose a preset")
	}
	for name, provider := range c.Providers {
		if !isHTTP(provider.BaseURL) {
			p.add("providers.%s.base_url must be a URL such as https://api.example.com/v1", name)
		}
		if strings.Contains(name, "/") {
			p.add("providers.%s: a provider's name cannot hold a slash", name)
		}
	}
	c.DefaultProvider = strings.ToLower(c.DefaultProvider)
	if _, ok := c.Providers[c.DefaultProvider]; !ok && c.DefaultProvider != "" {
		p.add("default_provider is %q; %s", c.DefaultProvider, c.knownProviders())
	}
}

func (c *Config) knownProviders() string {
	return "the configured providers are: " + strings.Join(slices.Sorted(maps.Keys(c.Providers)), ", ")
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

func (c *Config) validateKinds(p *problems) {
	known := slices.Sorted(maps.Keys(c.Privacy.Custom))
	for _, kind := range detect.Kinds() {
		known = append(known, string(kind))
	}
	for name := range c.Privacy.Custom {
		if !kindName.MatchString(name) {
			p.add("privacy.custom.%s: a kind's name is up to 40 letters, digits and underscores", name)
		}
	}
	for name := range c.Privacy.Kinds {
		if !slices.Contains(known, name) {
			p.add("unknown key %q; did you mean %q?", "privacy.kinds."+name, "privacy.kinds."+nearest(name, known))
		}
	}
}
