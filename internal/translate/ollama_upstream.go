package translate

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

func ollamaRequest(r *request, _ Options) obj {
	options := obj{}.with("num_predict", r.maxTokens).with("stop", r.stop)
	for name, v := range r.sampling {
		options.with(name, v)
	}
	out := obj{"model": r.model, "stream": r.stream}.with("options", options)
	if r.noThinking || r.effort == "none" {
		out["think"] = false
	} else {
		out.with("think", commonEffort(r.effort))
	}
	if r.choice != "required" && r.format.json {
		// Ollama enforces a format without showing it to the model.
		r.instruct(r.format.instruction())
		out.with("format", "json").with("format", r.format.schema)
	}
	switch r.choice {
	case "none":
	case "required":
		out["format"] = ollamaForceCall(r)
	default:
		out.with("tools", chatTools(r.tools))
	}
	out["messages"] = ollamaMessages(r)
	return out
}

// ollamaForceCall stands in for tool_choice, which Ollama lacks. It returns a format that admits nothing but a call;
// takeForcedCall makes that content a tool call again.
func ollamaForceCall(r *request) any {
	if t, ok := r.tool(r.forced); ok && r.forced != "" {
		r.instruct("Call this function now. Answer only with its arguments, as JSON.\n" + string(encode(chatTools([]tool{t}))))
		return t.schema
	}
	r.instruct(`Call one of these functions now. Answer only with {"function": NAME, "input": ARGUMENTS}.` + "\n" +
		string(encode(chatTools(r.tools))))
	var calls []obj
	for _, t := range r.tools {
		var input any = t.schema
		if bytes.Contains(t.schema, []byte(`"$ref"`)) {
			input = obj{"type": "object"} // references start at the root, which this schema no longer is
		}
		calls = append(calls, obj{
			"type": "object", "required": []string{"function", "input"},
			"properties": obj{"function": obj{"const": t.name}, "input": input},
		})
	}
	return obj{"anyOf": calls}
}

func (a *answer) takeForcedCall() error {
	name, arguments := a.request.forced, strings.TrimSpace(a.held.String())
	if !isObject(arguments) {
		if a.cutShort() {
			return nil
		}
		return errors.New("the local model did not make the call that tool_choice requires; try a larger model")
	}
	if name == "" {
		name, arguments = gjson.Get(arguments, "function").Str, gjson.Get(arguments, "input").Raw
	}
	return a.newCall(0, "", name).addArguments(arguments)
}

func ollamaMessages(r *request) []obj {
	var out []obj
	names := map[string]string{} // of tools, by call id
	for _, m := range r.messages {
		var images []string
		for _, p := range m.media() {
			_, data, inline := splitDataURL(p.value)
			if p.kind == filePart {
				r.refuse(p.path, "send the file's text; the local model reads no files")
			} else if !inline {
				r.refuse(p.path, "send the image as a base64 data URL; the local model fetches nothing")
			}
			images = append(images, data)
		}
		var calls []obj
		for i, c := range m.calls {
			names[c.id] = c.name
			calls = append(calls, obj{"id": c.id, "function": obj{"index": i, "name": c.name, "arguments": c.input()}})
		}
		o := obj{"role": m.role, "content": m.text()}.with("thinking", m.reasoning).with("images", images)
		if m.role == "tool" {
			o.with("tool_call_id", m.callID).with("tool_name", names[m.callID])
		}
		out = append(out, o.with("tool_calls", calls))
	}
	return out
}

// readOllamaChunk reads a line of a stream, or a whole answer, which has the same form.
func readOllamaChunk(a *answer, v gjson.Result) error {
	if !v.Get("done").IsBool() {
		return errGarbage
	}
	m, forced := v.Get("message"), a.request.choice == "required"
	a.model = cmp.Or(v.Get("model").Str, a.model)
	a.say(reasoningBlock, m.Get("thinking").Str)
	if forced {
		a.held.WriteString(m.Get("content").Str)
	} else {
		a.say(textBlock, m.Get("content").Str)
	}
	for _, c := range m.Get("tool_calls").Array() {
		if a.request.serial && len(a.calls) > 0 {
			break // the model can make the next call once it has the first result
		}
		b := a.newCall(int64(len(a.calls)), c.Get("id").Str, c.Get("function.name").Str)
		b.body.WriteString(c.Get("function.arguments").String())
	}
	if a.done = v.Get("done").Bool(); !a.done {
		return nil
	}
	a.usage = usage{input: v.Get("prompt_eval_count").Int(), output: v.Get("eval_count").Int()}
	if v.Get("done_reason").Str == "length" {
		a.finish = "length"
	}
	if forced && len(a.calls) == 0 {
		return a.takeForcedCall()
	}
	return nil
}
