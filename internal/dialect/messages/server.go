package messages

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

// defaultLimit is the max_tokens for a model whose own limit is not known.
const defaultLimit = 4096

func writeRequest(r *translate.Request) obj {
	out := obj{"model": r.Model, "max_tokens": cmp.Or(r.MaxTokens, int64(r.Target.DefaultMaxTokens), defaultLimit)}
	if r.Stream {
		out["stream"] = true
	}
	if slices.ContainsFunc(r.Stop, func(s string) bool { return strings.TrimSpace(s) == "" }) {
		r.Refuse("stop", "use stop sequences that are not only white space")
	}
	out.With("stop_sequences", r.Stop)

	config := obj{}
	if f := r.Format; f.Strict && translate.Present(f.Schema) {
		config["format"] = obj{"type": "json_schema"}.With("schema", f.Schema)
	} else if f.JSON { // Anthropic enforces only schemas that follow the strict rules
		r.Instruct(f.Instruction())
	}
	if settings := sampling(r); !writeThinking(r, out, config) { // thinking rules them out
		maps.Copy(out, settings)
	}
	out.With("output_config", config)
	writeTools(r, out)
	writeTurns(r, out)
	// A tool loop sends the same start again and again. OpenAI's clients count on that being cached unasked.
	if out.With("cache_control", r.Cache); !setsCaching(r) && slices.ContainsFunc(r.Messages, func(m translate.Message) bool { return m.Role == "tool" }) {
		out["cache_control"] = obj{"type": "ephemeral"}
	}
	return out
}

// setsCaching reports whether the client has placed breakpoints of its own. Anthropic takes only four.
func setsCaching(r *translate.Request) bool {
	return translate.Present(r.Cache) || slices.ContainsFunc(r.Tools, func(t translate.Tool) bool { return translate.Present(t.Cache) }) ||
		slices.ContainsFunc(r.Messages, func(m translate.Message) bool {
			return slices.ContainsFunc(m.Parts, func(p translate.Part) bool { return translate.Present(p.Cache) })
		})
}

func sampling(r *translate.Request) obj {
	for _, name := range []string{"presence_penalty", "frequency_penalty", "min_p"} {
		if r.Sampling[name].Num != 0 {
			r.Refuse(name, translate.FixRemove)
		}
	}
	out := obj{}
	// 1 is both the default and the most that Anthropic takes, and its models reject the two settings together.
	for _, name := range []string{"temperature", "top_p"} {
		if v := r.Sampling[name]; translate.Present(v) && v.Num < 1 {
			out.With(name, v)
			break
		}
	}
	return out.With("top_k", r.Sampling["top_k"])
}

func writeTools(r *translate.Request, out obj) {
	if len(r.Tools) == 0 {
		return
	}
	var tools []obj
	for _, t := range r.Tools {
		tools = append(tools, obj{"name": t.Name, "input_schema": t.Schema}.With("description", t.Description).With("cache_control", t.Cache))
	}
	choice := obj{"type": cmp.Or(r.Choice, "auto")}
	if r.Forced != "" {
		choice = obj{"type": "tool", "name": r.Forced}
	} else if r.Choice == "required" {
		choice["type"] = "any"
	}
	if r.Serial && r.Choice != "none" {
		choice["disable_parallel_tool_use"] = true
	}
	out["tools"], out["tool_choice"] = tools, choice
}

func writeTurns(r *translate.Request, out obj) {
	var system, turns, content []obj
	answered := false
	for _, m := range r.Messages {
		role, blocks := m.Role, writeParts(r, m.Parts)
		for _, c := range m.Calls {
			blocks = append(blocks, obj{"type": "tool_use", "id": translate.SafeID(c.ID), "name": c.Name, "input": c.Input()})
		}
		switch role {
		case "system":
			if !answered {
				system = append(system, blocks...)
				continue
			}
			role = "user" // in the system prompt it would change the start of a conversation under way
		case "assistant":
			answered = true
		case "tool":
			role = "user"
			blocks = []obj{writeResult(m.CallID, blocks)}
		}
		if len(blocks) == 0 {
			continue
		}
		if len(turns) == 0 || turns[len(turns)-1]["role"] != role {
			turns, content = append(turns, obj{"role": role}), nil
		}
		content = append(content, blocks...)
		turns[len(turns)-1]["content"] = content
	}
	if len(turns) == 0 {
		r.Refuse("a conversation without a user message", "add one")
	}
	out.With("system", system).With("messages", turns)
}

// writeResult moves a cache_control from a result's content to the result, where Anthropic takes it.
func writeResult(id string, content []obj) obj {
	result := obj{"type": "tool_result", "tool_use_id": translate.SafeID(id)}
	for _, block := range content {
		if control, ok := block["cache_control"]; ok {
			result["cache_control"] = control
			delete(block, "cache_control")
		}
	}
	return result.With("content", content)
}

func writeParts(r *translate.Request, parts []translate.Part) []obj {
	var out []obj
	for _, p := range parts {
		if p.Kind == translate.TextPart {
			if strings.TrimSpace(p.Value) != "" { // a blank block is a 400
				out = append(out, obj{"type": "text", "text": p.Value}.With("cache_control", p.Cache))
			}
			continue
		}
		kind, source := "image", obj{"type": "url", "url": p.Value}
		mediaType, data, inline := translate.SplitDataURL(p.Value)
		if inline {
			source = obj{"type": "base64", "media_type": strings.Replace(mediaType, "/jpg", "/jpeg", 1), "data": data}
		}
		if p.Kind == translate.FilePart {
			if kind = "document"; inline && mediaType != "application/pdf" {
				r.Refuse(p.Path, translate.FixContent)
			}
		}
		out = append(out, obj{"type": kind, "source": source}.With("cache_control", p.Cache))
	}
	return out
}

func readAnswer(a *translate.Answer, v gjson.Result) error {
	if !v.Get("content").IsArray() {
		return translate.ErrGarbage
	}
	for i, b := range v.Get("content").Array() {
		readBlock(a, int64(i), b)
	}
	a.Model, a.Done = cmp.Or(v.Get("model").Str, a.Model), true
	a.Usage.Read(v.Get("usage"))
	readStopReason(a, v.Get("stop_reason").Str)
	return nil
}

func readEvent(a *translate.Answer, v gjson.Result) error {
	index, delta := v.Get("index").Int(), v.Get("delta")
	switch v.Get("type").Str {
	case "":
		return translate.ErrGarbage
	case "message_start":
		a.Model = cmp.Or(v.Get("message.model").Str, a.Model)
	case "content_block_start":
		readBlock(a, index, v.Get("content_block"))
	case "content_block_delta":
		if b := a.Calls[index]; b != nil {
			return a.AddArguments(b, delta.Get("partial_json").Str)
		}
		readBlock(a, index, delta)
	case "message_delta":
		readStopReason(a, delta.Get("stop_reason").Str)
	}
	return nil
}

// readBlock reads a content block or a delta of text or thinking.
func readBlock(a *translate.Answer, index int64, v gjson.Result) {
	a.Say(translate.ReasoningBlock, v.Get("thinking").Str)
	a.Say(translate.TextBlock, v.Get("text").Str)
	if v.Get("type").Str == "tool_use" {
		b := a.NewCall(index, v.Get("id").Str, v.Get("name").Str)
		if input := v.Get("input"); !translate.AsksNothing(input) { // a stream starts with {} and sends the real input after it
			_ = a.AddArguments(b, input.Raw) // a new call is open
		}
	}
}

func readStopReason(a *translate.Answer, reason string) {
	switch reason {
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		a.Finish = "length"
	case "refusal":
		a.Finish = "content_filter"
	}
}
