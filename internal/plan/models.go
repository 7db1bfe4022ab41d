package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// A Target is a model at a configured provider.
type Target struct {
	Provider, Model string
	Local           bool
	// Facts holds its price if Priced, and its limits and abilities if Known.
	Facts         catalog.Model
	Priced, Known bool
	// Moved says that sluice chose it in place of the model that the client named.
	Moved bool
}

// Name returns provider/model.
func (t Target) Name() string { return t.Provider + "/" + t.Model }

func (t Target) is(other Target) bool { return t.Provider == other.Provider && t.Model == other.Model }

// Cost returns the dollars for these tokens.
func (t Target) Cost(u usage.Tokens) float64 {
	f := t.Facts
	return (float64(max(u.Input-u.Cached-u.CacheWrite, 0))*f.Input + float64(u.Cached)*cmp.Or(f.CachedInput, f.Input) +
		float64(u.CacheWrite)*cmp.Or(f.CacheWrite, f.Input) + float64(u.Output)*f.Output) / 1e6
}

// cheaperThan is true only where no mix of input and output could make t cost more.
func (t Target) cheaperThan(other Target) bool {
	a, b := t.Facts, other.Facts
	return t.Priced && other.Priced && a.Input <= b.Input && a.Output <= b.Output && a.Input+a.Output < b.Input+b.Output
}

func loadCatalog(c *config.Config) (*catalog.Catalog, error) {
	models := catalog.Builtin()
	if c.PriceFile != "" {
		content, err := os.ReadFile(c.PriceFile)
		if err == nil {
			content, err = config.Text(content)
		}
		if err == nil {
			err = models.LoadLiteLLM(bytes.NewReader(content))
		}
		if err != nil {
			return nil, fmt.Errorf("price_file: %w", err)
		}
	}
	for name, price := range c.Prices {
		provider, bare, _ := strings.Cut(name, "/")
		provider = strings.ToLower(provider)
		m, listed := models.Lookup(provider, bare)
		if !listed {
			if price.Input == nil || price.Output == nil {
				return nil, fmt.Errorf("prices.%s needs both input and output, as the catalogue does not know this model", name)
			}
			m = guessFromName(models, bare)
		}
		m.Name = provider + "/" + bare
		models.Add(withPrice(m, price))
	}
	return models, nil
}

// OpenAI's reasoning families, present and to come.
var reasoningFamily = regexp.MustCompile(`^(o\d|gpt-([5-9]|[1-9]\d))`)

// guessFromName returns what is known of a model from its name alone, such as one
// that another host serves. It says nothing of price.
func guessFromName(models *catalog.Catalog, model string) catalog.Model {
	if hosts := models.Providers(model); len(hosts) > 0 {
		m, _ := models.Lookup(hosts[0], model)
		m.Input, m.Output, m.CachedInput, m.CacheWrite = 0, 0, 0, 0
		return m
	}
	m := catalog.Model{Tools: true, Images: true, Audio: true, Files: true, Schema: true, Reasoning: true}
	if reasoningFamily.MatchString(model) && !strings.HasPrefix(model, "gpt-35") { // Azure's name for gpt-3.5
		m.Rejects = []string{"max_tokens", "temperature", "top_p", "stop", "presence_penalty", "frequency_penalty"}
	}
	return m
}

func withPrice(m catalog.Model, p config.Price) catalog.Model {
	if p.Input != nil {
		// The catalogue's cache prices go with its input price.
		m.Input, m.CachedInput, m.CacheWrite = *p.Input, scaled(m.CachedInput, m.Input, *p.Input), scaled(m.CacheWrite, m.Input, *p.Input)
	}
	if p.Output != nil {
		m.Output = *p.Output
	}
	m.CachedInput, m.CacheWrite = cmp.Or(p.CachedInput, m.CachedInput), cmp.Or(p.CacheWrite, m.CacheWrite)
	m.Context, m.MaxOutput = cmp.Or(p.Context, m.Context), cmp.Or(p.MaxOutput, m.MaxOutput)
	if p.Abilities != nil {
		m.SetAbilities(p.Abilities)
	}
	if p.Rejects != nil {
		m.Rejects = p.Rejects
	}
	return m
}

func scaled(price, from, to float64) float64 {
	if from == 0 {
		return 0
	}
	return price * to / from
}

// Target returns the model of a provider/model name from the configuration.
func (p *Planner) Target(name string) Target {
	provider, model, _ := strings.Cut(name, "/")
	return p.target(provider, model)
}

func (p *Planner) target(provider, model string) Target {
	t := Target{Provider: provider, Model: strings.Clone(model), Local: p.config.Providers[provider].Local}
	if t.Facts, t.Known = p.models.Lookup(provider, model); !t.Known && !t.Local {
		t.Facts = guessFromName(p.models, model)
	}
	t.Priced = t.Known || t.Local // one's own hardware sends no bill
	return t
}

// Models lists the names that a client can ask for without naming a provider's own.
func (p *Planner) Models(provider string) []string {
	names := []string{Auto}
	for _, t := range p.configured {
		names = append(names, t.Name())
	}
	slices.Sort(names)
	return append(slices.Compact(names), p.models.Names(provider)...)
}
