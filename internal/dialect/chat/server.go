package chat

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

func writeRequest(r *translate.Request) obj {
	out := obj{"model": r.Model, "messages": writeMessages(r)}.
		With("max_tokens", r.MaxTokens).With("stop", r.Stop).With("reasoning_effort", r.WantedEffort())
	if r.Stream {
		out["stream"], out["stream_options"] = true, obj{"include_usage": true}
	}
	for name, v := range r.Sampling {
		if name != "top_k" && name != "min_p" { // they only trim unlikely tokens, and OpenAI rejects them
			out.With(name, v)
		}
	}
	if len(r.Tools) > 0 {
		out.With("tools", WriteTools(r.Tools)).With("tool_choice", r.Choice)
		if r.Forced != "" {
			out["tool_choice"] = obj{"type": "function", "function": obj{"name": r.Forced}}
		}
		if r.Serial {
			out["parallel_tool_calls"] = false
		}
	}
	if f := r.Format; translate.Present(f.Schema) {
		spec := obj{"name": f.Name, "strict": f.Strict}.With("schema", f.Schema)
		out["response_format"] = obj{"type": "json_schema", "json_schema": spec}
	} else if f.JSON {
		out["response_format"] = obj{"type": "json_object"}
	}
	return out
}

// WriteTools returns tool definitions as chat completions spells them.
func WriteTools(tools []translate.Tool) []translate.Object {
	var out []obj
	for _, t := range tools {
		f := obj{"name": t.Name, "parameters": t.Schema}.With("description", t.Description)
		if t.Strict {
			f["strict"] = true
		}
		out = append(out, obj{"type": "function", "function": f})
	}
	return out
}

func writeMessages(r *translate.Request) []obj {
	var out []obj
	var attached []translate.Part
	for i, m := range r.Messages {
		o := obj{"role": m.Role, "content": m.Text()}.With("reasoning_content", string(m.Reasoning))
		var calls []obj
		for _, c := range m.Calls {
			c.Arguments = cmp.Or(c.Arguments, "{}")
			calls = append(calls, writeCall(c))
		}
		if len(m.Seals) > 0 && r.Target.Has(catalog.ReasoningDetails) {
			o["reasoning_details"] = m.Seals
		} else if len(m.Seals) > 0 && len(calls) > 0 {
			calls[0]["extra_content"] = m.Seals[0] // Gemini signs only the first of parallel calls
		}
		out = append(out, o.With("tool_calls", calls))

		media := m.Media()
		if m.Role != "tool" {
			if len(media) > 0 {
				o["content"] = writeParts(r, m.Parts)
			}
			continue
		}
		// A tool message holds only text, and nothing may come between the results of one turn.
		o["tool_call_id"] = m.CallID
		if len(media) > 0 {
			o["content"] = cmp.Or(m.Text(), "The result is attached to the next user message.")
			attached = append(append(attached, translate.Text("From the result of tool call "+m.CallID+":")...), media...)
		}
		if len(attached) > 0 && (i+1 == len(r.Messages) || r.Messages[i+1].Role != "tool") {
			out = append(out, obj{"role": "user", "content": writeParts(r, attached)})
			attached = nil
		}
	}
	return out
}

func writeParts(r *translate.Request, parts []translate.Part) []obj {
	var out []obj
	for _, p := range parts {
		switch p.Kind {
		case translate.TextPart:
			out = append(out, obj{"type": "text", "text": p.Value})
		case translate.ImagePart:
			image := obj{"url": p.Value}
			if p.Detail == "low" || p.Detail == "high" {
				image["detail"] = p.Detail
			}
			out = append(out, obj{"type": "image_url", "image_url": image})
		case translate.FilePart:
			if _, _, ok := translate.SplitDataURL(p.Value); !ok {
				r.Refuse(p.Path, "send the file as base64, not as a URL")
			}
			out = append(out, obj{"type": "file", "file": obj{"file_data": p.Value, "filename": cmp.Or(p.Detail, "file.pdf")}})
		}
	}
	return out
}

func readAnswer(a *translate.Answer, v gjson.Result) error {
	if !v.Get("choices.0.message").IsObject() {
		return translate.ErrGarbage
	}
	a.Done = true
	a.Usage.Read(translate.First(v, "usage", "x_groq.usage"))
	return readChoice(a, v, "message")
}

func readEvent(a *translate.Answer, v gjson.Result) error {
	if !translate.Present(translate.First(v, "choices", "usage")) {
		return translate.ErrGarbage
	}
	return readChoice(a, v, "delta")
}

// maxName bounds a name that arrives in pieces. Providers allow 64 to 128 characters.
const maxName = 256

// readChoice reads an answer or a chunk, which differ in the field that holds the message.
func readChoice(a *translate.Answer, v gjson.Result, field string) error {
	a.Model = cmp.Or(v.Get("model").Str, a.Model)
	choice := v.Get("choices.0")
	switch reason := choice.Get("finish_reason").Str; reason {
	case "":
	case "length", "content_filter":
		a.Finish = reason
	case "model_length": // Mistral's
		a.Finish = "length"
	case "error", "abort", "insufficient_system_resource": // OpenRouter's, vLLM's and DeepSeek's words for giving up
		return translate.ErrCut
	default:
		a.Finish = "stop" // servers disagree on when it is tool_calls, so settle decides
	}
	m := choice.Get(field)
	a.Say(translate.ReasoningBlock, cmp.Or(m.Get("reasoning_content").Str, m.Get("reasoning").Str))
	if err := readContent(a, m.Get("content")); err != nil {
		return err
	}
	readSeals(a, m)
	a.Say(translate.RefusalBlock, m.Get("refusal").Str)
	for _, c := range m.Get("tool_calls").Array() {
		index, id, name := c.Get("index").Int(), c.Get("id").Str, c.Get("function.name").Str
		b := a.Calls[index]
		if b == nil || field == "message" { // a stream has given each call an index of its own
			b = a.NewCall(index, id, name)
		} else if name != b.Name && b.Body.Len() == 0 && len(b.Name) < maxName {
			b.Name += name
		}
		if err := a.AddArguments(b, c.Get("function.arguments").String()); err != nil {
			return err
		}
	}
	return nil
}

// readContent reads a string, or Mistral's list of thinking and text.
func readContent(a *translate.Answer, content gjson.Result) error {
	if content.Type != gjson.JSON {
		a.Say(translate.TextBlock, content.Str)
		return nil
	}
	for _, part := range content.Array() {
		switch part.Get("type").Str {
		case "text":
			a.Say(translate.TextBlock, part.Get("text").Str)
		case "thinking":
			for _, thought := range part.Get("thinking").Array() {
				a.Say(translate.ReasoningBlock, cmp.Or(thought.Get("text").Str, thought.Str))
			}
		case "reference": // it points at a tool's result, and holds no text
		default:
			return translate.ErrGarbage
		}
	}
	return nil
}

// readSeals keeps the signatures of a message's calls, as OpenRouter or Gemini itself sends them.
func readSeals(a *translate.Answer, message gjson.Result) {
	if a.Request.Signer == "" {
		return
	}
	for _, detail := range message.Get(`reasoning_details.#(type=="reasoning.encrypted")#`).Array() {
		a.Seal([]byte(detail.Raw))
	}
	for _, call := range message.Get("tool_calls").Array() {
		if signature := call.Get("extra_content.google.thought_signature").Str; signature != "" {
			a.Seal(translate.Encode(obj{"google": obj{"thought_signature": signature}}))
		}
	}
}
