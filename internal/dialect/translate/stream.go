package translate

import (
	"bytes"
	"errors"
	"fmt"
)

// A translated stream keeps its whole answer, because some dialects repeat it at the end.
const (
	maxAnswerBytes = 16 << 20
	blockBytes     = 256 // what a block costs beside its text
)

// ErrTooLong reports a streamed answer past the limit.
var ErrTooLong = errors.New("the provider's answer is longer than the 16 MB that sluice translates")

// A Writer writes a client's events. It gets one block at a time: Open, any number of Deltas, Close.
type Writer interface {
	Begin()
	Open(*Block)
	Delta(b *Block, s string)
	Close(*Block)
	End()
	// Fail passes on the provider's error, of the type that it gave.
	Fail(kind, message string)
}

// Events holds server-sent events that the client has yet to get.
type Events struct{ bytes.Buffer }

// Data writes an event without a name.
func (e *Events) Data(v Object) { fmt.Fprintf(e, "data: %s\n\n", Encode(v)) }

// Named writes an event whose name is also its type.
func (e *Events) Named(name string, v Object) {
	v["type"] = name
	fmt.Fprintf(e, "event: %s\n", name)
	e.Data(v)
}

// KeepAlive writes a comment.
func (e *Events) KeepAlive() { e.WriteString(": keep-alive\n\n") }

// A Stream writes an Answer as a client's events while it grows.
type Stream struct {
	*Answer
	Out Events

	writer Writer
	begun  bool
	head   int  // the first block that is not closed
	opened bool // whether the client knows of that block
	sent   int  // and how many of its bytes it has
}

// NewStream starts to write a in the client's dialect.
func (c Client) NewStream(a *Answer) *Stream {
	s := &Stream{Answer: a}
	s.writer = c.NewWriter(a, &s.Out)
	return s
}

// Write adds to Out what is new in the answer, and the last events once it is Done.
func (s *Stream) Write() error {
	if s.size+s.Held.Len() > maxAnswerBytes {
		return ErrTooLong
	}
	if s.Done {
		if err := s.settle(); err != nil {
			return err
		}
	}
	if !s.begun {
		s.begun = true
		s.writer.Begin()
	}
	if s.flush(); s.Done {
		s.writer.End()
	}
	return nil
}

// Fail adds the provider's error to Out.
func (s *Stream) Fail(kind, message string) { s.writer.Fail(kind, message) }

// flush passes on what is new. Chat may interleave parallel calls but the other formats may not, so a block waits
// until the one before it is complete.
func (s *Stream) flush() {
	a := s.Answer
	for ; s.head < len(a.Blocks); s.head++ {
		b := a.Blocks[s.head]
		body := b.Body.String()
		if !s.opened {
			if b.Kind == CallBlock && !a.Done && (b.Name == "" || !b.nesting.Begun()) {
				return // its name may be unfinished
			}
			s.writer.Open(b)
			s.opened = true
		}
		if s.sent < len(body) {
			s.writer.Delta(b, body[s.sent:])
			s.sent = len(body)
		}
		latest := s.head == len(a.Blocks)-1
		if !a.Done && (latest || b.Kind == CallBlock && !b.nesting.Closed()) {
			return // more of it may come
		}
		s.writer.Close(b)
		b.closed, s.opened, s.sent = true, false, 0
	}
}
