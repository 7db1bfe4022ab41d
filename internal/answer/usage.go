package answer

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// Usage counts an answer's tokens.
type Usage struct {
	Known bool
	// Input counts the whole prompt, of which Cached was read from the
	// provider's cache and CacheWrite was written to it.
	Input, Cached, CacheWrite, Output int
}

// read takes a usage object of any dialect. A stream's later counts replace its earlier ones.
func (u *Usage) read(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	var input, cached, read, written, output int
	usage.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "prompt_tokens", "input_tokens":
			input = count(value)
		case "completion_tokens", "output_tokens":
			output = count(value)
		case "prompt_tokens_details", "input_tokens_details":
			cached = count(value.Get("cached_tokens"))
		case "cache_read_input_tokens":
			read = count(value)
		case "cache_creation_input_tokens":
			written = count(value)
		}
		return true
	})
	u.Known = true
	u.Output = cmp.Or(output, u.Output)
	u.Cached, u.CacheWrite = cmp.Or(cached, read, u.Cached), cmp.Or(written, u.CacheWrite)
	if usage.Get("input_tokens").Exists() { // Anthropic counts its cache apart from the input
		input += read + written
	}
	u.Input = max(input, u.Input)
}

func count(value gjson.Result) int { return int(max(min(value.Int(), 1<<31-1), 0)) }
