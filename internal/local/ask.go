package local

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// askTokens bounds an answer to Ask, as a small model can repeat itself for ever inside a valid schema.
const askTokens = 1024

type object = map[string]any

// A NonsenseError says that a model answered, but not as it was asked to. It would do so again.
type NonsenseError struct{ error }

// Ask puts one question to model, at temperature 0 and without thinking, and returns an answer that the server has
// held to schema, or to any JSON object if schema is empty. An answer that is cut off or is not JSON is an error.
func (c *Client) Ask(ctx context.Context, model, system, user string, schema json.RawMessage) (json.RawMessage, error) {
	request := object{
		"model": model, "stream": false,
		"messages": []object{{"role": "system", "content": system}, {"role": "user", "content": user}},
	}
	contentPath, reasonPath := "choices.0.message.content", "choices.0.finish_reason"
	if c.Ollama {
		contentPath, reasonPath = "message.content", "done_reason"
		request["options"], request["think"] = object{"temperature": 0, "num_predict": askTokens}, false
		if request["format"] = schema; len(schema) == 0 {
			request["format"] = "json"
		}
	} else {
		request["temperature"], request["max_tokens"] = 0, askTokens
		request["chat_template_kwargs"] = object{"enable_thinking": false} // read by vLLM, SGLang and llama.cpp
		request["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "schema": schema}}
		if len(schema) == 0 {
			request["response_format"] = object{"type": "json_object"}
		}
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, fmt.Errorf("the answer's schema is not JSON: %w", err)
	}
	if body, err = c.Fit(ctx, model, body); err != nil {
		return nil, err
	}
	answer, err := c.call(ctx, c.chatURL(), model, json.RawMessage(body))
	if err != nil {
		return nil, err
	}
	if answer.Get(reasonPath).Str != "stop" {
		return nil, NonsenseError{fmt.Errorf("local model %q did not finish its answer; try a larger model", model)}
	}
	content := json.RawMessage(strings.TrimSpace(answer.Get(contentPath).Str))
	if !json.Valid(content) {
		return nil, NonsenseError{fmt.Errorf("local model %q did not answer in JSON; use a server that enforces JSON schemas", model)}
	}
	return content, nil
}
