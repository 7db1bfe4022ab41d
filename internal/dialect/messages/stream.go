package messages

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

type stream struct {
	dialect.BlockGate
	thinking bool // the open block is thinking that is to be signed anew
}

func newStream(s *dialect.Stream) dialect.Protocol {
	m := &stream{BlockGate: dialect.BlockGate{Stream: s}}
	m.Pass = m.restoreEvent
	return m
}

func (s *stream) Complete() bool { return false } // only message_stop completes it

func (s *stream) Handle(e *sse.Event) {
	if s.Idle() && string(e.Name) == "content_block_delta" {
		s.Pass(e)
		return
	}
	root := e.JSON()
	index := root.Get("index").Int()
	switch root.Get("type").Str() {
	case "content_block_start":
		s.Begin(index, root.Get("content_block"), "")
		s.Take(e, index, "")
		return
	case "content_block_delta":
		s.Take(e, index, root.Get("delta").Get("partial_json").Str())
		return
	case "content_block_stop":
		s.End(e, index, jsonscan.Value{})
		return
	case "message_start":
		s.ReadUsage(gjson.Parse(root.Get("message").Get("usage").Raw()))
	case "message_delta":
		s.ReadUsage(gjson.Parse(root.Get("usage").Raw()))
		s.Release()
		s.FlushAll()
		if reason := root.Get("delta").Get("stop_reason"); s.Refused > 0 && s.Allowed == 0 && reason.Str() == "tool_use" {
			e = s.Edit(e, []jsonscan.Edit{reason.Replace(`"end_turn"`)})
		}
	case "message_stop":
		s.Finish()
	default:
		if root.Get("type").Str() == "error" || root.Get("error").Exists() {
			s.Fail()
		}
	}
	s.Pass(e)
}

// deltaFields names the member that carries each kind of delta's text.
var deltaFields = map[string]string{
	"text_delta": "text", "input_json_delta": "partial_json", "thinking_delta": "thinking", "compaction_delta": "content",
}

func (s *stream) restoreEvent(e *sse.Event) {
	if s.Resign { // a local model saw no markers
		s.resign(e)
		return
	}
	if s.Restorer.Vault.Empty() {
		s.Send(e)
		return
	}
	root := e.JSON()
	at, part := dialect.Position{Outer: root.Get("index").Int()}, root.Get("delta")
	kind := part.Get("type").Str()
	switch root.Get("type").Str() {
	case "content_block_stop":
		s.FlushOuter(at.Outer)
	case "content_block_start":
		if part = root.Get("content_block"); part.Get("type").Str() == "text" {
			kind = "text_delta"
		}
	}
	var edits []jsonscan.Edit
	piece := part.Get(deltaFields[kind])
	if piece.Kind() == jsonscan.String && !s.IsSigned(kind, part) {
		c := s.Channel(at, kind, kind == "input_json_delta" || kind == "text_delta" && s.JSONOutput)
		edits = c.Restore(nil, piece, kind == "compaction_delta") // a summary comes in one piece
		if c.Emit == nil {
			c.Emit = func(held string) { s.Send(deltaEvent(at.Outer, c.Field, deltaFields[c.Field], held)) }
		}
	}
	s.Send(e, s.RestoreRest(edits, e, s.RestorerAt(at), piece)...)
}

// resign sends an event on, and ends each thinking block with sluice's signature in place of the server's.
func (s *stream) resign(e *sse.Event) {
	root := e.JSON()
	switch kind, block := root.Get("type").Str(), root.Get("content_block"); {
	case root.Get("delta").Get("type").Str() == "signature_delta":
		return
	case kind == "content_block_start":
		if s.thinking = block.Get("type").Str() == "thinking"; s.thinking {
			e = s.Edit(e, []jsonscan.Edit{block.Set("signature", `""`)})
		}
	case kind == "content_block_stop" && s.thinking:
		s.Send(deltaEvent(root.Get("index").Int(), "signature_delta", "signature", dialect.OwnSignature))
	}
	s.Send(e)
}

func deltaEvent(index int, kind, field, text string) *sse.Event {
	return sse.New("content_block_delta", fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":%q,%q:%s}}`, index, kind, field, jsonscan.Quote(text)))
}
