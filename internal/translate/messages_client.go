package translate

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func readMessagesRequest(r *request, root gjson.Result) {
	r.readSettings(root, "messages system tools tool_choice max_tokens stop_sequences thinking output_config output_format"+
		" metadata cache_control context_management service_tier speed diagnostics fallbacks fallback_credit_token")
	for path, v := range r.each("tools", root.Get("tools")) {
		r.messagesTool(path, v)
	}
	// Claude Code opens its system prompt with a billing line that differs on every request and defeats prompt caches.
	system := slices.DeleteFunc(r.content("system", root.Get("system"), r.messagesPart), func(p part) bool {
		return strings.HasPrefix(p.value, "x-anthropic-billing-header:") && !strings.Contains(p.value, "\n")
	})
	r.add(message{role: "system", parts: system})

	r.withdrawn = map[string]tool{}
	r.readThinking(root.Get("thinking"))
	r.effort = cmp.Or(root.Get("output_config.effort").Str, r.effort)
	for path, v := range r.each("messages", root.Get("messages")) {
		r.messagesTurn(path, v)
		r.effort = cmp.Or(v.Get("output_config.effort").Str, r.effort)
	}

	choice := root.Get("tool_choice")
	r.serial = choice.Get("disable_parallel_tool_use").Bool()
	switch r.choice = choice.Get("type").Str; r.choice {
	case "any":
		r.choice = "required"
	case "tool":
		r.force(choice.Get("name").Str)
	}
	format := first(root, "output_config.format", "output_format")
	r.readFormat("output_config.format", format, format)
	r.readStop(root.Get("stop_sequences"))
	r.maxTokens = root.Get("max_tokens").Int()
}

func (r *request) messagesTool(path string, v gjson.Result) {
	if kind := v.Get("type").Str; kind != "" && kind != "custom" {
		r.providerTool(path, v)
		return
	}
	t := function(v, "input_schema")
	t.strict = false // OpenAI's strict mode rejects optional properties, which Anthropic's allows
	r.addTool(t)
}

func (r *request) readThinking(v gjson.Result) {
	r.noThinking = v.Get("type").Str == "disabled"
	switch budget := v.Get("budget_tokens").Int(); {
	case budget >= 16384:
		r.effort = "high"
	case budget >= 4096:
		r.effort = "medium"
	case budget > 0:
		r.effort = "low"
	}
}

// messagesTurn adds a turn's tool results, each as a message of its own, and then the rest of it.
func (r *request) messagesTurn(path string, v gjson.Result) {
	m := message{role: r.role(path, v)}
	before := len(r.messages)
	parts := r.content(path+".content", v.Get("content"), func(path string, b gjson.Result) []part {
		switch b.Get("type").Str {
		case "thinking":
			if b.Get("signature").Str == ThinkingSignature {
				m.reasoning += b.Get("thinking").Str
			}
		case "redacted_thinking":
		case "tool_use":
			m.calls = append(m.calls, call{b.Get("id").Str, b.Get("name").Str, b.Get("input").Raw})
		case "tool_result":
			result := r.content(path+".content", b.Get("content"), r.messagesPart)
			if b.Get("is_error").Bool() {
				result = append(text("The tool failed."), result...)
			}
			r.add(message{role: "tool", callID: b.Get("tool_use_id").Str, parts: result})
		case "tool_addition":
			if definition := b.Get("tool.definition"); definition.IsObject() {
				r.messagesTool(path, definition)
			} else if t, ok := r.withdrawn[b.Get("tool.name").Str]; ok {
				r.addTool(t)
			}
		case "tool_removal":
			if t, ok := r.tool(b.Get("tool.name").Str); ok {
				r.withdrawn[t.name] = t
				r.removeTool(t.name)
			}
		default:
			return r.messagesPart(path, b)
		}
		return nil
	})
	if m.parts = parts; len(parts) > 0 || len(m.calls) > 0 || len(r.messages) == before {
		r.add(m)
	}
}

func (r *request) messagesPart(path string, v gjson.Result) []part {
	source := v.Get("source")
	url := source.Get("url").Str
	if source.Get("type").Str == "base64" {
		url = "data:" + source.Get("media_type").Str + ";base64," + source.Get("data").Str
	}
	switch v.Get("type").Str {
	case "text":
		return r.textField(path, v.Get("text"))
	case "image":
		return r.media(imagePart, path, url, "")
	case "tool_reference": // deferred tools are all offered from the start
		return text("The tool " + v.Get("tool_name").Str + " is available.")
	case "search_result":
		return slices.Concat(text(v.Get("title").Str), text(source.Str), r.plainContent(path+".content", v.Get("content")))
	case "document":
		if v.Get("citations.enabled").Bool() {
			r.refuse(path+".citations", fixRemove)
		}
		about := append(text(v.Get("title").Str), text(v.Get("context").Str)...)
		if body := first(source, "content", "data"); hasWord("text content", source.Get("type").Str) {
			return append(about, r.plainContent(path+".source", body)...)
		}
		return append(about, r.media(filePart, path, url, "")...)
	}
	r.refuseType(path, v, fixContent)
	return nil
}

// plainContent reads content in which blocks cannot nest any further.
func (r *request) plainContent(path string, v gjson.Result) []part {
	return r.content(path, v, func(path string, b gjson.Result) []part {
		if !hasWord("text image", b.Get("type").Str) {
			r.refuseType(path, b, "send text or images")
			return nil
		}
		return r.messagesPart(path, b)
	})
}

func messagesAnswer(a *answer) (obj, error) {
	var content []obj
	for _, b := range a.blocks {
		body := b.body.String()
		if b.kind == callBlock && !isObject(body) {
			if !a.cutShort() {
				return nil, errors.New("the model called a tool with arguments that are not a JSON object; try again")
			}
			body = "{}"
		}
		content = append(content, messagesBlock(b, body, ThinkingSignature))
	}
	return a.message().with("content", content).with("stop_reason", a.stopReason()), nil
}

func (a *answer) message() obj {
	return obj{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": a.model,
		"content": []obj{}, "stop_reason": nil, "stop_sequence": nil, "usage": a.usage.messages(),
	}
}

func messagesBlock(b *block, body, signature string) obj {
	switch b.kind {
	case reasoningBlock:
		return obj{"type": "thinking", "thinking": body, "signature": signature}
	case callBlock:
		return obj{"type": "tool_use", "id": messagesID(b.callID), "name": b.name, "input": json.RawMessage(cmp.Or(body, "{}"))}
	}
	return obj{"type": "text", "text": body}
}

func (a *answer) stopReason() string {
	switch {
	case a.finish == "length":
		return "max_tokens"
	case a.finish == "tool_calls":
		return "tool_use"
	case a.finish == "content_filter" || a.all(refusalBlock) != "":
		return "refusal"
	}
	return "end_turn"
}

func (u usage) messages() obj {
	return obj{
		"input_tokens": max(u.input-u.cached-u.cacheWrite, 0), "output_tokens": u.output,
		"cache_read_input_tokens": u.cached, "cache_creation_input_tokens": u.cacheWrite,
	}
}

type messagesWriter struct {
	*answer
	out *events
}

func newMessagesWriter(a *answer, out *events) streamWriter { return messagesWriter{a, out} }

func (w messagesWriter) begin() { w.out.named("message_start", obj{"message": w.message()}) }

func (w messagesWriter) open(b *block) {
	w.out.named("content_block_start", obj{"index": b.index, "content_block": messagesBlock(b, "", "")})
}

func (w messagesWriter) send(b *block, kind, field, s string) {
	w.out.named("content_block_delta", obj{"index": b.index, "delta": obj{"type": kind, field: s}})
}

func (w messagesWriter) delta(b *block, s string) {
	switch b.kind {
	case reasoningBlock:
		w.send(b, "thinking_delta", "thinking", s)
	case callBlock:
		w.send(b, "input_json_delta", "partial_json", s)
	default:
		w.send(b, "text_delta", "text", s)
	}
}

func (w messagesWriter) close(b *block) {
	if b.kind == reasoningBlock {
		w.send(b, "signature_delta", "signature", ThinkingSignature)
	}
	w.out.named("content_block_stop", obj{"index": b.index})
}

func (w messagesWriter) end() {
	delta := obj{"stop_reason": w.stopReason(), "stop_sequence": nil}
	w.out.named("message_delta", obj{"delta": delta, "usage": w.usage.messages()})
	w.out.named("message_stop", obj{})
}

func (w messagesWriter) fail(kind, message string) {
	if !hasWord("invalid_request_error rate_limit_error overloaded_error", kind) {
		kind = "api_error"
	}
	w.out.named("error", obj{"error": obj{"type": kind, "message": message}})
}
