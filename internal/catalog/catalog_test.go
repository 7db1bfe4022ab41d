package catalog

import (
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLookup(t *testing.T) {
	c := Builtin()
	for name, want := range map[string]float64{ // 0: unknown
		"openai/gpt-4o":                         2.5,
		"openai/gpt-4o-2024-08-06":              2.5,
		"openai/gpt-4o-2024-05-13":              5,
		"anthropic/claude-haiku-4-5-20251001":   1,
		"anthropic/claude-haiku-4-5-latest":     1,
		"groq/openai/gpt-oss-20b":               0.17,
		"openrouter/openai/gpt-4o":              2.5,
		"openrouter/anthropic/claude-haiku-4.5": 1,
		"openrouter/google/gemini-3.8-flash":    0.75,
		"openrouter/openai/gpt-4o:free":         0,
		"openrouter/deepseek/deepseek-v4-flash": 0.09,
		"openrouter/deepseek/deepseek-flash":    0,
		"openai/gpt-4o-transcribe":              0,
		"openai/gpt-4o-20##-##-##":              0,
		"anthropic/gpt-4o":                      0,
		"openai/":                               0,
	} {
		provider, model, _ := strings.Cut(name, "/")
		if m, ok := c.Lookup(provider, model); m.Input != want || ok != (want > 0) {
			t.Errorf("%s costs %v (known: %v), want %v", name, m.Input, ok, want)
		}
	}
	if got := c.Providers("gpt-4o-2024-08-06"); !slices.Equal(got, []string{"openai"}) {
		t.Errorf("Providers = %v", got)
	}
	if got := c.Names("minimax"); !slices.Contains(got, "MiniMax-M3") || !slices.IsSorted(got) {
		t.Errorf("Names = %v", got)
	}
	m, _ := c.Lookup("openai", "gpt-5.5-pro")
	if !slices.Equal(m.APIs, []string{"responses"}) || !slices.Contains(m.Rejects, "temperature") || !m.Tools {
		t.Errorf("gpt-5.5-pro = %+v", m)
	}
}

func TestPresetTiersArePricedAndAscend(t *testing.T) {
	c := Builtin()
	for _, preset := range []string{"openai", "anthropic", "gemini", "minimax", "openrouter"} {
		text, err := os.ReadFile("../../presets/" + preset + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		tiers := regexp.MustCompile(`[A-Z]: \[(\w+)/([^,\]]+)`).FindAllStringSubmatch(string(text), -1)
		if len(tiers) != 5 {
			t.Errorf("%s has %d tiers", preset, len(tiers))
		}
		var below float64
		for _, tier := range tiers {
			m, ok := c.Lookup(tier[1], tier[2])
			if !ok || !m.Tools || m.Output < below {
				t.Errorf("%s: %s is unknown, lacks tools or is cheaper than the tier below", preset, tier[2])
			}
			below = m.Output
		}
	}
}

func TestLoadLiteLLM(t *testing.T) {
	c := Builtin()
	err := c.LoadLiteLLM(strings.NewReader(`{
		"sample_spec": {"max_input_tokens": "the most tokens"},
		"gpt-4o": {"litellm_provider": "openai", "input_cost_per_token": 1e-7, "supports_vision": false},
		"acme/big": {"litellm_provider": "acme", "mode": "responses", "input_cost_per_token": 2.9e-7,
			"output_cost_per_token": 1e-6, "max_input_tokens": 1000.0, "supports_function_calling": true},
		"big": {"litellm_provider": "acme", "input_cost_per_token": 1},
		"acme/unpriced": {"litellm_provider": "acme", "mode": "chat"}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := Model{Name: "acme/big", Input: 0.29, Output: 1, Context: 1000, Tools: true, APIs: []string{"responses"}}
	if got, _ := c.Lookup("acme", "big"); !reflect.DeepEqual(got, want) || len(c.Names("acme")) != 1 {
		t.Errorf("got %+v of %v", got, c.Names("acme"))
	}
	if m, _ := c.Lookup("openai", "gpt-4o"); m.Input != 0.1 || !m.Tools || m.Images || m.Context != 128000 {
		t.Errorf("gpt-4o = %+v", m)
	}
	for _, bad := range []string{"", "[]", "{}", `{"a":{"input_cost_per_token":"1"}}`,
		`{"a":{"litellm_provider":"p","input_cost_per_token":-1}}`} {
		if c.LoadLiteLLM(strings.NewReader(bad)) == nil {
			t.Errorf("%q loaded", bad)
		}
	}
}

func BenchmarkBuiltin(b *testing.B) {
	for b.Loop() {
		Builtin()
	}
}

func BenchmarkLookup(b *testing.B) {
	c := Builtin()
	for b.Loop() {
		c.Lookup("openai", "gpt-4o-2024-08-06")
	}
}

func TestTheTableWasGeneratedFromTodaysRules(t *testing.T) {
	for _, r := range rules() {
		for _, pattern := range r.patterns {
			if _, err := path.Match(pattern, ""); err != nil {
				t.Errorf("%s: %v", pattern, err)
			}
		}
	}
	for _, models := range Builtin().providers {
		for _, m := range models {
			again := m
			if again.applyRules(); again.Row() != m.Row() {
				t.Errorf("%s is out of date; run: go run ./internal/catalog/generate", m.Name)
			}
		}
	}
}

func TestAModelOfTomorrowHasItsFamilysQuirks(t *testing.T) {
	c := Builtin()
	for name, want := range map[string]Quirks{
		"gpt-7-sol": Thinks | ToolsNeedResponses, "claude-sonnet-5-6": Thinks | BindsThinking | NoForcedTool, "gemini-5": Thinks | SignsCalls, "llama": 0,
	} {
		if got := c.Guess("any", name).Quirks; got != want {
			t.Errorf("%s: %v", name, got.names())
		}
	}
}

func BenchmarkGuess(b *testing.B) {
	c := Builtin()
	for b.Loop() {
		c.Guess("openai", "my-own-model")
	}
}
