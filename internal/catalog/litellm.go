package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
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
}

// LoadLiteLLM adds the priced text and embedding models of a price file in LiteLLM's format. A model that is already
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
		case "", "chat", "responses", "completion", "embedding":
		default:
			continue
		}
		if e.Input == nil || e.Provider == "" {
			continue
		}
		if min(*e.Input, e.Output, e.Cached, e.CacheWrite) < 0 {
			return fmt.Errorf("the price file's entry %q has a negative price", key)
		}
		name := strings.TrimPrefix(key, e.Provider+"/")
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
	m.CachedInput, m.CacheWrite = perMillion(e.Cached), perMillion(e.CacheWrite)
	m.Context, m.MaxOutput = cmp.Or(int(e.Context), m.Context), cmp.Or(int(e.MaxOutput), m.MaxOutput)
	m.Tools, m.Images, m.Audio = *cmp.Or(e.Tools, &m.Tools), *cmp.Or(e.Images, &m.Images), *cmp.Or(e.Audio, &m.Audio)
	m.Files, m.Schema = *cmp.Or(e.Files, &m.Files), *cmp.Or(e.Schema, &m.Schema)
	m.Reasoning = *cmp.Or(e.Reasoning, &m.Reasoning)
	if e.Mode == "responses" {
		m.APIs = []string{"responses"}
	}
	switch {
	case m.Rejects != nil:
	case m.Reasoning && (e.Provider == "openai" || e.Provider == "azure"):
		m.Rejects = strings.Fields("max_tokens temperature top_p stop logprobs top_logprobs " +
			"presence_penalty frequency_penalty logit_bias")
	case e.Provider == "anthropic" && e.Sampling != nil && !*e.Sampling:
		m.Rejects = []string{"temperature", "top_p", "top_k"}
	}
	return m
}

// perMillion rounds away the error of the multiplication, so that equal prices compare equal.
func perMillion(perToken float64) float64 { return math.Round(perToken*1e12) / 1e6 }
