package responses

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// stream reads a Responses stream. Its done and completed events repeat
// whole texts, which restore to the same as their deltas did.
type stream struct {
	dialect.BlockGate
	// Once sluice has added, removed or reordered an event, it numbers them itself.
	renumber bool
	next     int
	scripts  map[int]bool // the output items whose input is JavaScript
}

const textDelta = "response.output_text.delta"

func newStream(s *dialect.Stream) dialect.Protocol {
	r := &stream{BlockGate: dialect.BlockGate{Stream: s}, scripts: map[int]bool{}}
	r.Pass = r.restoreEvent
	return r
}

func (s *stream) Complete() bool { return false } // only its last event completes it

func (s *stream) Handle(e *sse.Event) {
	if s.Idle() && bytes.HasSuffix(e.Name, []byte(".delta")) {
		s.Pass(e)
		return
	}
	root := e.JSON()
	kind, index := root.Get("type").Str(), root.Get("output_index")
	if index.Exists() {
		if kind == "response.output_item.added" {
			s.Begin(index.Int(), root.Get("item"), standInID(root.Get("item")))
		}
		if s.Holding() && !s.renumber {
			s.renumber, s.next = true, root.Get("sequence_number").Int()
		}
		switch kind {
		case "response.output_item.done":
			s.End(e, index.Int(), root.Get("item"))
			return
		case "response.function_call_arguments.done", "response.custom_tool_call_input.done":
			s.Repeat(index.Int(), root.Get("arguments").Str()+root.Get("input").Str())
		}
		s.Take(e, index.Int(), root.Get("delta").Str())
		return
	}
	response := root.Get("response")
	switch {
	case kind == "error" || kind == "response.failed" || root.Get("error").Exists():
		s.Fail()
	case kind == "response.completed" || kind == "response.incomplete":
		s.Finish()
	}
	s.ReadUsage(gjson.Parse(response.Get("usage").Raw()))
	s.Pass(s.Edit(e, blockCalls(s.Answer, response)))
}

func (s *stream) restoreEvent(e *sse.Event) {
	if s.Restorer.Vault.Empty() && s.EchoedPrompt == "" && !s.renumber {
		s.Send(e)
		return
	}
	root := e.JSON()
	kind, index := root.Get("type").Str(), root.Get("output_index").Int()
	at := dialect.Position{Outer: index, Inner: root.Get("content_index").Int() + root.Get("summary_index").Int() + root.Get("command_index").Int()}
	if !s.renumber {
		s.next = root.Get("sequence_number").Int()
	}
	restorer := s.RestorerAt(dialect.Position{Outer: index})
	if kind == "response.output_item.added" && dialect.IsScript(root.Get("item")) {
		s.scripts[index] = true
		s.Keep(0)
	}
	restorer.Script = strings.HasPrefix(kind, "response.custom_tool_call_input.") && s.scripts[index]

	var edits []jsonscan.Edit
	var streamed []jsonscan.Value
	switch piece := root.Get("delta"); {
	case strings.HasSuffix(kind, ".delta") && piece.Kind() == jsonscan.String && !strings.HasSuffix(kind, "audio.delta"):
		c := s.Channel(at, kind, strings.HasSuffix(kind, "_arguments.delta") || kind == textDelta && s.JSONOutput)
		c.Permit, c.Script = restorer.Permit, restorer.Script
		if edits, streamed = c.Restore(nil, piece, false), []jsonscan.Value{piece}; kind == textDelta {
			c.Cite(piece.Str())
		}
		if c.Emit == nil && c.Holding() {
			like := e.Clone()
			s.Keep(len(e.Raw))
			c.Emit = func(held string) {
				s.renumber = true
				s.sendNumbered(like, []jsonscan.Edit{like.JSON().Set("delta", jsonscan.Quote(held))})
			}
		}
	case piece.Kind() == jsonscan.Object:
		edits, streamed = s.restoreObject(e, at)
	case kind == "response.output_text.annotation.added":
		edits = s.MoveCitationsIn(nil, root.Get("annotation"), s.Channel(at, textDelta, s.JSONOutput))
	case strings.HasPrefix(root.Get("object").Str(), "thread."): // a message or a step of a thread has begun or ended
		s.FlushAll()
	case strings.HasSuffix(kind, ".done"):
		if s.Flush(at); kind == "response.output_item.done" {
			s.FlushOuter(index)
		}
		streamed = []jsonscan.Value{root.Get("type")} // a call in it has had its review
	}
	s.sendNumbered(e, s.RestoreRest(append(edits, ownInstructions(s.Answer, root.Get("response"))...), e, restorer, streamed...))
}

func (s *stream) sendNumbered(e *sse.Event, edits []jsonscan.Edit) {
	if number := e.JSON().Get("sequence_number"); number.Exists() {
		if s.renumber && number.Int() != s.next {
			edits = append(edits, number.Replace(strconv.Itoa(s.next)))
		}
		s.next++
	}
	s.Send(e, edits...)
}
