package responses

import (
	"cmp"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// minOutput is the smallest max_output_tokens that OpenAI takes.
const minOutput = 16

func writeRequest(r *translate.Request) obj {
	// The client's own API stores nothing, so the provider is not to either.
	out := obj{"model": r.Model, "input": writeItems(r), "store": false}.With("reasoning", obj{}.With("effort", r.WantedEffort()))
	if r.Stream {
		out["stream"] = true
	}
	if r.MaxTokens > 0 {
		out["max_output_tokens"] = max(r.MaxTokens, minOutput)
	}
	if len(r.Stop) > 0 {
		r.Omit("stop")
	}
	out.With("temperature", r.Sampling["temperature"]).With("top_p", r.Sampling["top_p"])
	if f := r.Format; translate.Present(f.Schema) {
		out["text"] = obj{"format": obj{"type": "json_schema", "name": f.Name, "strict": f.Strict}.With("schema", f.Schema)}
	} else if f.JSON {
		out["text"] = obj{"format": obj{"type": "json_object"}}
	}
	if len(r.Tools) == 0 {
		return out
	}
	var tools []obj
	for _, t := range r.Tools { // strict is spelled out, because only this API takes it for granted
		tools = append(tools, obj{"type": "function", "name": t.Name, "parameters": t.Schema, "strict": t.Strict}.With("description", t.Description))
	}
	if out.With("tools", tools).With("tool_choice", r.Choice); r.Forced != "" {
		out["tool_choice"] = obj{"type": "function", "name": r.Forced}
	}
	if r.Serial {
		out["parallel_tool_calls"] = false
	}
	return out
}

// writeItems gives no item an id. With one, OpenAI would demand the reasoning item that came with it.
func writeItems(r *translate.Request) []obj {
	items := []obj{}
	for _, m := range r.Messages {
		var content any = m.Text()
		if len(m.Media()) > 0 {
			content = writeParts(m.Parts)
		}
		if m.Role == "tool" {
			items = append(items, obj{"type": "function_call_output", "call_id": translate.ShortName(m.CallID), "output": content})
		} else if len(m.Parts) > 0 || len(m.Calls) == 0 {
			items = append(items, obj{"role": m.Role, "content": content})
		}
		for _, c := range m.Calls {
			items = append(items, obj{"type": "function_call", "call_id": translate.ShortName(c.ID), "name": c.Name, "arguments": cmp.Or(c.Arguments, "{}")})
		}
	}
	return items
}

func writeParts(parts []translate.Part) (out []obj) {
	for _, p := range parts {
		switch _, _, inline := translate.SplitDataURL(p.Value); {
		case p.Kind == translate.TextPart:
			out = append(out, obj{"type": "input_text", "text": p.Value})
		case p.Kind == translate.ImagePart:
			out = append(out, obj{"type": "input_image", "image_url": p.Value, "detail": cmp.Or(p.Detail, "auto")})
		case inline:
			out = append(out, obj{"type": "input_file", "file_data": p.Value, "filename": cmp.Or(p.Detail, "file.pdf")})
		default:
			out = append(out, obj{"type": "input_file", "file_url": p.Value})
		}
	}
	return out
}

func setEffort(body jsonscan.Value, wanted string, t *dialect.Target) (edits []jsonscan.Edit, drop []string) {
	switch effort, reasoning := t.Effort(wanted), body.Get("reasoning"); {
	case wanted == "":
		return nil, nil
	case effort == "":
		return reasoning.Delete("effort"), nil
	case reasoning.Kind() == jsonscan.Object:
		return []jsonscan.Edit{reasoning.Set("effort", strconv.Quote(effort))}, nil
	default:
		return []jsonscan.Edit{body.Set("reasoning", `{"effort":`+strconv.Quote(effort)+`}`)}, nil
	}
}

func readAnswer(a *translate.Answer, v gjson.Result) error {
	if !v.Get("output").IsArray() {
		return translate.ErrGarbage
	}
	for i, item := range v.Get("output").Array() {
		for _, summary := range item.Get("summary").Array() {
			a.Say(translate.ReasoningBlock, summary.Get("text").Str)
		}
		switch item.Get("type").Str {
		case "message":
			for _, part := range item.Get("content").Array() {
				a.Say(translate.TextBlock, part.Get("text").Str)
				a.Say(translate.RefusalBlock, part.Get("refusal").Str)
			}
		case "function_call":
			if err := readCall(a, int64(i), item); err != nil {
				return err
			}
		}
	}
	a.Done = true
	a.Usage.Read(v.Get("usage"))
	readEnd(a, v)
	return nil
}

// readCall starts a call, or completes one whose arguments came in no deltas.
func readCall(a *translate.Answer, index int64, item gjson.Result) error {
	b := a.Calls[index]
	if b == nil {
		b = a.NewCall(index, item.Get("call_id").Str, item.Get("name").Str)
	} else if b.Body.Len() > 0 {
		return nil
	}
	return a.AddArguments(b, item.Get("arguments").Str)
}

func readEnd(a *translate.Answer, response gjson.Result) {
	a.Model = cmp.Or(response.Get("model").Str, a.Model)
	switch reason := response.Get("incomplete_details.reason").Str; {
	case reason == "content_filter":
		a.Finish = reason
	case response.Get("status").Str == "incomplete":
		a.Finish = "length"
	}
}

func readEvent(a *translate.Answer, v gjson.Result) error {
	index, delta := v.Get("output_index").Int(), v.Get("delta").Str
	switch v.Get("type").Str {
	case "":
		return translate.ErrGarbage
	case "response.output_text.delta":
		a.Say(translate.TextBlock, delta)
	case "response.refusal.delta":
		a.Say(translate.RefusalBlock, delta)
	case "response.reasoning_summary_text.delta":
		a.Say(translate.ReasoningBlock, delta)
	case "response.output_item.added", "response.output_item.done":
		if item := v.Get("item"); item.Get("type").Str == "function_call" {
			return readCall(a, index, item)
		}
	case "response.function_call_arguments.delta":
		if a.Calls[index] == nil {
			return translate.ErrGarbage
		}
		return a.AddArguments(a.Calls[index], delta)
	case "response.created", "response.completed", "response.incomplete":
		readEnd(a, v.Get("response"))
	}
	return nil
}
