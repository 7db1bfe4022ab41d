package local

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// Contexts are minContext doubled as often as needed: Ollama loads the model again for each new size.
	minContext = 8192
	// anyContext stands in for a limit that is not known.
	anyContext = 1 << 24
	// sizeLifetime is how long Ollama keeps an idle model by default. Until then a larger context is kept.
	sizeLifetime = 5 * time.Minute

	// Room for the answer. Agents allow 100,000 tokens and more, which would cost gigabytes and go unused.
	defaultAnswer = 4096
	maxAnswer     = 16384

	fixTooLong = "shorten the conversation, or use a local model with a larger context"
)

// Fit readies a body for Ollama's /api/chat so that nothing is cut silently. It checks the model, sizes the context to
// the prompt and its answer, and turns truncation off. With any other server it only checks the model.
//
// Without the model's tokenizer only a prompt that is surely too long is [ErrTooLong]. One that may be gets the
// largest context, and Ollama refuses it if it does not fit: see [Overflowed]. An answer that fills the context ends
// with the reason "length".
func (c *Client) Fit(ctx context.Context, model string, request []byte) ([]byte, error) {
	info, err := c.Check(ctx, model)
	if err != nil {
		return nil, err
	}
	if !c.Ollama {
		return request, nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(request, &fields) != nil || fields == nil {
		return nil, errors.New("the request for the local model is not a JSON object")
	}
	messages, tools := gjson.ParseBytes(fields["messages"]), gjson.ParseBytes(fields["tools"])
	prompt := estimatePrompt(messages, tools)
	if prompt.images > 0 && !info.Images {
		return nil, fmt.Errorf("local model %q %w: it reads no images; use a vision model", model, ErrUnable)
	}
	if tools.Get("#").Int() > 0 && !info.Tools {
		return nil, fmt.Errorf("local model %q %w: it calls no tools; use a model that does", model, ErrUnable)
	}
	limit := min(cmp.Or(info.Context, anyContext), cmp.Or(c.MaxContext, anyContext))
	if prompt.least >= limit {
		return nil, fmt.Errorf("%w %q: it has at least %d tokens, and the context holds %d; %s",
			ErrTooLong, model, prompt.least, limit, fixTooLong)
	}

	options := map[string]any{}
	for name, value := range gjson.ParseBytes(fields["options"]).Map() {
		options[name] = json.RawMessage(value.Raw)
	}
	answer := int(min(gjson.GetBytes(fields["options"], "num_predict").Int(), maxAnswer))
	if answer <= 0 {
		answer = defaultAnswer
	}
	options["num_ctx"] = c.contextSize(model, prompt.most+answer, limit)

	out := map[string]any{}
	for name, value := range fields {
		out[name] = value
	}
	out["model"], out["options"], out["truncate"], out["shift"] = model, options, false, false
	if !info.Thinking {
		delete(out, "think")
	} else if gjson.ParseBytes(fields["think"]).Type == gjson.String && !info.thinkLevels {
		out["think"] = true
	}
	return json.Marshal(out)
}

func (c *Client) contextSize(model string, need, limit int) int {
	size := minContext
	for size < min(need, limit) {
		size *= 2
	}
	size = min(size, limit)
	c.mu.Lock()
	defer c.mu.Unlock()
	// Otherwise a judge's short prompts and an agent's long ones would reload the model in turn.
	if last := c.sizes[model]; last.value > size && last.value <= limit && time.Since(last.at) < sizeLifetime {
		return last.value
	}
	if c.sizes == nil {
		c.sizes = map[string]recent[int]{}
	}
	c.sizes[model] = recent[int]{size, time.Now()}
	return size
}

// Overflowed reports whether a local server's error body says that the prompt did not fit into the context.
func Overflowed(body []byte) bool {
	// Ollama's, llama.cpp's and vLLM's words.
	for _, words := range []string{"exceeds the context length", "exceeds the available context", "maximum context length"} {
		if bytes.Contains(body, []byte(words)) {
			return true
		}
	}
	return false
}
