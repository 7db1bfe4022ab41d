package translate

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

func chatRequest(r *request, _ Options) obj {
	out := obj{"model": r.model, "messages": chatMessages(r)}.
		with("max_tokens", r.maxTokens).with("stop", r.stop).with("reasoning_effort", commonEffort(r.effort))
	if r.stream {
		out["stream"], out["stream_options"] = true, obj{"include_usage": true}
	}
	for name, v := range r.sampling {
		if name != "top_k" && name != "min_p" { // they only trim unlikely tokens, and OpenAI rejects them
			out.with(name, v)
		}
	}
	if len(r.tools) > 0 {
		out.with("tools", chatTools(r.tools)).with("tool_choice", r.choice)
		if r.forced != "" {
			out["tool_choice"] = obj{"type": "function", "function": obj{"name": r.forced}}
		}
		if r.serial {
			out["parallel_tool_calls"] = false
		}
	}
	if f := r.format; present(f.schema) {
		spec := obj{"name": f.name, "strict": f.strict}.with("schema", f.schema)
		out["response_format"] = obj{"type": "json_schema", "json_schema": spec}
	} else if f.json {
		out["response_format"] = obj{"type": "json_object"}
	}
	return out
}

func chatTools(tools []tool) []obj {
	var out []obj
	for _, t := range tools {
		f := obj{"name": t.name, "parameters": t.schema}.with("description", t.description)
		if t.strict {
			f["strict"] = true
		}
		out = append(out, obj{"type": "function", "function": f})
	}
	return out
}

func chatMessages(r *request) []obj {
	var out []obj
	var attached []part
	for i, m := range r.messages {
		o := obj{"role": m.role, "content": m.text()}.with("reasoning_content", m.reasoning)
		var calls []obj
		for _, c := range m.calls {
			c.arguments = cmp.Or(c.arguments, "{}")
			calls = append(calls, chatCall(c))
		}
		if len(calls) > 0 && strings.HasPrefix(r.model, "gemini") {
			// Gemini wants its signature back with each turn's first call. Other formats have no place to keep it,
			// and this is Google's stand-in for history from elsewhere.
			calls[0]["extra_content"] = obj{"google": obj{"thought_signature": "skip_thought_signature_validator"}}
		}
		out = append(out, o.with("tool_calls", calls))

		media := m.media()
		if m.role != "tool" {
			if len(media) > 0 {
				o["content"] = chatParts(r, m.parts)
			}
			continue
		}
		// A tool message holds only text, and nothing may come between the results of one turn.
		o["tool_call_id"] = m.callID
		if len(media) > 0 {
			o["content"] = cmp.Or(m.text(), "The result is attached to the next user message.")
			attached = append(append(attached, text("From the result of tool call "+m.callID+":")...), media...)
		}
		if len(attached) > 0 && (i+1 == len(r.messages) || r.messages[i+1].role != "tool") {
			out = append(out, obj{"role": "user", "content": chatParts(r, attached)})
			attached = nil
		}
	}
	return out
}

func chatParts(r *request, parts []part) []obj {
	var out []obj
	for _, p := range parts {
		switch p.kind {
		case textPart:
			out = append(out, obj{"type": "text", "text": p.value})
		case imagePart:
			image := obj{"url": p.value}
			if p.detail == "low" || p.detail == "high" {
				image["detail"] = p.detail
			}
			out = append(out, obj{"type": "image_url", "image_url": image})
		case filePart:
			if _, _, ok := splitDataURL(p.value); !ok {
				r.refuse(p.path, "send the file as base64, not as a URL")
			}
			out = append(out, obj{"type": "file", "file": obj{"file_data": p.value, "filename": cmp.Or(p.detail, "file.pdf")}})
		}
	}
	return out
}

func readChatAnswer(a *answer, v gjson.Result) error {
	if !v.Get("choices.0.message").IsObject() {
		return errGarbage
	}
	a.done = true
	return a.readChat(v, "message")
}

func readChatChunk(a *answer, v gjson.Result) error {
	if !present(first(v, "choices", "usage")) {
		return errGarbage
	}
	return a.readChat(v, "delta")
}

// readChat reads an answer or a chunk, which differ in the field that holds the message.
func (a *answer) readChat(v gjson.Result, field string) error {
	a.model = cmp.Or(v.Get("model").Str, a.model)
	if u := first(v, "usage", "x_groq.usage"); u.IsObject() {
		a.usage = usage{
			input:      u.Get("prompt_tokens").Int(),
			cached:     first(u, "prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens").Int(),
			cacheWrite: u.Get("prompt_tokens_details.cache_write_tokens").Int(),
			output:     u.Get("completion_tokens").Int(),
			reasoning:  u.Get("completion_tokens_details.reasoning_tokens").Int(),
		}
	}
	choice := v.Get("choices.0")
	switch reason := choice.Get("finish_reason").Str; reason {
	case "":
	case "length", "content_filter":
		a.finish = reason
	case "error", "abort", "insufficient_system_resource": // OpenRouter's, vLLM's and DeepSeek's words for giving up
		return errCut
	default:
		a.finish = "stop" // servers disagree on when it is tool_calls, so settle decides
	}
	m := choice.Get(field)
	if m.Get("content").Type == gjson.JSON {
		return errGarbage
	}
	a.say(reasoningBlock, cmp.Or(m.Get("reasoning_content").Str, m.Get("reasoning").Str))
	a.say(textBlock, m.Get("content").Str)
	a.say(refusalBlock, m.Get("refusal").Str)
	for _, c := range m.Get("tool_calls").Array() {
		index, id, name := c.Get("index").Int(), c.Get("id").Str, c.Get("function.name").Str
		b := a.calls[index]
		if b == nil || field == "message" || startsAnother(b, id, name) {
			b = a.newCall(index, id, name)
		} else if name != b.name && b.body.Len() == 0 {
			b.name += name
		}
		if err := b.addArguments(c.Get("function.arguments").String()); err != nil {
			return err
		}
	}
	return nil
}

// startsAnother reports whether a delta at b's index begins a new call. Gemini gives parallel calls the same index,
// and only a new id, or a name after whole arguments, tells them apart.
func startsAnother(b *block, id, name string) bool {
	if name == "" || id == b.callID {
		return false
	}
	return id != "" || isObject(b.body.String())
}
