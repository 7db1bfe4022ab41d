package answer

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/wire"
)

const done = "[DONE]"

// A choice's own texts have this inner place, and its calls their index.
const (
	noCall     = -1
	legacyCall = -2 // function_call, from before there could be several
)

// chatStream passes on chat completions and legacy completions.
type chatStream struct {
	*Stream
	gate     chatGate
	head     string // the members that name the completion, for chunks of sluice's own
	finished map[int]bool
	// Gemini numbers no calls; each with an id is the next.
	unnumbered int
	indexes    callIndexes

	// Of the event that is being restored: its edits, and the strings that are pieces of a channel.
	edits    []jsonscan.Edit
	streamed []jsonscan.Value
}

func (s *chatStream) handle(e *event) {
	switch {
	case text(e.data) == done:
		s.ended = true
		s.finish()
		s.flush(everywhere)
		s.send(e)
		return
	case e.has(`"error"`, 'r') && e.json().Get("error").Exists():
		s.ended, s.failed, s.gate = true, true, chatGate{} // a call that is held was never finished
		s.flush(everywhere)
	case e.has(`"usage"`, 'u'):
		s.Usage.read(gjson.Get(text(e.data), "usage"))
		if root := e.json(); s.HideUsage && root.Get("usage").Exists() && !root.Get("choices").First().Exists() {
			return
		}
	}
	if e.has(`"finish_reason"`, 'f') {
		for choice := range e.json().Get("choices").All() {
			if choice.Get("finish_reason").Str() != "" {
				if s.finished == nil {
					s.finished = map[int]bool{}
				}
				s.finished[choice.Get("index").Int()] = true
			}
		}
	}
	hasCalls := e.has(`"tool_calls"`, '_')
	if hasCalls {
		e = e.with(s.indexes.separate(e.json()))
	}
	if s.Guard != nil && (s.gate.holding() || hasCalls || e.has(`"function_call"`, 'f')) {
		s.hold(e)
		return
	}
	s.pass(e)
}

// Some providers send no [DONE], so choices that all have a finish reason are enough.
func (s *chatStream) complete() bool { return len(s.finished) >= max(s.Choices, 1) }

// pass restores an event and sends it.
func (s *chatStream) pass(e *event) {
	if s.Restorer.Vault.Empty() {
		s.send(e)
		return
	}
	s.edits, s.streamed = s.edits[:0], s.streamed[:0]
	for choice := range e.json().Get("choices").All() {
		s.restoreChoice(e, choice)
	}
	s.sendWith(e, s.restoreRest(s.edits, e, s.Restorer, s.streamed...))
}

func (s *chatStream) restoreChoice(e *event, choice jsonscan.Value) {
	index, last := choice.Get("index").Int(), choice.Get("finish_reason").Str() != ""
	// shape is the choice's member that carries held text, as a format.
	push := func(v jsonscan.Value, call int, shape string, isJSON bool) {
		if v.Kind() != jsonscan.String {
			return
		}
		c := s.channel(place{index, call}, shape, isJSON)
		s.edits, s.streamed = c.push(s.edits, v, last), append(s.streamed, v)
		if c.emit == nil && c.restorer.Holding() {
			s.prepareFlush(c, e)
		}
	}
	push(choice.Get("text"), noCall, `"text":%s`, false)
	for member := range choice.Get("delta").All() {
		switch member.Key() {
		case "content":
			push(member, noCall, `"delta":{"content":%s}`, s.JSONOutput)
			for part := range member.All() { // Mistral may send a list of parts
				push(part.Get("text"), noCall, `"delta":{"content":%s}`, s.JSONOutput)
				for thought := range part.Get("thinking").All() {
					push(thought.Get("text"), noCall, `"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":%s}]}]}`, false)
				}
			}
		case "reasoning_details": // OpenRouter's; of these only a summary is not signed
			for detail := range member.All() {
				push(detail.Get("summary"), noCall, `"delta":{"reasoning_details":[{"type":"reasoning.summary","summary":%s}]}`, false)
			}
		case "refusal":
			push(member, noCall, `"delta":{"refusal":%s}`, false)
		case "reasoning":
			push(member, noCall, `"delta":{"reasoning":%s}`, false)
		case "reasoning_content":
			push(member, noCall, `"delta":{"reasoning_content":%s}`, false)
		case "audio":
			push(member.Get("transcript"), noCall, `"delta":{"audio":{"transcript":%s}}`, false)
		case "function_call":
			push(member.Get("arguments"), legacyCall, `"delta":{"function_call":{"arguments":%s}}`, true)
		case "tool_calls":
			for call := range member.All() {
				n := callIndex(call, &s.unnumbered)
				push(call.Get("function").Get("arguments"), n, `"delta":{"tool_calls":[{"index":%[2]d,"function":{"arguments":%[1]s}}]}`, true)
				push(call.Get("custom").Get("input"), n, `"delta":{"tool_calls":[{"index":%[2]d,"custom":{"input":%[1]s}}]}`, false)
			}
		}
	}
	if last {
		s.flush(func(at place) bool { return at.outer == index })
	}
}

func (s *chatStream) prepareFlush(c *channel, e *event) {
	s.noteHead(e)
	c.emit = func(held string) {
		args := []any{jsonscan.Quote(held), c.inner}
		if c.inner < 0 {
			args = args[:1]
		}
		s.send(s.chunk(c.outer, fmt.Sprintf(c.field, args...)))
	}
}

func (s *chatStream) noteHead(e *event) {
	if s.head != "" {
		return
	}
	var head strings.Builder
	for _, key := range [...]string{"id", "object", "created", "model"} {
		if v := e.json().Get(key); v.Exists() {
			fmt.Fprintf(&head, "%q:%s,", key, v.Raw())
		}
	}
	s.head = head.String()
}

func (s *chatStream) chunk(choice int, member string) *event {
	return newEvent("", fmt.Sprintf(`{%s"choices":[{"index":%d,%s,"finish_reason":null}]}`, s.head, choice, member))
}

// chatCall returns the name and the piece of arguments in a call's delta.
func chatCall(delta jsonscan.Value) (name, arguments string) {
	if call, ok := wire.CallIn(delta); ok {
		return call.Name, call.Arguments
	}
	return delta.Get("name").Str() + delta.Get("function").Get("name").Str() + delta.Get("custom").Get("name").Str(), ""
}
