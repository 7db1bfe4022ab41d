package dialect

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

// A Listener reads an answer as its client gets it, and keeps what the model wrote.
type Listener struct {
	server translate.Server
	answer *translate.Answer
	events *sse.Framer // nil for a whole answer
}

// NewListener returns a listener for a dialect that converses.
func (d *Dialect) NewListener(stream bool) *Listener {
	l := &Listener{server: d.Server, answer: translate.NewAnswer(new(translate.Request))}
	if stream {
		l.events = new(sse.Framer)
	}
	return l
}

// Hear takes a whole answer, or the next bytes of a stream. It skips what it cannot read.
func (l *Listener) Hear(data []byte) {
	if l.events == nil {
		_ = l.server.ReadAnswer(l.answer, gjson.ParseBytes(data))
		return
	}
	_ = l.events.Push(data, func(e *sse.Event) {
		if event := gjson.ParseBytes(e.Data); event.IsObject() {
			_ = l.server.ReadEvent(l.answer, event)
		}
	})
}

// Heard returns the answer's texts and the arguments of its calls.
func (l *Listener) Heard() (texts, calls []string) {
	for _, block := range l.answer.Blocks {
		switch body := block.Body.String(); {
		case block.Kind == translate.CallBlock:
			calls = append(calls, body)
		case block.Kind == translate.TextBlock && strings.TrimSpace(body) != "":
			texts = append(texts, body)
		}
	}
	return texts, calls
}
