package chat

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// The Inner of a position in a choice is a call's index, or one of these.
const (
	noCall     = -1
	legacyCall = -2 // function_call, from before there could be several
)

// stream reads chat completions and legacy completions.
type stream struct {
	*dialect.Stream
	gate     gate
	indexes  callIndexes
	head     string // the members that name the completion, for chunks of sluice's own
	finished map[int]bool
	details  map[int]*heldDetail // by choice

	// Of the event that is being restored: its edits, and the strings that are pieces of a channel.
	edits    []jsonscan.Edit
	streamed []jsonscan.Value
}

func (s *stream) Handle(e *sse.Event) {
	switch {
	case e.Text() == dialect.Done:
		s.Finish()
		s.Send(e)
		return
	case e.Has(`"error"`, 'r') && e.JSON().Get("error").Exists():
		s.gate = gate{}
		s.Fail()
	case e.Has(`"usage"`, 'u'):
		s.ReadUsage(translate.First(gjson.Parse(e.Text()), "usage", "x_groq.usage"))
		if root := e.JSON(); s.HideUsage && root.Get("usage").Exists() && !root.Get("choices").First().Exists() {
			return
		}
	}
	if e.Has(`"finish_reason"`, 'f') {
		for choice := range e.JSON().Get("choices").All() {
			if choice.Get("finish_reason").Str() != "" {
				s.Keep(0)
				s.finished[choice.Get("index").Int()] = true
			}
		}
	}
	hasCalls := e.Has(`"tool_calls"`, '_')
	if hasCalls {
		e = s.Edit(e, s.separateCalls(e.JSON()))
	}
	if s.Guard != nil && (s.gate.busy() || hasCalls || e.Has(`"function_call"`, 'f')) {
		s.hold(e)
		return
	}
	s.pass(e)
}

// Complete allows for providers that send no [DONE]: choices that all have a finish reason are enough.
func (s *stream) Complete() bool { return len(s.finished) >= max(s.Choices, 1) }

// pass restores an event and sends it.
func (s *stream) pass(e *sse.Event) {
	if s.Restorer.Vault.Empty() {
		s.Send(e)
		return
	}
	s.edits, s.streamed = s.edits[:0], s.streamed[:0]
	for choice := range e.JSON().Get("choices").All() {
		s.restoreChoice(e, choice)
	}
	s.Send(e, s.RestoreRest(s.edits, e, s.Restorer, s.streamed...)...)
}

func (s *stream) restoreChoice(e *sse.Event, choice jsonscan.Value) {
	index, last := choice.Get("index").Int(), choice.Get("finish_reason").Str() != ""
	// shape is the format of the chunk member that would carry text held back from v.
	push := func(v jsonscan.Value, call int, shape string, isJSON bool) {
		if v.Kind() != jsonscan.String {
			return
		}
		c := s.Channel(dialect.Position{Outer: index, Inner: call}, shape, isJSON)
		s.edits, s.streamed = c.Restore(s.edits, v, last), append(s.streamed, v)
		if c.Emit == nil && c.Holding() {
			s.prepareFlush(c, e)
		}
	}
	const contentShape = `"delta":{"content":%s}`
	content := func() *dialect.Channel {
		return s.Channel(dialect.Position{Outer: index, Inner: noCall}, contentShape, s.JSONOutput)
	}
	push(choice.Get("text"), noCall, `"text":%s`, false)
	for member := range choice.Get("delta").All() {
		switch member.Key() {
		case "content":
			push(member, noCall, contentShape, s.JSONOutput)
			content().Cite(member.Str())
			for part := range member.All() { // Mistral may send a list of parts
				push(part.Get("text"), noCall, contentShape, s.JSONOutput)
				for thought := range part.Get("thinking").All() {
					push(thought.Get("text"), noCall, `"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":%s}]}]}`, false)
				}
			}
		case "reasoning_details": // OpenRouter's
			for detail := range member.All() {
				s.restoreDetail(e, index, detail)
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
				n := call.Get("index").Int()
				push(call.Get("function").Get("arguments"), n, `"delta":{"tool_calls":[{"index":%[2]d,"function":{"arguments":%[1]s}}]}`, true)
				push(call.Get("custom").Get("input"), n, `"delta":{"tool_calls":[{"index":%[2]d,"custom":{"input":%[1]s}}]}`, false)
			}
		}
	}
	if cited := choice.Get("delta").Get("annotations"); cited.First().Exists() {
		s.edits, s.streamed = s.MoveCitationsIn(s.edits, cited, content()), append(s.streamed, cited)
	}
	if last {
		s.sendDetail(index, true)
		s.FlushOuter(index)
	}
}

func (s *stream) prepareFlush(c *dialect.Channel, e *sse.Event) {
	s.noteHead(e)
	c.Emit = func(held string) {
		args := []any{jsonscan.Quote(held), c.Inner}
		if c.Inner < 0 {
			args = args[:1]
		}
		s.Send(s.chunk(c.Outer, fmt.Sprintf(c.Field, args...)))
	}
}

func (s *stream) noteHead(e *sse.Event) {
	if s.head != "" {
		return
	}
	var head strings.Builder
	for _, key := range [...]string{"id", "object", "created", "model"} {
		if v := e.JSON().Get(key); v.Exists() {
			fmt.Fprintf(&head, "%q:%s,", key, v.Raw())
		}
	}
	s.head = head.String()
}

func (s *stream) chunk(choice int, member string) *sse.Event {
	return sse.New("", fmt.Sprintf(`{%s"choices":[{"index":%d,%s,"finish_reason":null}]}`, s.head, choice, member))
}

// callDelta returns the name and the piece of arguments in a call's delta.
func callDelta(delta jsonscan.Value) (name, arguments string) {
	if call, ok := dialect.CallIn(delta); ok {
		return call.Name, call.Arguments
	}
	return delta.Get("name").Str() + delta.Get("function").Get("name").Str() + delta.Get("custom").Get("name").Str(), ""
}
