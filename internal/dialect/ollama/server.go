package ollama

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

func writeRequest(r *translate.Request) obj {
	options := obj{}.With("num_predict", r.MaxTokens).With("stop", r.Stop)
	for name, v := range r.Sampling {
		options.With(name, v)
	}
	out := obj{"model": r.Model, "stream": r.Stream}.With("options", options)
	switch wanted := r.WantedEffort(); {
	case wanted == catalog.NoEffort:
		out["think"] = false
	case wanted != "":
		out["think"] = r.Target.Effort(wanted)
	case r.Thinking:
		out["think"] = true
	}
	for i := range r.Tools {
		r.Tools[i].Schema = withoutBooleans(r.Tools[i].Schema)
	}
	if r.Choice != "required" && r.Format.JSON {
		// Ollama enforces a format without showing it to the model.
		r.Instruct(r.Format.Instruction())
		out.With("format", "json").With("format", r.Format.Schema)
	}
	switch r.Choice {
	case "none":
	case "required":
		out["format"] = forceCall(r)
	default:
		out.With("tools", chat.WriteTools(r.Tools))
	}
	out["messages"] = writeMessages(r)
	return out
}

// forceCall stands in for tool_choice, which Ollama lacks. It returns a format that admits nothing but a call;
// takeForcedCall makes that content a tool call again.
func forceCall(r *translate.Request) any {
	if t, ok := r.Tool(r.Forced); ok && r.Forced != "" {
		r.Instruct("Call this function now. Answer only with its arguments, as JSON.\n" + string(translate.Encode(chat.WriteTools([]translate.Tool{t}))))
		return t.Schema
	}
	r.Instruct(`Call one of these functions now. Answer only with {"function": NAME, "input": ARGUMENTS}.` + "\n" +
		string(translate.Encode(chat.WriteTools(r.Tools))))
	var calls []obj
	for _, t := range r.Tools {
		var input any = t.Schema
		if bytes.Contains(t.Schema, []byte(`"$ref"`)) {
			input = obj{"type": "object"} // references start at the root, which this schema no longer is
		}
		calls = append(calls, obj{
			"type": "object", "required": []string{"function", "input"},
			"properties": obj{"function": obj{"const": t.Name}, "input": input},
		})
	}
	return obj{"anyOf": calls}
}

func takeForcedCall(a *translate.Answer) error {
	name, arguments := a.Request.Forced, strings.TrimSpace(a.Held.String())
	if !translate.IsObject(arguments) {
		if a.CutShort() {
			return nil
		}
		return errors.New("the local model did not make the call that tool_choice requires; try a larger model")
	}
	if name == "" {
		name, arguments = gjson.Get(arguments, "function").Str, gjson.Get(arguments, "input").Raw
	}
	return a.AddArguments(a.NewCall(0, "", name), arguments)
}

func writeMessages(r *translate.Request) []obj {
	var out []obj
	names := map[string]string{} // of tools, by call id
	for _, m := range r.Messages {
		var images []string
		for _, p := range m.Media() {
			_, data, inline := translate.SplitDataURL(p.Value)
			if p.Kind == translate.FilePart {
				r.Refuse(p.Path, "send the file's text; the local model reads no files")
			} else if !inline {
				r.Refuse(p.Path, "send the image as a base64 data URL; the local model fetches nothing")
			}
			images = append(images, data)
		}
		var calls []obj
		for i, c := range m.Calls {
			names[c.ID] = c.Name
			calls = append(calls, obj{"id": c.ID, "function": obj{"index": i, "name": c.Name, "arguments": c.Input()}})
		}
		o := obj{"role": m.Role, "content": m.Text()}.With("thinking", string(m.Reasoning)).With("images", images)
		if m.Role == "tool" {
			o.With("tool_call_id", m.CallID).With("tool_name", names[m.CallID])
		}
		out = append(out, o.With("tool_calls", calls))
	}
	return out
}

// readEvent reads a line of a stream, or a whole answer, which has the same form.
func readEvent(a *translate.Answer, v gjson.Result) error {
	if !v.Get("done").IsBool() {
		return translate.ErrGarbage
	}
	m, forced := v.Get("message"), a.Request.Choice == "required"
	a.Model = cmp.Or(v.Get("model").Str, a.Model)
	a.Say(translate.ReasoningBlock, m.Get("thinking").Str)
	if forced {
		a.Held.WriteString(m.Get("content").Str)
	} else {
		a.Say(translate.TextBlock, m.Get("content").Str)
	}
	for _, c := range m.Get("tool_calls").Array() {
		if a.Request.Serial && len(a.Calls) > 0 {
			break // the model can make the next call once it has the first result
		}
		b := a.NewCall(int64(len(a.Calls)), c.Get("id").Str, c.Get("function.name").Str)
		_ = a.AddArguments(b, c.Get("function.arguments").String()) // a new call is open
	}
	if a.Done = v.Get("done").Bool(); !a.Done {
		return nil
	}
	a.Usage = readUsage(v)
	if v.Get("done_reason").Str == "length" {
		a.Finish = "length"
	}
	if forced && len(a.Calls) == 0 {
		return takeForcedCall(a)
	}
	return nil
}
