package catalog

import (
	"regexp"
	"strings"
)

// OpenAI's reasoning families, present and to come.
var reasoningFamily = regexp.MustCompile(`^(o\d|gpt-([5-9]|[1-9]\d))`)

// Guess returns what is known of a model from its name alone, such as one that
// another host serves. It says nothing of price or retirement.
func (c *Catalog) Guess(host, model string) Model {
	m := Model{Tools: true, Images: true, Audio: true, Files: true, Schema: true, Reasoning: true}
	if others := c.Providers(model); len(others) > 0 {
		m, _ = c.Lookup(others[0], model)
		m.Input, m.Output, m.CachedInput, m.CacheWrite, m.CacheWriteHour, m.Retires = 0, 0, 0, 0, 0, ""
	} else if reasoningFamily.MatchString(model) && !strings.HasPrefix(model, "gpt-35") { // Azure's name for gpt-3.5
		m.Rejects, m.Quirks = []string{"max_tokens", "temperature", "top_p", "stop", "presence_penalty", "frequency_penalty"}, Thinks
	}
	m.Name = host + "/" + model
	m.applyRules()
	return m
}
