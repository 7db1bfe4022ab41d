package translate

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	maxEventBytes = 64 << 20
	done          = "[DONE]"
)

var errTooLarge = fmt.Errorf("the provider sent an event of more than %d MB", maxEventBytes>>20)

// streamWriter writes a client's events. It gets one block at a time: open, any number of deltas, close.
type streamWriter interface {
	begin()
	open(*block)
	delta(b *block, s string)
	close(*block)
	end()
	fail(kind, message string)
}

// events holds server-sent events that the client has yet to read.
type events struct{ bytes.Buffer }

func (e *events) data(v obj) { fmt.Fprintf(e, "data: %s\n\n", encode(v)) }

func (e *events) named(name string, v obj) {
	v["type"] = name
	fmt.Fprintf(e, "event: %s\n", name)
	e.data(v)
}

func (e *events) keepAlive() { e.WriteString(": keep-alive\n\n") }

// Stream translates a streamed answer to the client's server-sent events. The reader does its work inside Read, which
// returns whole events, as far as they fit, as soon as they exist.
//
// An error event from the upstream becomes the client's error event, followed by [io.EOF]. If the upstream breaks off
// or sends garbage, Read returns an error and the client has had no final event. Chat and Completions streams always
// end with a usage chunk and [DONE].
func (x *Exchange) Stream(upstream io.Reader) io.Reader {
	s := &stream{in: bufio.NewReader(upstream), upstream: x.upstream, answer: newAnswer(x.request)}
	s.writer = x.client.stream(s.answer, &s.out)
	return s
}

type stream struct {
	in       *bufio.Reader
	upstream upstream
	data     []byte // of the event being read
	answer   *answer
	writer   streamWriter
	out      events
	err      error

	begun  bool
	head   int  // the first block that is not closed
	opened bool // whether the client knows of that block
	sent   int  // and how many of its bytes it has
}

func (s *stream) Read(p []byte) (int, error) {
	for s.out.Len() == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.err = s.step()
	}
	if s.out.Len() > len(p) {
		if end := bytes.LastIndex(s.out.Bytes()[:len(p)], []byte("\n\n")); end >= 0 {
			p = p[:end+2]
		}
	}
	return s.out.Read(p)
}

// step reads one line. go-sse's reader is of no use here: it hides the comments that keep a connection alive.
func (s *stream) step() error {
	line, err := s.readLine()
	ended := errors.Is(err, io.EOF)
	if err != nil && !ended {
		return err
	}
	line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\ufeff"))
	switch field, value, _ := bytes.Cut(line, []byte(":")); {
	case len(line) == 0:
	case s.upstream.lines:
		s.data = line
	case len(field) == 0:
		s.out.keepAlive()
	case string(field) == "data":
		s.data = append(append(s.data, value...), '\n')
	case !hasWord("event id retry", string(field)) && !ended:
		return errGarbage
	}
	if len(line) > 0 && !s.upstream.lines && !ended {
		return nil
	}
	// A last event may lack its empty line. If it lacks more than that, it does not parse.
	err = s.dispatch(bytes.TrimSpace(s.data))
	s.data = nil
	if ended && err == nil && s.upstream.doneIsOptional && s.answer.finish != "" {
		err = s.dispatch([]byte(done))
	}
	if ended && !errors.Is(err, io.EOF) {
		return errCut
	}
	return err
}

func (s *stream) readLine() (line []byte, err error) {
	for {
		piece, err := s.in.ReadSlice('\n')
		line = append(line, piece...)
		if len(s.data)+len(line) > maxEventBytes {
			return nil, errTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// dispatch translates one upstream event. It returns io.EOF after the last.
func (s *stream) dispatch(data []byte) error {
	a := s.answer
	switch event, ok := parseObject(data); {
	case len(data) == 0:
		return nil
	case string(data) == done:
		if a.finish == "" {
			return errCut
		}
		a.done = true
	case !ok:
		return errGarbage
	case present(event.Get("error")):
		s.writer.fail(event.Get("error.type").Str, cmp.Or(ErrorMessage(data), "the provider reported an error"))
		return io.EOF
	case event.Get("type").Str == "ping":
		s.out.keepAlive()
		return nil
	default:
		if err := s.upstream.event(a, event); err != nil {
			return err
		}
	}
	if a.done {
		if err := a.settle(); err != nil {
			return err
		}
	}
	if !s.begun {
		s.begun = true
		s.writer.begin()
	}
	s.flush()
	if !a.done {
		return nil
	}
	s.writer.end()
	return io.EOF
}

// flush passes on what is new. Chat may interleave parallel calls but the other formats may not, so a block waits
// until the one before it is complete.
func (s *stream) flush() {
	a := s.answer
	for ; s.head < len(a.blocks); s.head++ {
		b := a.blocks[s.head]
		body := b.body.String()
		if !s.opened {
			if b.kind == callBlock && !a.done && (b.name == "" || strings.TrimSpace(body) == "") {
				return // its name may be unfinished
			}
			s.writer.open(b)
			s.opened = true
		}
		if s.sent < len(body) {
			s.writer.delta(b, body[s.sent:])
			s.sent = len(body)
		}
		latest := s.head == len(a.blocks)-1
		if !a.done && (latest || b.kind == callBlock && !isObject(body)) {
			return // more of it may come
		}
		s.writer.close(b)
		b.closed, s.opened, s.sent = true, false, 0
	}
}
