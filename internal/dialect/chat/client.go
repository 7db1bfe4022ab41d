package chat

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/usage"
)

func readRequest(r *translate.Request, root gjson.Result) {
	r.ReadSettings(root, translate.OpenAIHints+" messages tools tool_choice parallel_tool_calls max_tokens max_completion_tokens"+
		" stop response_format modalities verbosity prediction keep_alive usage cache_control")
	for _, modality := range root.Get("modalities").Array() {
		if modality.Str != "text" {
			r.Refuse("modalities", "ask for text only")
		}
	}
	for path, v := range r.Each("messages", root.Get("messages")) {
		r.Add(readMessage(r, path, v))
	}
	for path, v := range r.Each("tools", root.Get("tools")) {
		if !v.Get("function").IsObject() {
			r.RefuseType(path, v, translate.FixTool)
		}
		t := translate.ReadFunction(v.Get("function"), "parameters")
		t.Cache = translate.First(v, "cache_control", "function.cache_control")
		r.AddTool(t)
	}
	r.ReadToolChoice(root, func(v gjson.Result) string { return v.Get("function.name").Str })
	r.ReadFormat("response_format", root.Get("response_format"), root.Get("response_format.json_schema"))
	r.ReadStop(root.Get("stop"))
	r.MaxTokens = translate.First(root, "max_completion_tokens", "max_tokens").Int()
	r.Cache = root.Get("cache_control")
}

func readMessage(r *translate.Request, path string, v gjson.Result) translate.Message {
	m := translate.Message{Role: "tool", Parts: translate.Cached(r.Content(path+".content", v.Get("content"), readCachedPart), v)}
	if v.Get("role").Str == "tool" {
		m.CallID = v.Get("tool_call_id").Str
		return m
	}
	m.Role = r.Role(path, v)
	if name := v.Get("name").Str; name != "" && len(m.Parts) > 0 && m.Role == "user" {
		m.Parts = append(translate.Text(name+":"), m.Parts...) // only Chat has a field for who is speaking
	}
	if m.Role != "assistant" {
		return m
	}
	for _, field := range []string{"audio", "function_call"} {
		if translate.Present(v.Get(field)) {
			r.Refuse(path+"."+field, translate.FixRemove)
		}
	}
	m.Parts = append(m.Parts, translate.Text(v.Get("refusal").Str)...)
	m.Reasoning = []byte(translate.First(v, "reasoning_content", "reasoning").Str)
	for path, c := range r.Each(path+".tool_calls", v.Get("tool_calls")) {
		if !c.Get("function").IsObject() {
			r.RefuseType(path, c, translate.FixTool)
		}
		m.Calls = append(m.Calls, translate.Call{ID: c.Get("id").Str, Name: c.Get("function.name").Str, Arguments: c.Get("function.arguments").String()})
	}
	return m
}

func readCachedPart(r *translate.Request, path string, v gjson.Result) []translate.Part {
	return translate.Cached(readPart(r, path, v), v)
}

func readPart(r *translate.Request, path string, v gjson.Result) []translate.Part {
	switch kind := v.Get("type").Str; kind {
	case "text", "refusal":
		return r.TextField(path, v.Get(kind))
	case "thinking": // Mistral's, from an earlier answer
		return nil
	case "image_url":
		return r.Media(translate.ImagePart, path, translate.First(v, "image_url.url", "image_url").Str, v.Get("image_url.detail").Str)
	case "file":
		return r.Media(translate.FilePart, path, translate.PDFURL(v.Get("file.file_data").Str), v.Get("file.filename").Str)
	}
	r.RefuseType(path, v, translate.FixContent)
	return nil
}

func writeAnswer(a *translate.Answer) (obj, error) {
	var calls []obj
	for _, b := range a.Blocks {
		if b.Kind == translate.CallBlock {
			calls = append(calls, writeCall(translate.Call{ID: b.ID, Name: a.ToolName(b), Arguments: b.Body.String()}))
		}
	}
	m := obj{"role": "assistant", "content": a.All(translate.TextBlock), "refusal": nil}
	if m["content"] == "" && len(calls) > 0 {
		m["content"] = nil
	}
	m.With("reasoning_content", a.All(translate.ReasoningBlock)).With("refusal", a.All(translate.RefusalBlock)).With("tool_calls", calls)
	choice := obj{"index": 0, "message": m, "finish_reason": a.Finish, "logprobs": nil}
	return Completion(a, "chat.completion", choice), nil
}

// Completion returns a whole answer of one choice.
func Completion(a *translate.Answer, object string, choice translate.Object) translate.Object {
	return envelope(a, object, choice).With("usage", writeUsage(a.Usage))
}

func writeCall(c translate.Call) obj {
	return obj{"id": c.ID, "type": "function", "function": obj{"name": c.Name, "arguments": c.Arguments}}
}

// envelope is what answers and chunks have around their choices.
func envelope(a *translate.Answer, object string, choices ...obj) obj {
	return obj{
		"id": "chatcmpl-" + a.ID, "object": object, "created": a.Created, "model": a.Model,
		"choices": append([]obj{}, choices...),
	}
}

func writeUsage(u usage.Tokens) obj {
	return obj{
		"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
		"prompt_tokens_details":     obj{"cached_tokens": u.Cached}.With("cache_write_tokens", u.CacheWrite),
		"completion_tokens_details": obj{"reasoning_tokens": u.Reasoning},
	}
}

// Chunks writes what the streams of chat and of legacy completions share.
type Chunks struct {
	*translate.Answer
	Out    *translate.Events
	Object string
}

// Choice writes a chunk.
func (c Chunks) Choice(choice obj, finish any) {
	choice["index"], choice["finish_reason"], choice["logprobs"] = 0, finish, nil
	c.Out.Data(envelope(c.Answer, c.Object, choice))
}

// Last writes the chunk with the finish reason, the usage and the end.
func (c Chunks) Last(choice obj) {
	c.Choice(choice, c.Finish)
	c.Out.Data(envelope(c.Answer, c.Object).With("usage", writeUsage(c.Usage)))
	c.Out.WriteString("data: [DONE]\n\n")
}

// Close writes nothing, since no chunk marks the end of a block.
func (c Chunks) Close(*translate.Block) {}

// Fail writes an error.
func (c Chunks) Fail(kind, message string) {
	c.Out.Write(errorEvent(dialect.Failure{Type: cmp.Or(kind, "server_error"), Code: "upstream_error", Message: message}).Raw)
}

type writer struct {
	Chunks
	callsOpened int
}

func newWriter(a *translate.Answer, out *translate.Events) translate.Writer {
	return &writer{Chunks: Chunks{a, out, "chat.completion.chunk"}}
}

var deltaFields = [...]string{translate.TextBlock: "content", translate.ReasoningBlock: "reasoning_content", translate.RefusalBlock: "refusal"}

func (w *writer) send(delta obj) { w.Choice(obj{"delta": delta}, nil) }
func (w *writer) Begin()         { w.send(obj{"role": "assistant", "content": ""}) }
func (w *writer) End()           { w.Last(obj{"delta": obj{}}) }

func (w *writer) Open(b *translate.Block) {
	if b.Kind == translate.CallBlock {
		w.send(obj{"tool_calls": []obj{writeCall(translate.Call{ID: b.ID, Name: w.ToolName(b)}).With("index", w.callsOpened)}})
		w.callsOpened++
	}
}

func (w *writer) Delta(b *translate.Block, s string) {
	if b.Kind == translate.CallBlock {
		w.send(obj{"tool_calls": []obj{{"index": w.callsOpened - 1, "function": obj{"arguments": s}}}})
	} else {
		w.send(obj{deltaFields[b.Kind]: s})
	}
}
