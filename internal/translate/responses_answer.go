package translate

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/tidwall/gjson"
)

func responsesAnswer(a *answer) (obj, error) { return a.finalResponse(), nil }

func (a *answer) response(status string) obj {
	out := obj{
		"id": ResponseIDPrefix + a.id, "object": "response", "created_at": a.created, "model": a.model, "status": status,
		"output": []obj{}, "error": nil, "incomplete_details": nil, "usage": nil,
		"instructions": nil, "metadata": obj{}, "store": false, "temperature": nil, "top_p": nil,
	}
	maps.Copy(out, a.request.echo)
	return out
}

func (a *answer) finalResponse() obj {
	out := a.response("completed")
	if a.cutShort() {
		reason := a.finish
		if reason == "length" {
			reason = "max_output_tokens"
		}
		out["status"], out["incomplete_details"] = "incomplete", obj{"reason": reason}
	}
	var items []obj
	for _, b := range a.blocks {
		items = append(items, a.finalItem(b))
	}
	u := a.usage
	return out.with("output", items).with("usage", obj{
		"input_tokens": u.input, "output_tokens": u.output, "total_tokens": u.input + u.output,
		"input_tokens_details":  obj{"cached_tokens": u.cached, "cache_write_tokens": u.cacheWrite},
		"output_tokens_details": obj{"reasoning_tokens": u.reasoning},
	})
}

// itemType returns the type of the output item that b becomes, and the start of its id.
func (a *answer) itemType(b *block) (kind, idPrefix string) {
	switch b.kind {
	case reasoningBlock:
		return "reasoning", ReasoningIDPrefix
	case textBlock, refusalBlock:
		return "message", "msg"
	}
	switch t, _ := a.request.tool(b.name); t.kind {
	case "custom":
		return "custom_tool_call", "ctc"
	case "tool_search":
		return "tool_search_call", "tsc"
	}
	return "function_call", "fc"
}

// emptyItem returns b's output item as it is announced.
func (a *answer) emptyItem(b *block) obj {
	kind, prefix := a.itemType(b)
	item := obj{"type": kind, "id": fmt.Sprintf("%s_%s%d", prefix, a.id, b.index)}
	if kind == "reasoning" {
		item["summary"] = []obj{}
		return item
	}
	item["status"] = "in_progress"
	switch kind {
	case "message":
		item["role"], item["content"] = "assistant", []obj{}
		return item
	case "tool_search_call":
		item["call_id"], item["execution"], item["arguments"] = b.callID, "client", obj{}
		return item
	case "custom_tool_call":
		item["input"] = ""
	default:
		item["arguments"] = ""
	}
	t, _ := a.request.tool(b.name)
	return item.with("call_id", b.callID).with("name", cmp.Or(t.ownName, b.name)).with("namespace", t.namespace)
}

func (a *answer) finalItem(b *block) obj {
	item, body := a.emptyItem(b), b.body.String()
	switch item["type"] {
	case "reasoning":
		return item.with("summary", []obj{responsesPart(b, body)})
	case "message":
		item["content"] = []obj{responsesPart(b, body)}
	case "tool_search_call":
		item["arguments"] = call{arguments: body}.input()
	case "custom_tool_call":
		item["input"] = customInput(body)
	default:
		item["arguments"] = body
	}
	item["status"] = "completed"
	if a.cutShort() && (b.index == len(a.blocks)-1 || b.kind == callBlock && !isObject(body)) {
		item["status"] = "incomplete"
	}
	return item
}

// customInput undoes customSchema. A model that ignored the schema has written the input itself.
func customInput(arguments string) string {
	if input := gjson.Get(arguments, "input"); isObject(arguments) && input.Type == gjson.String {
		return input.Str
	}
	return arguments
}

func responsesPart(b *block, body string) obj {
	switch b.kind {
	case reasoningBlock:
		return obj{"type": "summary_text", "text": body}
	case refusalBlock:
		return obj{"type": "refusal", "refusal": body}
	}
	return obj{"type": "output_text", "text": body, "annotations": []obj{}, "logprobs": []obj{}}
}

// partEvents names, for each kind of text, its events, its part's events, the part's index and the final text's field.
var partEvents = [...]struct{ text, part, index, field string }{
	textBlock:      {"output_text", "content_part", "content_index", "text"},
	refusalBlock:   {"refusal", "content_part", "content_index", "refusal"},
	reasoningBlock: {"reasoning_summary_text", "reasoning_summary_part", "summary_index", "text"},
}

type responsesWriter struct {
	*answer
	out      *events
	sequence int
	item     obj // the open one
}

func newResponsesWriter(a *answer, out *events) streamWriter {
	return &responsesWriter{answer: a, out: out}
}

func (w *responsesWriter) send(name string, event obj) {
	event["sequence_number"] = w.sequence
	w.sequence++
	w.out.named("response."+name, event)
}

// sendIn sends an event about the inside of the open item.
func (w *responsesWriter) sendIn(b *block, name string, event obj) {
	event["item_id"], event["output_index"] = w.item["id"], b.index
	if b.kind != callBlock {
		event[partEvents[b.kind].index] = 0
	}
	if b.kind == textBlock && event["part"] == nil {
		event["logprobs"] = []obj{}
	}
	w.send(name, event)
}

func (w *responsesWriter) begin() {
	w.send("created", obj{"response": w.response("in_progress")})
	w.send("in_progress", obj{"response": w.response("in_progress")})
}

func (w *responsesWriter) open(b *block) {
	w.item = w.emptyItem(b)
	w.send("output_item.added", obj{"output_index": b.index, "item": w.item})
	if b.kind != callBlock {
		w.sendIn(b, partEvents[b.kind].part+".added", obj{"part": responsesPart(b, "")})
	}
}

func (w *responsesWriter) delta(b *block, s string) {
	switch {
	case b.kind != callBlock:
		w.sendIn(b, partEvents[b.kind].text+".delta", obj{"delta": s})
	case w.item["type"] == "function_call":
		w.sendIn(b, "function_call_arguments.delta", obj{"delta": s})
	default: // its input can be unwrapped only when it is whole
		w.out.keepAlive()
	}
}

func (w *responsesWriter) close(b *block) {
	item, body := w.finalItem(b), b.body.String()
	switch item["type"] {
	case "message", "reasoning":
		names := partEvents[b.kind]
		w.sendIn(b, names.text+".done", obj{names.field: body})
		w.sendIn(b, names.part+".done", obj{"part": responsesPart(b, body)})
	case "function_call":
		w.sendIn(b, "function_call_arguments.done", obj{"arguments": body, "name": item["name"]})
	case "custom_tool_call":
		w.sendIn(b, "custom_tool_call_input.delta", obj{"delta": item["input"]})
		w.sendIn(b, "custom_tool_call_input.done", obj{"input": item["input"]})
	}
	w.send("output_item.done", obj{"output_index": b.index, "item": item})
}

func (w *responsesWriter) end() {
	response := w.finalResponse()
	w.send(fmt.Sprint(response["status"]), obj{"response": response})
}

// fail sends the error both ways: Codex reads response.failed, and the SDKs raise on an error at the top of an event.
func (w *responsesWriter) fail(_, message string) {
	if w.sequence == 0 {
		w.begin()
	}
	failure := obj{"code": "server_error", "message": message}
	w.send("failed", obj{"response": w.response("failed").with("error", failure), "error": failure})
}
