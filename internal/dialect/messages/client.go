package messages

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/usage"
)

func readRequest(r *translate.Request, root gjson.Result) {
	r.ReadSettings(root, "messages system tools tool_choice max_tokens stop_sequences output_config output_format"+
		" metadata cache_control context_management service_tier speed diagnostics fallbacks fallback_credit_token")
	for path, v := range r.Each("tools", root.Get("tools")) {
		readTool(r, path, v)
	}
	// Claude Code opens its system prompt with a billing line that differs on every request and defeats prompt caches.
	system := slices.DeleteFunc(r.Content("system", root.Get("system"), readPart), func(p translate.Part) bool {
		return strings.HasPrefix(p.Value, "x-anthropic-billing-header:") && !strings.Contains(p.Value, "\n")
	})
	r.Add(translate.Message{Role: "system", Parts: system})

	r.Withdrawn = map[string]translate.Tool{}
	for path, v := range r.Each("messages", root.Get("messages")) {
		readTurn(r, path, v)
		r.Effort = cmp.Or(v.Get("output_config.effort").Str, r.Effort)
	}

	choice := root.Get("tool_choice")
	r.Serial = choice.Get("disable_parallel_tool_use").Bool()
	switch r.Choice = choice.Get("type").Str; r.Choice {
	case "any":
		r.Choice = "required"
	case "tool":
		r.Force(choice.Get("name").Str)
	}
	format := translate.First(root, "output_config.format", "output_format")
	r.ReadFormat("output_config.format", format, format)
	r.ReadStop(root.Get("stop_sequences"))
	r.MaxTokens = root.Get("max_tokens").Int()
}

func readTool(r *translate.Request, path string, v gjson.Result) {
	if kind := v.Get("type").Str; kind != "" && kind != "custom" {
		if t, ok := clientTool(kind, v.Get("name").Str); ok {
			r.AddTool(t)
		} else {
			r.ProviderTool(path, v)
		}
		return
	}
	t := translate.ReadFunction(v, "input_schema")
	t.Strict = false // OpenAI's strict mode rejects optional properties, which Anthropic's allows
	r.AddTool(t)
}

// readTurn adds a turn's tool results, each as a message of its own, and then the rest of it.
func readTurn(r *translate.Request, path string, v gjson.Result) {
	m := translate.Message{Role: r.Role(path, v)}
	before := len(r.Messages)
	parts := r.Content(path+".content", v.Get("content"), func(r *translate.Request, path string, b gjson.Result) []translate.Part {
		switch b.Get("type").Str {
		case "thinking":
			if signature := b.Get("signature").Str; translate.IsOwnSignature(signature) {
				m.Reasoning, m.Seals = append(m.Reasoning, b.Get("thinking").Str...), append(m.Seals, r.Seals(signature)...)
			}
		case "redacted_thinking":
		case "tool_use":
			m.Calls = append(m.Calls, translate.Call{ID: b.Get("id").Str, Name: b.Get("name").Str, Arguments: b.Get("input").Raw})
		case "tool_result":
			result := r.Content(path+".content", b.Get("content"), readPart)
			if b.Get("is_error").Bool() {
				result = append(translate.Text("The tool failed."), result...)
			}
			r.Add(translate.Message{Role: "tool", CallID: b.Get("tool_use_id").Str, Parts: result})
		case "tool_addition":
			if definition := b.Get("tool.definition"); definition.IsObject() {
				readTool(r, path, definition)
			} else if t, ok := r.Withdrawn[b.Get("tool.name").Str]; ok {
				r.AddTool(t)
			}
		case "tool_removal":
			if t, ok := r.Tool(b.Get("tool.name").Str); ok {
				r.Withdrawn[t.Name] = t
				r.RemoveTool(t.Name)
			}
		default:
			return readPart(r, path, b)
		}
		return nil
	})
	if m.Parts = parts; len(parts) > 0 || len(m.Calls) > 0 || len(r.Messages) == before {
		r.Add(m)
	}
}

func readPart(r *translate.Request, path string, v gjson.Result) []translate.Part {
	source := v.Get("source")
	url := source.Get("url").Str
	if source.Get("type").Str == "base64" {
		url = "data:" + source.Get("media_type").Str + ";base64," + source.Get("data").Str
	}
	switch v.Get("type").Str {
	case "text":
		return r.TextField(path, v.Get("text"))
	case "image":
		return r.Media(translate.ImagePart, path, url, "")
	case "tool_reference": // deferred tools are all offered from the start
		return translate.Text("The tool " + v.Get("tool_name").Str + " is available.")
	case "search_result":
		return slices.Concat(translate.Text(v.Get("title").Str), translate.Text(source.Str), plainContent(r, path+".content", v.Get("content")))
	case "document":
		if v.Get("citations.enabled").Bool() {
			r.Refuse(path+".citations", translate.FixRemove)
		}
		about := append(translate.Text(v.Get("title").Str), translate.Text(v.Get("context").Str)...)
		if body := translate.First(source, "content", "data"); translate.HasWord("text content", source.Get("type").Str) {
			return append(about, plainContent(r, path+".source", body)...)
		}
		return append(about, r.Media(translate.FilePart, path, url, "")...)
	}
	r.RefuseType(path, v, translate.FixContent)
	return nil
}

// plainContent reads content in which blocks cannot nest any further.
func plainContent(r *translate.Request, path string, v gjson.Result) []translate.Part {
	return r.Content(path, v, func(r *translate.Request, path string, b gjson.Result) []translate.Part {
		if !translate.HasWord("text image", b.Get("type").Str) {
			r.RefuseType(path, b, "send text or images")
			return nil
		}
		return readPart(r, path, b)
	})
}

func writeAnswer(a *translate.Answer) (obj, error) {
	var content []obj
	for _, b := range a.Blocks {
		body := b.Body.String()
		if b.Kind == translate.CallBlock && !translate.IsObject(body) {
			if !a.CutShort() {
				return nil, errors.New("the model called a tool with arguments that are not a JSON object; try again")
			}
			body = "{}"
		}
		content = append(content, writeBlock(a, b, body, a.Signature(b)))
	}
	return message(a).With("content", content).With("stop_reason", stopReason(a)), nil
}

func message(a *translate.Answer) obj {
	return obj{
		"id": "msg_" + a.ID, "type": "message", "role": "assistant", "model": a.Model,
		"content": []obj{}, "stop_reason": nil, "stop_sequence": nil, "usage": writeUsage(a.Usage),
	}
}

func writeBlock(a *translate.Answer, b *translate.Block, body, signature string) obj {
	switch b.Kind {
	case translate.ReasoningBlock:
		return obj{"type": "thinking", "thinking": body, "signature": signature}
	case translate.CallBlock:
		return obj{"type": "tool_use", "id": translate.SafeID(b.ID), "name": a.ToolName(b), "input": json.RawMessage(cmp.Or(body, "{}"))}
	}
	return obj{"type": "text", "text": body}
}

func stopReason(a *translate.Answer) string {
	switch {
	case a.Finish == "length":
		return "max_tokens"
	case a.Finish == "tool_calls":
		return "tool_use"
	case a.Finish == "content_filter" || a.All(translate.RefusalBlock) != "":
		return "refusal"
	}
	return "end_turn"
}

func writeUsage(u usage.Tokens) obj {
	return obj{
		"input_tokens": max(u.Input-u.Cached-u.CacheWrite, 0), "output_tokens": u.Output,
		"cache_read_input_tokens": u.Cached, "cache_creation_input_tokens": u.CacheWrite,
	}
}

type writer struct {
	*translate.Answer
	out *translate.Events
}

func newWriter(a *translate.Answer, out *translate.Events) translate.Writer { return writer{a, out} }

func (w writer) Begin() { w.out.Named("message_start", obj{"message": message(w.Answer)}) }

func (w writer) Open(b *translate.Block) {
	w.out.Named("content_block_start", obj{"index": b.Index, "content_block": writeBlock(w.Answer, b, "", "")})
}

func (w writer) send(b *translate.Block, kind, field, s string) {
	w.out.Named("content_block_delta", obj{"index": b.Index, "delta": obj{"type": kind, field: s}})
}

func (w writer) Delta(b *translate.Block, s string) {
	switch b.Kind {
	case translate.ReasoningBlock:
		w.send(b, "thinking_delta", "thinking", s)
	case translate.CallBlock:
		w.send(b, "input_json_delta", "partial_json", s)
	default:
		w.send(b, "text_delta", "text", s)
	}
}

func (w writer) Close(b *translate.Block) {
	if b.Kind == translate.ReasoningBlock {
		w.send(b, "signature_delta", "signature", w.Signature(b))
	}
	w.out.Named("content_block_stop", obj{"index": b.Index})
}

func (w writer) End() {
	delta := obj{"stop_reason": stopReason(w.Answer), "stop_sequence": nil}
	w.out.Named("message_delta", obj{"delta": delta, "usage": writeUsage(w.Usage)})
	w.out.Named("message_stop", obj{})
}

func (w writer) Fail(kind, message string) {
	if !translate.HasWord("invalid_request_error rate_limit_error overloaded_error", kind) {
		kind = "api_error"
	}
	w.out.Write(errorEvent(dialect.Failure{Type: kind, Code: "upstream_error", Message: message}).Raw)
}
