package answer

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// messagesStream passes on Anthropic's Messages.
type messagesStream struct {
	blockGate
	thinking bool // the open block is thinking that is to be signed anew
}

func newMessagesStream(s *Stream) *messagesStream {
	m := &messagesStream{blockGate: blockGate{Stream: s}}
	m.pass = m.restoreEvent
	m.standIn = func(index int, _ *event, why string) []*event { return textBlockEvents(index, why) }
	return m
}

func (s *messagesStream) complete() bool { return false } // only message_stop completes it

func (s *messagesStream) handle(e *event) {
	if len(s.open) == 0 && text(e.name) == "content_block_delta" {
		s.pass(e)
		return
	}
	root := e.json()
	index := root.Get("index").Int()
	switch root.Get("type").Str() {
	case "content_block_start":
		s.begin(index, root.Get("content_block"))
		s.take(e, index, "")
		return
	case "content_block_delta":
		s.take(e, index, root.Get("delta").Get("partial_json").Str())
		return
	case "content_block_stop":
		s.take(e, index, "")
		s.end(index, jsonscan.Value{})
		return
	case "message_start":
		s.Usage.read(gjson.Parse(root.Get("message").Get("usage").Raw()))
	case "message_delta":
		s.Usage.read(gjson.Parse(root.Get("usage").Raw()))
		s.finish()
		s.flush(everywhere)
		if reason := root.Get("delta").Get("stop_reason"); s.blocked > 0 && s.allowed == 0 && reason.Str() == "tool_use" {
			e = e.with([]jsonscan.Edit{reason.Replace(`"end_turn"`)})
		}
	case "message_stop":
		s.ended = true
		s.finish()
		s.flush(everywhere)
	case "error":
		s.fail()
	}
	s.pass(e)
}

// deltaFields names the member that carries each kind of delta's text.
var deltaFields = map[string]string{
	"text_delta": "text", "input_json_delta": "partial_json", "thinking_delta": "thinking", "compaction_delta": "content",
}

func (s *messagesStream) restoreEvent(e *event) {
	if s.Resign { // a local model saw no markers
		s.resign(e)
		return
	}
	if s.Restorer.Vault.Empty() {
		s.send(e)
		return
	}
	root := e.json()
	at, part := place{outer: root.Get("index").Int()}, root.Get("delta")
	kind := part.Get("type").Str()
	switch root.Get("type").Str() {
	case "content_block_stop":
		s.flush(func(p place) bool { return p == at })
	case "content_block_start":
		if part = root.Get("content_block"); part.Get("type").Str() == "text" {
			kind = "text_delta"
		}
	}
	var edits []jsonscan.Edit
	piece := part.Get(deltaFields[kind])
	if piece.Kind() == jsonscan.String && !s.isSigned(kind, part) {
		c := s.channel(at, kind, kind == "input_json_delta" || kind == "text_delta" && s.JSONOutput)
		edits = c.push(nil, piece, kind == "compaction_delta") // a summary comes in one piece
		if c.emit == nil {
			c.emit = func(held string) { s.send(deltaEvent(at.outer, c.field, held)) }
		}
	}
	s.sendWith(e, s.restoreRest(edits, e, s.reviewed[at].apply(s.Restorer), piece))
}

// resign sends an event on, and ends each thinking block with sluice's signature in place of the server's.
func (s *messagesStream) resign(e *event) {
	root := e.json()
	switch kind, block := root.Get("type").Str(), root.Get("content_block"); {
	case root.Get("delta").Get("type").Str() == "signature_delta":
		return
	case kind == "content_block_start":
		if s.thinking = block.Get("type").Str() == "thinking"; s.thinking {
			e = e.with([]jsonscan.Edit{block.Set("signature", `""`)})
		}
	case kind == "content_block_stop" && s.thinking:
		s.send(typedEvent("content_block_delta", fmt.Sprintf(`,"index":%d,"delta":{"type":"signature_delta","signature":%q}`, root.Get("index").Int(), wire.OwnSignature)))
	}
	s.send(e)
}

func typedEvent(kind, members string) *event {
	return newEvent(kind, `{"type":"`+kind+`"`+members+`}`)
}

func deltaEvent(index int, kind, text string) *event {
	return typedEvent("content_block_delta", fmt.Sprintf(`,"index":%d,"delta":{"type":%q,%q:%s}`, index, kind, deltaFields[kind], jsonscan.Quote(text)))
}

func textBlockEvents(index int, text string) []*event {
	return []*event{
		typedEvent("content_block_start", fmt.Sprintf(`,"index":%d,"content_block":%s`, index, textBlock(""))),
		deltaEvent(index, "text_delta", text),
		typedEvent("content_block_stop", fmt.Sprintf(`,"index":%d`, index)),
	}
}
