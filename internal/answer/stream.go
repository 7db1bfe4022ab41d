package answer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/wire"
	"github.com/sluice-proxy/sluice/redact"
)

// ErrCut reports a stream that ended before its answer did.
var ErrCut = errors.New("the provider's stream ended before the answer was complete")

// A Stream passes a provider's server-sent events on to the client. Each event
// goes through its dialect's gate, which holds tool calls for review, and then
// through restoration.
type Stream struct {
	*Answer
	framer   framer
	dialect  streamDialect
	channels []*channel
	reviewed map[place]Review
	current  event // with parser, it spares each event its allocations
	parser   jsonscan.Parser
	out      []byte
	ended    bool // the provider said that the answer is over, or that it failed
	failed   bool
}

type streamDialect interface {
	// handle takes the next event, and sends what is ready.
	handle(e *event)
	// complete reports whether the answer is whole if the stream ends here.
	complete() bool
	// finish sends what is still held of an answer that is complete.
	finish()
}

// NewStream starts a streamed answer.
func (a *Answer) NewStream() *Stream {
	s := &Stream{Answer: a}
	switch a.Dialect {
	case wire.Chat, wire.Completions:
		s.dialect = &chatStream{Stream: s}
	case wire.Messages:
		s.dialect = newMessagesStream(s)
	default: // other routes' streams are shaped like those of Responses, unless their first event has choices
		s.dialect = newResponsesStream(s)
	}
	return s
}

// Push takes the bytes of one read and returns those to write, which are valid
// until the next call. After an error, End must follow.
func (s *Stream) Push(chunk []byte) ([]byte, error) {
	if s.out = s.out[:0]; cap(s.out) > 64<<10 { // one large event must not cost memory for the stream's life
		s.out, s.current, s.parser = nil, event{}, jsonscan.Parser{}
	}
	err := s.framer.push(chunk, s.take)
	return s.out, err
}

func (s *Stream) take(raw []byte) {
	e := &s.current
	*e = readEvent(raw)
	if e.parser = &s.parser; len(e.data) == 0 {
		s.send(e)
		return
	}
	if s.Events == 0 && s.Dialect == wire.Other && e.json().Get("choices").Exists() {
		s.dialect = &chatStream{Stream: s}
	}
	s.Events++
	s.dialect.handle(e)
}

// End returns the last bytes to write. cause is why reading stopped, or nil at
// a clean end. If the answer is not whole, they end in an error event, and the
// error is returned too.
func (s *Stream) End(cause error) ([]byte, error) {
	s.out = s.out[:0]
	// Some servers leave out the blank line after their last event.
	if last := readEvent(s.framer.pending); cause == nil && (last.json().Exists() || text(last.data) == done) {
		s.take(append(s.framer.pending, "\n\n"...))
	}
	if s.ended || cause == nil && s.dialect.complete() {
		s.dialect.finish()
		s.flush(everywhere)
		return s.out, nil
	}
	s.flush(everywhere)
	cause = cmp.Or(cause, ErrCut)
	s.send(errorEvent(s.Dialect, cause.Error()))
	return s.out, cause
}

// Ended reports whether the provider has sent its last event.
func (s *Stream) Ended() bool { return s.ended }

// Failed reports whether the provider sent an error event.
func (s *Stream) Failed() bool { return s.failed }

func (s *Stream) send(e *event) { s.out = append(s.out, e.raw...) }

// sendWith sends an event with edits applied to its data.
func (s *Stream) sendWith(e *event, edits []jsonscan.Edit) {
	if e.dataAt < 0 {
		s.send(e.with(edits))
		return
	}
	s.out = jsonscan.AppendSplice(s.out, e.raw, e.inRaw(edits))
}

// A place is a choice and a call in it, a content block, or an output item and a part of it.
type place struct{ outer, inner int }

func everywhere(place) bool { return true }

// A channel is one text that is streamed in pieces.
type channel struct {
	place
	field    string
	restorer redact.Restorer
	// emit sends the text that was held back when the channel ends.
	emit func(text string)
}

func (s *Stream) channel(at place, field string, isJSON bool) *channel {
	for _, c := range slices.Backward(s.channels) {
		if c.place == at && c.field == field {
			return c
		}
	}
	c := &channel{place: at, field: strings.Clone(field), restorer: s.reviewed[at].apply(s.Restorer)}
	c.restorer.JSON = isJSON
	s.channels = append(s.channels, c)
	return c
}

// push appends the edit that restores v as the channel's next piece, or its last.
func (c *channel) push(edits []jsonscan.Edit, v jsonscan.Value, last bool) []jsonscan.Edit {
	piece := v.Str()
	if last {
		return change(edits, v, piece, c.restorer.Whole(piece))
	}
	return change(edits, v, piece, c.restorer.Push(piece))
}

// flush ends the channels at the chosen places.
func (s *Stream) flush(chosen func(place) bool) {
	s.channels = slices.DeleteFunc(s.channels, func(c *channel) bool {
		if chosen(c.place) && c.restorer.Holding() {
			c.emit(c.restorer.Flush())
		}
		return chosen(c.place)
	})
}

// restoreRest appends the edits for an event's strings that belong to no channel.
func (s *Stream) restoreRest(edits []jsonscan.Edit, e *event, r redact.Restorer, streamed ...jsonscan.Value) []jsonscan.Edit {
	if !s.mayHoldMarker(e.data) {
		return edits
	}
	return s.restore(edits, e.json(), r, streamed)
}

func (s *Stream) noteReview(at place, review Review) {
	if s.reviewed == nil {
		s.reviewed = map[place]Review{}
	}
	s.reviewed[at] = review
}
