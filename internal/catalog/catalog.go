// Package catalog knows what models cost and what they can do.
//
// Start from [Builtin] and extend it with [Catalog.Add] or [Catalog.LoadLiteLLM]. Once filled, a catalogue is safe
// for concurrent look-ups.
package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Model is one model at one provider.
type Model struct {
	Name string // provider/model

	// Dollars per million tokens. A CachedInput or CacheWrite of 0 means the same as Input.
	Input, Output, CachedInput, CacheWrite float64
	// CacheWriteHour is for an entry that lasts an hour. 0 means the same as CacheWrite.
	CacheWriteHour float64

	// The most tokens in a prompt and in an answer; 0 is unknown.
	Context, MaxOutput int

	// What a request may hold. Reasoning is a reasoning effort or a thinking setting.
	Tools, Images, Audio, Files, Schema, Reasoning bool

	APIs    []string // the only dialects that serve it; empty means the provider's usual ones
	Rejects []string // top-level request parameters that it may answer with a 400
	Efforts []string // the reasoning efforts that it takes, lowest first; nil is unknown
	Quirks  Quirks

	Retires string // the day on which it shuts down, such as 2027-01-14; empty if none is announced
}

// Retired reports whether the model has shut down by that time.
func (m *Model) Retired(now time.Time) bool {
	return m.Retires != "" && m.Retires <= now.UTC().Format(time.DateOnly)
}

type ability struct {
	name string
	has  *bool
}

func (m *Model) abilities() [6]ability {
	return [...]ability{{"tools", &m.Tools}, {"images", &m.Images}, {"audio", &m.Audio}, {"files", &m.Files}, {"schema", &m.Schema}, {"reasoning", &m.Reasoning}}
}

// SetAbilities gives the model exactly the abilities that are named.
func (m *Model) SetAbilities(names []string) {
	for _, a := range m.abilities() {
		*a.has = slices.Contains(names, a.name)
	}
}

// Catalog is a set of models. The zero value is empty and ready for use.
type Catalog struct {
	providers map[string]map[string]Model
}

// Add adds m, replacing a model of the same name.
func (c *Catalog) Add(m Model) {
	provider, name, _ := strings.Cut(m.Name, "/")
	if c.providers == nil {
		c.providers = map[string]map[string]Model{}
	}
	if c.providers[provider] == nil {
		c.providers[provider] = map[string]Model{}
	}
	c.providers[provider][name] = m
}

// Lookup finds a model. A dated or -latest name without an entry of its own has that of its
// undated name. The result's Name is that of the entry found, under provider.
func (c *Catalog) Lookup(provider, model string) (Model, bool) {
	if m, ok := c.lookup(provider, model); ok || provider != "openrouter" {
		return m, ok
	}
	// A model that only its maker hosts costs the maker's price at OpenRouter. Others have many hosts, and prices of their own.
	maker, name, _ := strings.Cut(model, "/")
	switch {
	case maker == "google":
		maker = "gemini"
	case maker == "anthropic":
		name = strings.ReplaceAll(name, ".", "-")
	case maker != "openai":
		return Model{}, false
	}
	m, ok := c.lookup(maker, name)
	if ok {
		// OpenRouter serves every model as chat completions, and adapts the parameters itself.
		m.Name, m.APIs, m.Rejects = provider+"/"+Undated(model), nil, nil
		m.applyRules()
	}
	return m, ok
}

func (c *Catalog) lookup(provider, model string) (Model, bool) {
	models := c.providers[provider]
	m, ok := models[model]
	if !ok {
		m, ok = models[Undated(model)]
	}
	return m, ok
}

// Undated returns name without a final -latest, -2024-08-06 or -20250514.
func Undated(name string) string {
	for _, shape := range [...]string{"-latest", "-20##-##-##", "-20######"} {
		if cut := len(name) - len(shape); cut > 0 && hasShape(name[cut:], shape) {
			return name[:cut]
		}
	}
	return name
}

// hasShape reports whether s equals shape, in which # stands for any digit.
func hasShape(s, shape string) bool {
	for i := range len(shape) {
		if shape[i] == '#' {
			if s[i] < '0' || s[i] > '9' {
				return false
			}
		} else if s[i] != shape[i] {
			return false
		}
	}
	return true
}

// clouds serve other makers' models under the makers' own names.
var clouds = []string{"azure", "bedrock", "vertex"}

// Providers returns, sorted, the providers that list model. It leaves out the clouds, where a name is a customer's own deployment.
func (c *Catalog) Providers(model string) []string {
	var found []string
	for provider := range c.providers {
		if _, ok := c.lookup(provider, model); ok && !slices.Contains(clouds, provider) {
			found = append(found, provider)
		}
	}
	slices.Sort(found)
	return found
}

// Names returns, sorted, a provider's models without the provider's name in front.
func (c *Catalog) Names(provider string) []string {
	return slices.Sorted(maps.Keys(c.providers[provider]))
}
