package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// liteLLMEntry is a model in LiteLLM's model_prices_and_context_window.json. Prices are dollars per token.
type liteLLMEntry struct {
	Provider   string   `json:"litellm_provider"`
	Mode       string   `json:"mode"`
	Input      *float64 `json:"input_cost_per_token"`
	Output     float64  `json:"output_cost_per_token"`
	Cached     float64  `json:"cache_read_input_token_cost"`
	CacheWrite float64  `json:"cache_creation_input_token_cost"`
	Context    float64  `json:"max_input_tokens"`
	MaxOutput  float64  `json:"max_output_tokens"`
	Tools      *bool    `json:"supports_function_calling"`
	Images     *bool    `json:"supports_vision"`
	Audio      *bool    `json:"supports_audio_input"`
	Files      *bool    `json:"supports_pdf_input"`
	Schema     *bool    `json:"supports_response_schema"`
	Reasoning  *bool    `json:"supports_reasoning"`
	Sampling   *bool    `json:"supports_sampling_params"`

	CacheWriteHour float64  `json:"cache_creation_input_token_cost_above_1hr"`
	Retires        string   `json:"deprecation_date"`
	ForcedTool     *bool    `json:"supports_forced_tool_use"`
	Adaptive       bool     `json:"supports_adaptive_thinking"`
	Thinks         bool     `json:"thinking_on_by_default"`
	AlwaysThinks   bool     `json:"thinking_always_on"`
	DefaultEffort  string   `json:"default_reasoning_effort"`
	Efforts        []string `json:"reasoning_effort_levels"`
	None           bool     `json:"supports_none_reasoning_effort"`
	Minimal        bool     `json:"supports_minimal_reasoning_effort"`
	Low            *bool    `json:"supports_low_reasoning_effort"`
	XHigh          bool     `json:"supports_xhigh_reasoning_effort"`
	Max            bool     `json:"supports_max_reasoning_effort"`
}

// hosts gives sluice's name for a provider, and what the provider's compatible endpoint puts before a model's name.
var hosts = map[string]struct{ name, prefix string }{
	"bedrock_mantle":             {"bedrock", ""},
	"vertex_ai-anthropic_models": {"vertex", ""},
	"vertex_ai-language-models":  {"vertex", "google/"},
}

// LoadLiteLLM adds the priced text, embedding and moderation models of a price file in LiteLLM's format. A model that is already
// known keeps the limits and abilities that the file does not mention. After an error the catalogue is unchanged.
func (c *Catalog) LoadLiteLLM(r io.Reader) error {
	var file map[string]json.RawMessage
	if err := json.NewDecoder(r).Decode(&file); err != nil {
		return fmt.Errorf("the price file is not a JSON object of models in LiteLLM's format: %w", err)
	}
	delete(file, "sample_spec") // the format's description of itself
	loaded := map[string]Model{}
	for key, raw := range file {
		var e liteLLMEntry
		if err := json.Unmarshal(raw, &e); err != nil {
			return fmt.Errorf("the price file's entry %q: %w", key, err)
		}
		switch e.Mode {
		case "", "chat", "responses", "completion", "embedding", "moderation":
		default:
			continue
		}
		if e.Input == nil || e.Provider == "" {
			continue
		}
		if min(*e.Input, e.Output, e.Cached, e.CacheWrite, e.CacheWriteHour) < 0 {
			return fmt.Errorf("the price file's entry %q has a negative price", key)
		}
		name := strings.TrimPrefix(key, e.Provider+"/")
		if host, ok := hosts[e.Provider]; ok {
			e.Provider, name = host.name, host.prefix+strings.TrimPrefix(name, "vertex_ai/")
		}
		full := e.Provider + "/" + name
		if _, seen := loaded[full]; seen && key != full {
			continue // the file lists some models with and without their provider; the former wins
		}
		known, _ := c.lookup(e.Provider, name)
		known.Name = full
		loaded[full] = e.over(known)
	}
	if len(loaded) == 0 {
		return errors.New("the price file holds no model with both litellm_provider and input_cost_per_token")
	}
	for _, m := range loaded {
		c.Add(m)
	}
	return nil
}

// over returns m with the entry's facts in place of its own.
func (e *liteLLMEntry) over(m Model) Model {
	m.Input, m.Output = perMillion(*e.Input), perMillion(e.Output)
	m.CachedInput, m.CacheWrite, m.CacheWriteHour = perMillion(e.Cached), perMillion(e.CacheWrite), perMillion(e.CacheWriteHour)
	m.Retires = cmp.Or(e.Retires, m.Retires)
	m.Context, m.MaxOutput = cmp.Or(int(e.Context), m.Context), cmp.Or(int(e.MaxOutput), m.MaxOutput)
	m.Tools, m.Images, m.Audio = *cmp.Or(e.Tools, &m.Tools), *cmp.Or(e.Images, &m.Images), *cmp.Or(e.Audio, &m.Audio)
	m.Files, m.Schema = *cmp.Or(e.Files, &m.Files), *cmp.Or(e.Schema, &m.Schema)
	m.Reasoning = *cmp.Or(e.Reasoning, &m.Reasoning)
	if e.Mode == "responses" {
		m.APIs = []string{"responses"}
	}
	byOpenAI := e.Provider == "openai" || e.Provider == "azure" || strings.Contains(m.Name, "/openai.gpt-") && !strings.Contains(m.Name, "gpt-oss")
	switch {
	case m.Rejects != nil:
	case m.Reasoning && byOpenAI:
		m.Rejects = strings.Fields("max_tokens temperature top_p stop logprobs top_logprobs " +
			"presence_penalty frequency_penalty logit_bias")
	case strings.Contains(m.Name, "claude-") && e.Sampling != nil && !*e.Sampling:
		m.Rejects = []string{"temperature", "top_p", "top_k"}
	}
	if e.ForcedTool != nil && !*e.ForcedTool {
		m.Quirks |= NoForcedTool
	}
	if e.Reasoning != nil && *e.Reasoning {
		if listed := e.efforts(); m.Efforts == nil || !slices.Equal(listed, commonEfforts) {
			m.Efforts = listed
		}
		if e.Thinks || e.AlwaysThinks || byOpenAI && e.DefaultEffort != NoEffort {
			m.Quirks |= Thinks
		}
	}
	m.applyRules()
	return m
}

func (e *liteLLMEntry) efforts() []string {
	if len(e.Efforts) > 0 {
		return e.Efforts
	}
	takes := map[string]bool{
		NoEffort: e.None || e.Adaptive && !e.AlwaysThinks, "minimal": e.Minimal, "low": e.Low == nil || *e.Low,
		"medium": true, "high": true, "xhigh": e.XHigh, "max": e.Max,
	}
	return slices.DeleteFunc(slices.Clone(efforts), func(effort string) bool { return !takes[effort] })
}

// perMillion rounds away the error of the multiplication, so that equal prices compare equal.
func perMillion(perToken float64) float64 { return math.Round(perToken*1e12) / 1e6 }
