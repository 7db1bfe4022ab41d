package translate

import (
	"cmp"

	"github.com/tidwall/gjson"
)

func readChatRequest(r *request, root gjson.Result) {
	r.readSettings(root, openAIHints+" messages tools tool_choice parallel_tool_calls max_tokens max_completion_tokens"+
		" stop response_format reasoning_effort reasoning modalities verbosity prediction keep_alive usage cache_control")
	for _, modality := range root.Get("modalities").Array() {
		if modality.Str != "text" {
			r.refuse("modalities", "ask for text only")
		}
	}
	for path, v := range r.each("messages", root.Get("messages")) {
		r.add(r.chatMessage(path, v))
	}
	for path, v := range r.each("tools", root.Get("tools")) {
		if !v.Get("function").IsObject() {
			r.refuseType(path, v, fixTool)
		}
		r.addTool(function(v.Get("function"), "parameters"))
	}
	r.readToolChoice(root, func(v gjson.Result) string { return v.Get("function.name").Str })
	r.readFormat("response_format", root.Get("response_format"), root.Get("response_format.json_schema"))
	r.readStop(root.Get("stop"))
	r.maxTokens = first(root, "max_completion_tokens", "max_tokens").Int()
	r.effort = first(root, "reasoning_effort", "reasoning.effort").Str
}

func (r *request) chatMessage(path string, v gjson.Result) message {
	m := message{role: "tool", parts: r.content(path+".content", v.Get("content"), r.chatPart)}
	if v.Get("role").Str == "tool" {
		m.callID = v.Get("tool_call_id").Str
		return m
	}
	m.role = r.role(path, v)
	if name := v.Get("name").Str; name != "" && len(m.parts) > 0 && m.role == "user" {
		m.parts = append(text(name+":"), m.parts...) // only Chat has a field for who is speaking
	}
	if m.role != "assistant" {
		return m
	}
	for _, field := range []string{"audio", "function_call"} {
		if present(v.Get(field)) {
			r.refuse(path+"."+field, fixRemove)
		}
	}
	m.parts = append(m.parts, text(v.Get("refusal").Str)...)
	m.reasoning = first(v, "reasoning_content", "reasoning").Str
	for path, c := range r.each(path+".tool_calls", v.Get("tool_calls")) {
		if !c.Get("function").IsObject() {
			r.refuseType(path, c, fixTool)
		}
		m.calls = append(m.calls, call{c.Get("id").Str, c.Get("function.name").Str, c.Get("function.arguments").String()})
	}
	return m
}

func (r *request) chatPart(path string, v gjson.Result) []part {
	switch kind := v.Get("type").Str; kind {
	case "text", "refusal":
		return r.textField(path, v.Get(kind))
	case "image_url":
		return r.media(imagePart, path, first(v, "image_url.url", "image_url").Str, v.Get("image_url.detail").Str)
	case "file":
		return r.media(filePart, path, pdfURL(v.Get("file.file_data").Str), v.Get("file.filename").Str)
	}
	r.refuseType(path, v, fixContent)
	return nil
}

func chatAnswer(a *answer) (obj, error) {
	var calls []obj
	for _, b := range a.blocks {
		if b.kind == callBlock {
			calls = append(calls, chatCall(call{b.callID, b.name, b.body.String()}))
		}
	}
	m := obj{"role": "assistant", "content": a.all(textBlock), "refusal": nil}
	if m["content"] == "" && len(calls) > 0 {
		m["content"] = nil
	}
	m.with("reasoning_content", a.all(reasoningBlock)).with("refusal", a.all(refusalBlock)).with("tool_calls", calls)
	choice := obj{"index": 0, "message": m, "finish_reason": a.finish, "logprobs": nil}
	return a.completion("chat.completion", choice).with("usage", a.usage.chat()), nil
}

func chatCall(c call) obj {
	return obj{"id": c.id, "type": "function", "function": obj{"name": c.name, "arguments": c.arguments}}
}

// completion is the envelope of Chat's and Completions' answers and chunks.
func (a *answer) completion(object string, choices ...obj) obj {
	return obj{
		"id": "chatcmpl-" + a.id, "object": object, "created": a.created, "model": a.model,
		"choices": append([]obj{}, choices...),
	}
}

func (u usage) chat() obj {
	return obj{
		"prompt_tokens": u.input, "completion_tokens": u.output, "total_tokens": u.input + u.output,
		"prompt_tokens_details":     obj{"cached_tokens": u.cached}.with("cache_write_tokens", u.cacheWrite),
		"completion_tokens_details": obj{"reasoning_tokens": u.reasoning},
	}
}

// chunks is what Chat and Completions streams share.
type chunks struct {
	*answer
	out    *events
	object string
}

func (c chunks) choice(choice obj, finish any) {
	choice["index"], choice["finish_reason"], choice["logprobs"] = 0, finish, nil
	c.out.data(c.completion(c.object, choice))
}

func (c chunks) last(choice obj) {
	c.choice(choice, c.finish)
	c.out.data(c.completion(c.object).with("usage", c.usage.chat()))
	c.out.WriteString("data: [DONE]\n\n")
}

func (c chunks) close(*block) {}

func (c chunks) fail(kind, message string) {
	c.out.data(obj{"error": obj{"message": message, "type": cmp.Or(kind, "server_error"), "param": nil, "code": nil}})
}

type chatWriter struct {
	chunks
	callsOpened int
}

func newChatWriter(a *answer, out *events) streamWriter {
	return &chatWriter{chunks: chunks{a, out, "chat.completion.chunk"}}
}

var chatDeltaFields = [...]string{textBlock: "content", reasoningBlock: "reasoning_content", refusalBlock: "refusal"}

func (w *chatWriter) send(delta obj) { w.choice(obj{"delta": delta}, nil) }
func (w *chatWriter) begin()         { w.send(obj{"role": "assistant", "content": ""}) }
func (w *chatWriter) end()           { w.last(obj{"delta": obj{}}) }

func (w *chatWriter) open(b *block) {
	if b.kind == callBlock {
		w.send(obj{"tool_calls": []obj{chatCall(call{id: b.callID, name: b.name}).with("index", w.callsOpened)}})
		w.callsOpened++
	}
}

func (w *chatWriter) delta(b *block, s string) {
	if b.kind == callBlock {
		w.send(obj{"tool_calls": []obj{{"index": w.callsOpened - 1, "function": obj{"arguments": s}}}})
	} else {
		w.send(obj{chatDeltaFields[b.kind]: s})
	}
}
