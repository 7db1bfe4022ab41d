package responses

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

func writeAnswer(a *translate.Answer) (obj, error) { return finalResponse(a), nil }

func response(a *translate.Answer, status string) obj {
	out := obj{
		"id": IDPrefix + a.ID, "object": "response", "created_at": a.Created, "model": a.Model, "status": status,
		"output": []obj{}, "error": nil, "incomplete_details": nil, "usage": nil,
		"instructions": nil, "metadata": obj{}, "store": false, "temperature": nil, "top_p": nil,
		"tools": []obj{}, "tool_choice": "auto", "parallel_tool_calls": true,
	}
	maps.Copy(out, a.Request.Echo)
	return out
}

func finalResponse(a *translate.Answer) obj {
	out := response(a, "completed")
	if a.CutShort() {
		reason := a.Finish
		if reason == "length" {
			reason = "max_output_tokens"
		}
		out["status"], out["incomplete_details"] = "incomplete", obj{"reason": reason}
	}
	var items []obj
	for _, b := range a.Blocks {
		items = append(items, finalItem(a, b))
	}
	u := a.Usage
	return out.With("output", items).With("usage", obj{
		"input_tokens": u.Input, "output_tokens": u.Output, "total_tokens": u.Input + u.Output,
		"input_tokens_details":  obj{"cached_tokens": u.Cached, "cache_write_tokens": u.CacheWrite},
		"output_tokens_details": obj{"reasoning_tokens": u.Reasoning},
	})
}

// itemType returns the type of the output item that b becomes, and the start of its id.
func itemType(a *translate.Answer, b *translate.Block) (kind, idPrefix string) {
	switch b.Kind {
	case translate.ReasoningBlock:
		return "reasoning", dialect.OwnReasoningPrefix
	case translate.TextBlock, translate.RefusalBlock:
		return "message", "msg"
	}
	switch t, _ := a.Request.Tool(b.Name); t.Kind {
	case "custom":
		return "custom_tool_call", "ctc"
	case "tool_search":
		return "tool_search_call", "tsc"
	}
	return "function_call", "fc"
}

// emptyItem returns b's output item as it is announced.
func emptyItem(a *translate.Answer, b *translate.Block) obj {
	kind, prefix := itemType(a, b)
	item := obj{"type": kind, "id": fmt.Sprintf("%s_%s%d", prefix, a.ID, b.Index)}
	if kind == "reasoning" {
		item["summary"] = []obj{}
		return item
	}
	item["status"] = "in_progress"
	switch kind {
	case "message":
		item["role"], item["content"] = "assistant", []obj{}
		return item.With("id", b.ID) // set only where it stands in for a call
	case "tool_search_call":
		item["call_id"], item["execution"], item["arguments"] = b.ID, "client", obj{}
		return item
	case "custom_tool_call":
		item["input"] = ""
	default:
		item["arguments"] = ""
	}
	t, _ := a.Request.Tool(b.Name)
	return item.With("call_id", b.ID).With("name", cmp.Or(t.OwnName, b.Name)).With("namespace", t.Namespace)
}

func finalItem(a *translate.Answer, b *translate.Block) obj {
	item, body := emptyItem(a, b), b.Body.String()
	switch item["type"] {
	case "reasoning":
		if a.Request.Signer != "" { // clients that store nothing drop the id, but return this
			item["encrypted_content"] = a.Signature(b)
		}
		return item.With("summary", []obj{writePart(b, body)})
	case "message":
		item["content"] = []obj{writePart(b, body)}
	case "tool_search_call":
		item["arguments"] = translate.Call{Arguments: body}.Input()
	case "custom_tool_call":
		item["input"] = customInput(body)
	default:
		item["arguments"] = body
	}
	item["status"] = "completed"
	if a.CutShort() && (b.Index == len(a.Blocks)-1 || b.Kind == translate.CallBlock && !translate.IsObject(body)) {
		item["status"] = "incomplete"
	}
	return item
}

// customInput undoes customSchema. A model that ignored the schema has written the input itself.
func customInput(arguments string) string {
	if input := gjson.Get(arguments, "input"); translate.IsObject(arguments) && input.Type == gjson.String {
		return input.Str
	}
	return arguments
}

func writePart(b *translate.Block, body string) obj {
	switch b.Kind {
	case translate.ReasoningBlock:
		return obj{"type": "summary_text", "text": body}
	case translate.RefusalBlock:
		return obj{"type": "refusal", "refusal": body}
	}
	return obj{"type": "output_text", "text": body, "annotations": []obj{}, "logprobs": []obj{}}
}

// partEvents names, for each kind of text, its events, its part's events, the part's index and the final text's field.
var partEvents = [...]struct{ text, part, index, field string }{
	translate.TextBlock:      {"output_text", "content_part", "content_index", "text"},
	translate.RefusalBlock:   {"refusal", "content_part", "content_index", "refusal"},
	translate.ReasoningBlock: {"reasoning_summary_text", "reasoning_summary_part", "summary_index", "text"},
}

type writer struct {
	*translate.Answer
	out      *translate.Events
	sequence int
	item     obj // the open one
}

func newWriter(a *translate.Answer, out *translate.Events) translate.Writer {
	return &writer{Answer: a, out: out}
}

func (w *writer) send(name string, event obj) {
	event["sequence_number"] = w.sequence
	w.sequence++
	w.out.Named("response."+name, event)
}

// sendIn sends an event about the inside of the open item.
func (w *writer) sendIn(b *translate.Block, name string, event obj) {
	event["item_id"], event["output_index"] = w.item["id"], b.Index
	if b.Kind != translate.CallBlock {
		event[partEvents[b.Kind].index] = 0
	}
	if b.Kind == translate.TextBlock && event["part"] == nil {
		event["logprobs"] = []obj{}
	}
	w.send(name, event)
}

func (w *writer) Begin() {
	w.send("created", obj{"response": response(w.Answer, "in_progress")})
	w.send("in_progress", obj{"response": response(w.Answer, "in_progress")})
}

func (w *writer) Open(b *translate.Block) {
	w.item = emptyItem(w.Answer, b)
	w.send("output_item.added", obj{"output_index": b.Index, "item": w.item})
	if b.Kind != translate.CallBlock {
		w.sendIn(b, partEvents[b.Kind].part+".added", obj{"part": writePart(b, "")})
	}
}

func (w *writer) Delta(b *translate.Block, s string) {
	switch {
	case b.Kind != translate.CallBlock:
		w.sendIn(b, partEvents[b.Kind].text+".delta", obj{"delta": s})
	case w.item["type"] == "function_call":
		w.sendIn(b, "function_call_arguments.delta", obj{"delta": s})
	default: // its input can be unwrapped only when it is whole
		w.out.KeepAlive()
	}
}

func (w *writer) Close(b *translate.Block) {
	item, body := finalItem(w.Answer, b), b.Body.String()
	switch item["type"] {
	case "message", "reasoning":
		names := partEvents[b.Kind]
		w.sendIn(b, names.text+".done", obj{names.field: body})
		w.sendIn(b, names.part+".done", obj{"part": writePart(b, body)})
	case "function_call":
		w.sendIn(b, "function_call_arguments.done", obj{"arguments": body, "name": item["name"]})
	case "custom_tool_call":
		w.sendIn(b, "custom_tool_call_input.delta", obj{"delta": item["input"]})
		w.sendIn(b, "custom_tool_call_input.done", obj{"input": item["input"]})
	}
	w.send("output_item.done", obj{"output_index": b.Index, "item": item})
}

func (w *writer) End() {
	response := finalResponse(w.Answer)
	w.send(fmt.Sprint(response["status"]), obj{"response": response})
}

// Fail sends the error both ways: Codex reads response.failed, and the SDKs raise on an error at the top of an event.
func (w *writer) Fail(_, message string) {
	if w.sequence == 0 {
		w.Begin()
	}
	failure := obj{"code": "server_error", "message": message}
	w.send("failed", obj{"response": response(w.Answer, "failed").With("error", failure), "error": failure})
}
