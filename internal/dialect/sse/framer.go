package sse

import (
	"bytes"
	"errors"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// maxEventBytes bounds one event of a stream.
const maxEventBytes = 64 << 20

// ErrTooLarge reports an event past the limit.
var ErrTooLarge = errors.New("the provider sent an event of more than 64 MB")

// A Framer cuts a stream into events and keeps each one's bytes. go-sse's reader
// cannot serve here: it drops comments and gives only the decoded fields.
type Framer struct {
	// Lines says that each line is an event's data, as in Ollama's streams.
	Lines bool

	current  Event // with parser, it spares each event its allocations
	parser   jsonscan.Parser
	pending  []byte // the start of an unfinished event
	lineOpen bool   // pending ends inside a line
	afterCR  bool
}

// Push calls emit for each event that chunk completes. The event is valid only during the call.
func (f *Framer) Push(chunk []byte, emit func(*Event)) error {
	if len(f.current.Raw) > 64<<10 { // one large event must not cost memory for the stream's life
		f.current, f.parser = Event{}, jsonscan.Parser{}
	}
	start := 0
	for at := 0; at < len(chunk); {
		if f.afterCR {
			if f.afterCR = false; chunk[at] == '\n' { // the rest of a CRLF that a read cut in two
				if at++; len(f.pending) == 0 {
					emit(f.read(chunk[:at]))
					start = at
				}
				continue
			}
		}
		length, ending := lineAt(chunk[at:])
		if ending == 0 {
			f.lineOpen = true
			break
		}
		blank := length == 0 && !f.lineOpen
		// A comment between events goes on at once: it may be all that keeps the client waiting.
		comment := at == start && (len(f.pending) == 0 && chunk[at] == ':' || len(f.pending) > 0 && f.pending[0] == ':')
		at += length + ending
		f.lineOpen, f.afterCR = false, at == len(chunk) && chunk[at-1] == '\r'
		if blank || comment || f.Lines {
			raw := chunk[start:at]
			if len(f.pending) > 0 {
				raw, f.pending = append(f.pending, raw...), nil
			}
			emit(f.read(raw))
			start = at
		}
	}
	if f.pending = append(f.pending, chunk[start:]...); len(f.pending) > maxEventBytes {
		return ErrTooLarge
	}
	return nil
}

// Rest returns the event that a stream ended in, with the blank line that it lacked.
func (f *Framer) Rest() *Event { return f.read(append(f.pending, "\n\n"...)) }

func (f *Framer) read(raw []byte) *Event {
	if f.Lines {
		f.current = Event{Raw: raw, Data: bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\ufeff"))), dataAt: -1}
	} else {
		f.current = Read(raw)
	}
	f.current.parser = &f.parser
	return &f.current
}

// lineAt returns the length of the first line and of its ending, which is 0 if it has none yet.
func lineAt(b []byte) (length, ending int) {
	const window = 4096 // keeps the search linear when lines end in a bare CR
	for ; length < len(b); length += window {
		part := b[length:min(length+window, len(b))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			if length += cr; length+1 < len(b) && b[length+1] == '\n' {
				return length, 2
			}
			return length, 1
		}
		if lf >= 0 {
			return length + lf, 1
		}
	}
	return len(b), 0
}
