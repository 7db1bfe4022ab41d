package translate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// beforeEffort matches the Claude models up to 4.5, which reject an effort or adaptive thinking.
var beforeEffort = regexp.MustCompile(`^claude-(3|[a-z]+-4(-[0-5])?(-\d{8}|-latest)?$)`)

func messagesRequest(r *request, opt Options) obj {
	out := obj{"model": r.model, "max_tokens": cmp.Or(r.maxTokens, int64(opt.MaxOutput), 4096)}
	if r.stream {
		out["stream"] = true
	}
	sampled := messagesSampling(r, out)
	if slices.ContainsFunc(r.stop, func(s string) bool { return strings.TrimSpace(s) == "" }) {
		r.refuse("stop", "use stop sequences that are not only white space")
	}
	out.with("stop_sequences", r.stop)

	config := obj{}
	if f := r.format; f.strict && present(f.schema) {
		config["format"] = obj{"type": "json_schema"}.with("schema", f.schema)
	} else if f.json { // Anthropic enforces only schemas that follow the strict rules
		r.instruct(f.instruction())
	}
	if r.effort != "" && !beforeEffort.MatchString(r.model) {
		config["effort"] = strings.Replace(commonEffort(r.effort), "none", "low", 1)
		// Thinking rules out sampling settings, and in a tool loop it must come back signed, which other formats cannot do.
		if r.effort != "none" && !sampled && len(r.tools) == 0 {
			out["thinking"] = obj{"type": "adaptive"}
		}
	}
	out.with("output_config", config)
	messagesTools(r, out)
	messagesTurns(r, out)
	return out
}

// messagesSampling reports whether it set anything.
func messagesSampling(r *request, out obj) bool {
	for _, name := range []string{"presence_penalty", "frequency_penalty", "min_p"} {
		if r.sampling[name].Num != 0 {
			r.refuse(name, fixRemove)
		}
	}
	before := len(out)
	// 1 is both the default and the most that Anthropic takes, and its models reject the two settings together.
	for _, name := range []string{"temperature", "top_p"} {
		if v := r.sampling[name]; present(v) && v.Num < 1 {
			out.with(name, v)
			break
		}
	}
	return len(out.with("top_k", r.sampling["top_k"])) > before
}

func messagesTools(r *request, out obj) {
	if len(r.tools) == 0 {
		return
	}
	var tools []obj
	for _, t := range r.tools {
		tools = append(tools, obj{"name": t.name, "input_schema": t.schema}.with("description", t.description))
	}
	choice := obj{"type": cmp.Or(r.choice, "auto")}
	if r.forced != "" {
		choice = obj{"type": "tool", "name": r.forced}
	} else if r.choice == "required" {
		choice["type"] = "any"
	}
	if r.serial && r.choice != "none" {
		choice["disable_parallel_tool_use"] = true
	}
	out["tools"], out["tool_choice"] = tools, choice
}

func messagesTurns(r *request, out obj) {
	var system, turns, content []obj
	for _, m := range r.messages {
		role, blocks := m.role, messagesParts(r, m.parts)
		for _, c := range m.calls {
			blocks = append(blocks, obj{"type": "tool_use", "id": messagesID(c.id), "name": c.name, "input": c.input()})
		}
		switch role {
		case "system":
			system = append(system, blocks...)
			continue
		case "tool":
			role = "user"
			blocks = []obj{obj{"type": "tool_result", "tool_use_id": messagesID(m.callID)}.with("content", blocks)}
			// A tool loop sends the same start again and again. OpenAI's clients count on that being cached unasked.
			out["cache_control"] = obj{"type": "ephemeral"}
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
		r.refuse("a conversation without a user message", "add one")
	}
	out.with("system", system).with("messages", turns)
}

func messagesParts(r *request, parts []part) []obj {
	var out []obj
	for _, p := range parts {
		if p.kind == textPart {
			if strings.TrimSpace(p.value) != "" { // a blank block is a 400
				out = append(out, obj{"type": "text", "text": p.value})
			}
			continue
		}
		kind, source := "image", obj{"type": "url", "url": p.value}
		mediaType, data, inline := splitDataURL(p.value)
		if inline {
			source = obj{"type": "base64", "media_type": strings.Replace(mediaType, "/jpg", "/jpeg", 1), "data": data}
		}
		if p.kind == filePart {
			if kind = "document"; inline && mediaType != "application/pdf" {
				r.refuse(p.path, fixContent)
			}
		}
		out = append(out, obj{"type": kind, "source": source})
	}
	return out
}

var notInID = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// messagesID returns a call's id in the characters that Anthropic allows.
func messagesID(id string) string { return notInID.ReplaceAllString(id, "_") }

func readMessagesAnswer(a *answer, v gjson.Result) error {
	if !v.Get("content").IsArray() {
		return errGarbage
	}
	for i, b := range v.Get("content").Array() {
		a.readMessagesBlock(int64(i), b)
	}
	a.model, a.done = cmp.Or(v.Get("model").Str, a.model), true
	a.readMessagesUsage(v.Get("usage"))
	a.readStopReason(v.Get("stop_reason").Str)
	return nil
}

func readMessagesEvent(a *answer, v gjson.Result) error {
	index, delta := v.Get("index").Int(), v.Get("delta")
	switch v.Get("type").Str {
	case "":
		return errGarbage
	case "message_start":
		a.model = cmp.Or(v.Get("message.model").Str, a.model)
		a.readMessagesUsage(v.Get("message.usage"))
	case "content_block_start":
		a.readMessagesBlock(index, v.Get("content_block"))
	case "content_block_delta":
		if b := a.calls[index]; b != nil {
			return b.addArguments(delta.Get("partial_json").Str)
		}
		a.readMessagesBlock(index, delta)
	case "message_delta":
		a.readMessagesUsage(v.Get("usage"))
		a.readStopReason(delta.Get("stop_reason").Str)
	case "message_stop":
		a.done = true
	}
	return nil
}

// readMessagesBlock reads a content block or a delta of text or thinking.
func (a *answer) readMessagesBlock(index int64, v gjson.Result) {
	a.say(reasoningBlock, v.Get("thinking").Str)
	a.say(textBlock, v.Get("text").Str)
	if v.Get("type").Str == "tool_use" {
		b := a.newCall(index, v.Get("id").Str, v.Get("name").Str)
		if input := v.Get("input"); !asksNothing(input) { // a stream starts with {} and sends the real input after it
			b.body.WriteString(input.Raw)
		}
	}
}

func (a *answer) readStopReason(reason string) {
	switch reason {
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		a.finish = "length"
	case "refusal":
		a.finish = "content_filter"
	}
}

// readMessagesUsage takes running totals, of which a later event may repeat only some.
func (a *answer) readMessagesUsage(v gjson.Result) {
	u := &a.usage
	fresh := cmp.Or(v.Get("input_tokens").Int(), u.input-u.cached-u.cacheWrite)
	u.cached = cmp.Or(v.Get("cache_read_input_tokens").Int(), u.cached)
	u.cacheWrite = cmp.Or(v.Get("cache_creation_input_tokens").Int(), u.cacheWrite)
	u.input = fresh + u.cached + u.cacheWrite
	u.output = cmp.Or(v.Get("output_tokens").Int(), u.output)
	u.reasoning = cmp.Or(v.Get("output_tokens_details.thinking_tokens").Int(), u.reasoning)
}
