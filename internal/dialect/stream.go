package dialect

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// maxKeptBytes bounds what one stream may make sluice keep, such as a tool call that awaits its review.
const maxKeptBytes = 64 << 20

// ErrTooMuch reports a stream past that limit.
var ErrTooMuch = errors.New("the provider's tool calls are larger than the 64 MB that sluice holds for one answer")

// CodeStreamFailed is the code of a stream that its provider did not finish.
const CodeStreamFailed = "upstream_stream_failed"

// A Protocol is one dialect's reading of a stream.
type Protocol interface {
	// Handle takes the next event that has data, and sends what is ready. It calls the
	// Stream's Finish at the last event, Fail at an error, and ReadUsage.
	Handle(*sse.Event)
	// Complete reports whether the answer is whole if the stream ends here, without its last event.
	Complete() bool
	// Release reviews the calls that are still held, and sends them on.
	Release()
}

// A Stream passes a provider's events on to the client. Its [Protocol] holds tool
// calls for review, and restores each text through a [Channel].
type Stream struct {
	*Answer
	// Events counts the provider's events, each of which is about one token.
	Events int

	framer     sse.Framer
	protocol   Protocol
	translator *translator      // if set, the provider's bytes pass through it first
	sink       func(*sse.Event) // if set, it gets the events in place of out
	out        []byte

	channels map[int]map[int][]*Channel // by a Position's Outer and Inner
	reviewed map[Position]Review
	kept     int
	reserved int   // how much of that Reserve has granted
	err      error // why sluice itself stopped the stream
	ended    bool  // the provider said that the answer is over, or that it failed
	failedAt int   // the number of its error event, or 0
}

// NewStream starts a streamed answer.
func (a *Answer) NewStream() *Stream {
	s := &Stream{Answer: a, framer: sse.Framer{Lines: a.Dialect.Lines}}
	if s.protocol = a.Dialect.NewProtocol(s); a.Translation != nil {
		s.translator = a.Translation.newTranslator()
	}
	return s
}

// Push takes the bytes of one read and returns those to write, which are valid until the
// next call. After an error Close must follow. [io.EOF] says that no more need be read.
func (s *Stream) Push(chunk []byte) ([]byte, error) {
	if s.out = s.out[:0]; cap(s.out) > 64<<10 { // one large event must not cost memory for the stream's life
		s.out = nil
	}
	if s.translator == nil {
		err := s.framer.Push(chunk, s.take)
		return s.out, cmp.Or(s.err, err)
	}
	err := s.takeTranslated(s.translator.push(chunk))
	return s.out, err
}

func (s *Stream) takeTranslated(events []byte, err error) error {
	framing := s.framer.Push(events, s.take)
	s.Usage, s.Events = s.translator.in.Usage, s.translator.in.Events // the provider's own, not their translation
	return cmp.Or(s.err, framing, err)
}

func (s *Stream) take(e *sse.Event) {
	switch {
	case s.err != nil:
	case len(e.Data) == 0:
		s.Send(e)
	case s.Guard != nil && len(e.Data) > 2*jsonscan.MaxDepth && mayHoldCall(e.Data) && !e.JSON().Exists() && exceedsLimits(e.Data):
		s.err = errUnreviewable
	default:
		if s.Events++; s.Model != "" {
			e = s.Edit(e, s.nameModel(e.JSON()))
		}
		s.protocol.Handle(e)
	}
}

// Close returns the last bytes to write. cause is why reading stopped, or nil at a clean end.
// If the answer is not whole, they end in an error event, and its [Failure] is returned too.
func (s *Stream) Close(cause error) ([]byte, error) {
	if s.out = s.out[:0]; s.translator != nil {
		cause = s.takeTranslated(s.translator.close(cause))
	}
	if cause = s.end(cause); cause == nil {
		return s.out, nil
	}
	failure, ok := errors.AsType[Failure](cause)
	if !ok {
		failure = NewFailure(http.StatusBadGateway, CodeStreamFailed, cause.Error())
	}
	return append(s.out, s.Dialect.ErrorEvent(failure).Raw...), failure
}

// end sends what is left, and returns why the answer is not whole, or nil.
func (s *Stream) end(cause error) error {
	// Some servers leave out the blank line after their last event.
	if cause == nil {
		if last := s.framer.Rest(); last.JSON().Exists() || last.Text() == Done {
			s.take(last)
		}
	}
	if s.ended || cause == nil && s.protocol.Complete() {
		s.Finish()
		return s.err
	}
	s.FlushAll()
	return cmp.Or(s.err, cause, translate.ErrCut)
}

// Done is the data of the event that ends OpenAI's older streams.
const Done = "[DONE]"

// Finish notes that the answer is whole, and sends all that is held.
func (s *Stream) Finish() {
	s.ended = true
	s.protocol.Release()
	s.FlushAll()
}

// Fail notes the provider's error event. The Protocol drops the calls that it holds, which were never finished.
func (s *Stream) Fail() {
	s.ended, s.failedAt = true, cmp.Or(s.failedAt, s.Events)
	s.FlushAll()
}

// Ended reports whether the provider has sent its last event.
func (s *Stream) Ended() bool { return s.ended }

// Failed reports whether the provider sent an error event.
func (s *Stream) Failed() bool { return s.failedAt > 0 }

// FailedAtOnce reports whether that was its first event.
func (s *Stream) FailedAtOnce() bool { return s.failedAt == 1 }

// Send sends an event, with edits applied to its data.
func (s *Stream) Send(e *sse.Event, edits ...jsonscan.Edit) {
	switch {
	case s.err != nil:
	case s.sink != nil:
		if e = s.Edit(e, edits); s.err == nil {
			s.sink(e)
		}
	default:
		s.out, s.err = e.AppendWith(s.out, edits)
	}
}

// Edit returns an event with edits applied to its data. If they conflict, the stream stops and sends nothing more.
func (s *Stream) Edit(e *sse.Event, edits []jsonscan.Edit) *sse.Event {
	edited, err := e.With(edits)
	if err != nil {
		s.err = cmp.Or(s.err, err)
		return e
	}
	return edited
}

// Keep counts something of size bytes that is kept beyond its event, such as a map entry of size 0. Past the limit, the stream stops.
func (s *Stream) Keep(size int) {
	const overhead = 64
	if s.kept += size + overhead; s.kept > maxKeptBytes {
		s.err = cmp.Or(s.err, ErrTooMuch)
	}
	const step = 1 << 20
	if due := s.kept - s.reserved - step; due > 0 && s.Reserve != nil && s.err == nil {
		due = max(due, step)
		s.reserved += due
		if err := s.Reserve(int64(due)); err != nil {
			s.err = NewFailure(http.StatusServiceUnavailable, "overloaded", err.Error())
		}
	}
}
