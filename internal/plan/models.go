package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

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
	// NoThinking turns off reasoning that the client did not ask for.
	NoThinking bool
	// Host is the catalogue's name for its provider.
	Host string
}

// Bills reports whether its provider gives each answer's cost in dollars.
func (t Target) Bills() bool { return t.Host == "openrouter" }

// Name returns provider/model.
func (t Target) Name() string { return t.Provider + "/" + t.Model }

func (t Target) is(other Target) bool { return t.Provider == other.Provider && t.Model == other.Model }

// Cost returns the dollars for these tokens.
func (t Target) Cost(u usage.Tokens) float64 {
	f, hour := t.Facts, min(u.CacheWriteHour, u.CacheWrite)
	return (float64(max(u.Input-u.Cached-u.CacheWrite, 0))*f.Input + float64(u.Cached)*cmp.Or(f.CachedInput, f.Input) +
		float64(u.CacheWrite-hour)*cmp.Or(f.CacheWrite, f.Input) + float64(hour)*cmp.Or(f.CacheWriteHour, f.CacheWrite, f.Input) +
		float64(u.Output)*f.Output) / 1e6
}

// Now is the clock by which models retire. Tests stop it.
var Now = time.Now

// Retired reports whether the model has shut down.
func (t Target) Retired() bool { return t.Facts.Retires != "" && t.Facts.Retired(Now()) }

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
		host := c.Providers[provider].Host(provider)
		m, listed := lookup(models, provider, host, bare)
		if !listed {
			if price.Input == nil || price.Output == nil {
				return nil, fmt.Errorf("prices.%s needs both input and output, as the catalogue does not know this model", name)
			}
			m = models.Guess(host, bare)
		}
		m.Name = provider + "/" + bare
		models.Add(withPrice(m, price))
	}
	return models, nil
}

// lookup finds a model under its provider's own name, where prices puts it, and then under the host's.
func lookup(models *catalog.Catalog, provider, host, model string) (catalog.Model, bool) {
	if m, ok := models.Lookup(provider, model); ok || host == provider {
		return m, ok
	}
	return models.Lookup(host, model)
}

func withPrice(m catalog.Model, p config.Price) catalog.Model {
	if p.Input != nil {
		// The catalogue's cache prices go with its input price.
		m.CacheWriteHour = scaled(m.CacheWriteHour, m.Input, *p.Input)
		m.Input, m.CachedInput, m.CacheWrite = *p.Input, scaled(m.CachedInput, m.Input, *p.Input), scaled(m.CacheWrite, m.Input, *p.Input)
	}
	if p.Output != nil {
		m.Output = *p.Output
	}
	m.CachedInput, m.CacheWrite = cmp.Or(p.CachedInput, m.CachedInput), cmp.Or(p.CacheWrite, m.CacheWrite)
	m.CacheWriteHour, m.Retires = cmp.Or(p.CacheWriteHour, m.CacheWriteHour), cmp.Or(p.Retires, m.Retires)
	m.Context, m.MaxOutput = cmp.Or(p.Context, m.Context), cmp.Or(p.MaxOutput, m.MaxOutput)
	if p.Abilities != nil {
		m.SetAbilities(p.Abilities)
	}
	if p.Rejects != nil {
		m.Rejects = p.Rejects
	}
	if p.Quirks != nil {
		m.Quirks = catalog.ParseQuirks(p.Quirks...)
	}
	if len(p.Efforts) > 0 {
		m.Efforts = p.Efforts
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
	host := cmp.Or(p.hosts[provider], provider)
	if t.Facts, t.Known = lookup(p.models, provider, host, model); !t.Known && !t.Local {
		t.Facts = p.models.Guess(host, model)
	}
	t.Host = host
	t.Priced = t.Known || t.Local // one's own hardware sends no bill
	return t
}

// Models lists the names that a client can ask for without naming a provider's own.
func (p *Planner) Models(provider string) []string {
	names := append([]string{Auto}, slices.Collect(maps.Keys(p.config.Aliases))...)
	for _, t := range p.configured {
		names = append(names, t.Name())
	}
	slices.Sort(names)
	listed := slices.DeleteFunc(p.models.Names(provider), func(model string) bool { return p.target(provider, model).Retired() })
	return append(slices.Compact(names), listed...)
}
