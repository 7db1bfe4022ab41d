package answer

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// responsesStream passes on OpenAI's Responses. The done and completed events
// repeat whole texts, which restore to the same as their deltas did.
type responsesStream struct {
	blockGate
	// Once sluice has added, removed or reordered an event, it numbers them itself.
	renumber bool
	next     int
	scripts  []int // the output items whose input is JavaScript
}

func newResponsesStream(s *Stream) *responsesStream {
	r := &responsesStream{blockGate: blockGate{Stream: s}}
	r.pass = r.restoreEvent
	r.standIn = func(index int, opening *event, why string) []*event {
		return messageEvents(index, standInID(opening.json().Get("item")), why)
	}
	return r
}

// Another route's stream has no end that sluice knows.
func (s *responsesStream) complete() bool { return s.Dialect == wire.Other }

func (s *responsesStream) handle(e *event) {
	if len(s.open) == 0 && bytes.HasSuffix(e.name, []byte(".delta")) {
		s.pass(e)
		return
	}
	root := e.json()
	kind, index := root.Get("type").Str(), root.Get("output_index")
	if index.Exists() {
		if kind == "response.output_item.added" {
			s.begin(index.Int(), root.Get("item"))
		}
		if len(s.open) > 0 && !s.renumber {
			s.renumber, s.next = true, root.Get("sequence_number").Int()
		}
		s.take(e, index.Int(), root.Get("delta").Str())
		if kind == "response.output_item.done" {
			s.end(index.Int(), root.Get("item"))
		}
		return
	}
	response := root.Get("response")
	switch {
	case kind == "error" || kind == "response.failed" || root.Get("error").Exists():
		s.fail()
	case kind == "response.completed" || kind == "response.incomplete":
		s.ended = true
		s.finish()
		s.flush(everywhere)
	}
	s.Usage.read(gjson.Parse(response.Get("usage").Raw()))
	s.pass(e.with(s.blockCalls(response)))
}

func (s *responsesStream) restoreEvent(e *event) {
	if s.Restorer.Vault.Empty() && s.Instructions == "" && !s.renumber {
		s.send(e)
		return
	}
	root := e.json()
	kind, index := root.Get("type").Str(), root.Get("output_index").Int()
	at := place{index, root.Get("content_index").Int() + root.Get("summary_index").Int() + root.Get("command_index").Int()}
	if !s.renumber {
		s.next = root.Get("sequence_number").Int()
	}
	restorer := s.reviewed[place{outer: index}].apply(s.Restorer)
	if kind == "response.output_item.added" && wire.IsScript(root.Get("item")) {
		s.scripts = append(s.scripts, index)
	}
	restorer.Script = strings.HasPrefix(kind, "response.custom_tool_call_input.") && slices.Contains(s.scripts, index)

	var edits []jsonscan.Edit
	var streamed []jsonscan.Value
	switch piece := root.Get("delta"); {
	case strings.HasSuffix(kind, ".delta") && piece.Kind() == jsonscan.String && !strings.HasSuffix(kind, "audio.delta"):
		c := s.channel(at, kind, strings.HasSuffix(kind, "_arguments.delta") || kind == "response.output_text.delta" && s.JSONOutput)
		c.restorer.Permit, c.restorer.Script = restorer.Permit, restorer.Script
		edits, streamed = c.push(nil, piece, false), []jsonscan.Value{piece}
		if c.emit == nil && c.restorer.Holding() {
			like := e.kept()
			c.emit = func(held string) {
				s.renumber = true
				s.sendNumbered(like, []jsonscan.Edit{like.json().Set("delta", jsonscan.Quote(held))})
			}
		}
	case strings.HasSuffix(kind, ".done"):
		s.flush(func(p place) bool { return p == at || p.outer == index && kind == "response.output_item.done" })
		streamed = []jsonscan.Value{root.Get("type")} // a call in it has had its review
	}
	s.sendNumbered(e, s.ownInstructions(s.restoreRest(edits, e, restorer, streamed...), root.Get("response")))
}

func (s *responsesStream) sendNumbered(e *event, edits []jsonscan.Edit) {
	if number := e.json().Get("sequence_number"); number.Exists() {
		if s.renumber && number.Int() != s.next {
			edits = append(edits, number.Replace(strconv.Itoa(s.next)))
		}
		s.next++
	}
	s.sendWith(e, edits)
}

// messageEvents streams a message of sluice's own as the output item at index.
func messageEvents(index int, id, text string) []*event {
	item := fmt.Sprintf(`,"sequence_number":0,"output_index":%d`, index)
	part := item + `,"item_id":` + jsonscan.Quote(id) + `,"content_index":0`
	return []*event{
		typedEvent("response.output_item.added", item+`,"item":`+messageItem(id, "in_progress", "")),
		typedEvent("response.content_part.added", part+`,"part":`+outputText("")),
		typedEvent("response.output_text.delta", part+`,"logprobs":[],"delta":`+jsonscan.Quote(text)),
		typedEvent("response.output_text.done", part+`,"logprobs":[],"text":`+jsonscan.Quote(text)),
		typedEvent("response.content_part.done", part+`,"part":`+outputText(text)),
		typedEvent("response.output_item.done", item+`,"item":`+messageItem(id, "completed", outputText(text))),
	}
}
