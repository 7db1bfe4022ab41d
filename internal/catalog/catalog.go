// Package catalog knows what models cost and what they can do.
//
// Start from [Builtin] and extend it with [Catalog.Add] or [Catalog.LoadLiteLLM]. Once filled, a catalogue is safe
// for concurrent look-ups.
package catalog

import (
	"maps"
	"slices"
	"strings"
)

// Model is one model at one provider.
type Model struct {
	Name string // provider/model

	// Dollars per million tokens. A CachedInput or CacheWrite of 0 means the same as Input.
	Input, Output, CachedInput, CacheWrite float64

	// The most tokens in a prompt and in an answer; 0 is unknown.
	Context, MaxOutput int

	// What a request may hold. Reasoning is a reasoning effort or a thinking setting.
	Tools, Images, Audio, Files, Schema, Reasoning bool

	APIs    []string // the only dialects that serve it; empty means the provider's usual ones
	Rejects []string // top-level request parameters that it may answer with a 400
}

// SetAbilities gives the model exactly the abilities that are named.
func (m *Model) SetAbilities(names []string) {
	can := func(ability string) bool { return slices.Contains(names, ability) }
	m.Tools, m.Images, m.Audio = can("tools"), can("images"), can("audio")
	m.Files, m.Schema, m.Reasoning = can("files"), can("schema"), can("reasoning")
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

// Lookup finds a model. A dated or -latest name without an entry of its own has that of its undated name, and
// OpenRouter's maker/model has the maker's. The result's Name is that of the entry found, under provider.
func (c *Catalog) Lookup(provider, model string) (Model, bool) {
	if m, ok := c.lookup(provider, model); ok || provider != "openrouter" {
		return m, ok
	}
	maker, name, _ := strings.Cut(model, "/")
	switch maker {
	case "google":
		maker = "gemini"
	case "anthropic":
		name = strings.ReplaceAll(name, ".", "-")
	}
	m, ok := c.lookup(maker, name)
	if ok {
		// OpenRouter serves every model as chat completions, and adapts the parameters itself.
		m.Name, m.APIs, m.Rejects = provider+"/"+undated(model), nil, nil
	}
	return m, ok
}

func (c *Catalog) lookup(provider, model string) (Model, bool) {
	models := c.providers[provider]
	m, ok := models[model]
	if !ok {
		m, ok = models[undated(model)]
	}
	return m, ok
}

// undated returns name without a final -latest, -2024-08-06 or -20250514.
func undated(name string) string {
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

// Providers returns, sorted, the providers that list model.
func (c *Catalog) Providers(model string) []string {
	var found []string
	for provider := range c.providers {
		if _, ok := c.lookup(provider, model); ok {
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
