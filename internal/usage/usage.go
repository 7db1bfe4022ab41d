// Package usage counts the tokens of an answer.
package usage

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// Tokens counts one answer's tokens. Audit lines hold it as JSON.
type Tokens struct {
	// Input counts the whole prompt, of which Cached was read from the
	// provider's cache and CacheWrite was written to it.
	Input      int `json:"input"`
	Cached     int `json:"cached"`
	CacheWrite int `json:"cache_write"`
	// CacheWriteHour is the part of CacheWrite that stays cached for an hour.
	CacheWriteHour int `json:"-"`
	// Output includes Reasoning.
	Output    int `json:"output"`
	Reasoning int `json:"-"`
	// Billed is what a provider such as OpenRouter says that it charged, in its own currency.
	Billed float64 `json:"-"`
}

// Read takes a usage object in any API's spelling, since compatible servers mix them.
// A stream reports running totals, and a later report may repeat only some.
func (t *Tokens) Read(usage gjson.Result) {
	var input, cached, written, output, reasoning, hour, total int
	var billed float64
	var apart int // what Anthropic counts apart from the input
	for key, value := range usage.ForEach {
		switch key.Str {
		case "prompt_tokens", "input_tokens":
			input = Count(value)
		case "completion_tokens", "output_tokens":
			output = Count(value)
		case "prompt_tokens_details", "input_tokens_details":
			cached, written = max(cached, Count(value.Get("cached_tokens"))), max(written, Count(value.Get("cache_write_tokens")))
		case "completion_tokens_details", "output_tokens_details":
			reasoning = max(Count(value.Get("reasoning_tokens")), Count(value.Get("thinking_tokens")))
		case "total_tokens":
			total = Count(value)
		case "cost":
			billed = max(min(value.Num, maxBilled), 0)
		case "cache_creation":
			hour = Count(value.Get("ephemeral_1h_input_tokens"))
		case "prompt_cache_hit_tokens":
			cached = max(cached, Count(value))
		case "cache_read_input_tokens":
			cached, apart = max(cached, Count(value)), apart+Count(value)
		case "cache_creation_input_tokens":
			written, apart = max(written, Count(value)), apart+Count(value)
		}
	}
	if apart > 0 && usage.Get("input_tokens").Exists() {
		input += apart
	}
	if thought := total - input - output; thought > 0 && usage.Get("prompt_tokens").Exists() { // Gemini counts its thinking only there
		output, reasoning = output+thought, max(reasoning, thought)
	}
	*t = Tokens{
		Input: max(input, t.Input), Cached: cmp.Or(cached, t.Cached), CacheWrite: cmp.Or(written, t.CacheWrite), CacheWriteHour: cmp.Or(hour, t.CacheWriteHour),
		Output: cmp.Or(output, t.Output), Reasoning: cmp.Or(reasoning, t.Reasoning), Billed: cmp.Or(billed, t.Billed),
	}
}

// maxBilled keeps sums finite.
const maxBilled = 1e6

// Count reads a number of tokens, kept within a range in which sums cannot overflow.
func Count(value gjson.Result) int { return int(max(min(value.Int(), 1<<31-1), 0)) }
