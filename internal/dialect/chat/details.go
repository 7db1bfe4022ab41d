package chat

import (
	"fmt"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// heldDetail is the text of one of OpenRouter's reasoning details, from its first marker on. Signed reasoning
// must reach the client with its markers, and unsigned reasoning without, and only its end shows which it is.
type heldDetail struct {
	text  strings.Builder
	index int
	like  string // the detail's other members
}

// restoreDetail holds a piece of reasoning.text back if need be, or lets go of what is held once the signature comes.
func (s *stream) restoreDetail(e *sse.Event, choice int, detail jsonscan.Value) {
	text, held := detail.Get("text"), s.details[choice]
	if held != nil && held.index != detail.Get("index").Int() { // the next detail has begun
		s.sendDetail(choice, true)
		held = nil
	}
	switch {
	case detail.Get("type").Str() != "reasoning.text" || strings.HasPrefix(detail.Get("format").Str(), "anthropic"): // Claude always signs
	case detail.Get("signature").Str() != "":
		s.sendDetail(choice, false)
	case held != nil:
		s.Keep(len(text.Str()))
		if held.text.WriteString(text.Str()); text.Str() != "" {
			s.edits = append(s.edits, text.Replace(`""`))
		}
	default:
		if r := s.Restorer; r.Push(text.Str()) == text.Str() {
			return
		}
		s.noteHead(e)
		held = &heldDetail{index: detail.Get("index").Int()}
		for _, key := range [...]string{"id", "format", "index"} {
			if v := detail.Get(key); v.Exists() {
				held.like += fmt.Sprintf(",%q:%s", key, v.Raw())
			}
		}
		if s.Keep(len(detail.Raw())); s.details == nil {
			s.details = map[int]*heldDetail{}
		}
		s.details[choice] = held
		s.restoreDetail(e, choice, detail)
	}
}

// sendDetail sends what is held of a choice's reasoning.
func (s *stream) sendDetail(choice int, restore bool) {
	held := s.details[choice]
	if held == nil {
		return
	}
	delete(s.details, choice)
	text := held.text.String()
	if r := s.Restorer; restore {
		text = r.Whole(text)
	}
	s.Send(s.chunk(choice, `"delta":{"reasoning_details":[{"type":"reasoning.text","text":`+jsonscan.Quote(text)+held.like+`}]}`))
}
