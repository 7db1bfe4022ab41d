package answer

import (
	"bytes"
	"errors"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// maxEventBytes bounds one event of a stream.
const maxEventBytes = 64 << 20

var errHugeEvent = errors.New("the provider sent an event of more than 64 MB")

// A framer cuts a stream into events and keeps each one's bytes. go-sse's reader
// cannot serve here: it drops comments and gives only the decoded fields.
type framer struct {
	pending  []byte // the start of an unfinished event
	lineOpen bool   // pending ends inside a line
	afterCR  bool
}

// push calls emit for each event that chunk completes. The bytes are valid only during the call.
func (f *framer) push(chunk []byte, emit func(raw []byte)) error {
	start := 0
	for at := 0; at < len(chunk); {
		if f.afterCR {
			if f.afterCR = false; chunk[at] == '\n' { // the rest of a CRLF that a read cut in two
				if at++; len(f.pending) == 0 {
					emit(chunk[:at])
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
		if blank || comment {
			raw := chunk[start:at]
			if len(f.pending) > 0 {
				raw, f.pending = append(f.pending, raw...), nil
			}
			emit(raw)
			start = at
		}
	}
	if f.pending = append(f.pending, chunk[start:]...); len(f.pending) > maxEventBytes {
		return errHugeEvent
	}
	return nil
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

// An event is one server-sent event, or a comment.
type event struct {
	raw    []byte
	name   []byte
	data   []byte
	dataAt int // of data in raw; -1 if it was spread over several lines
	root   jsonscan.Value
	parsed bool
	parser *jsonscan.Parser // if set, it lends the memory for root
}

func readEvent(raw []byte) event {
	e := event{raw: raw}
	for at := 0; at < len(raw); {
		length, ending := lineAt(raw[at:])
		line := raw[at : at+length]
		if at == 0 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok && e.data == nil {
			e.data = bytes.TrimPrefix(value, []byte(" "))
			e.dataAt = at + length - len(e.data)
		} else if ok {
			if e.dataAt >= 0 {
				e.data, e.dataAt = bytes.Clone(e.data), -1
			}
			e.data = append(append(e.data, '\n'), bytes.TrimPrefix(value, []byte(" "))...)
		} else if name, ok := bytes.CutPrefix(line, []byte("event:")); ok {
			e.name = bytes.TrimSpace(name)
		}
		at += length + ending
	}
	return e
}

// newEvent writes an event of sluice's own.
func newEvent(name, data string) *event {
	var m sse.Message
	if name != "" {
		m.Type = sse.Type(name)
	}
	m.AppendData(data)
	e := readEvent([]byte(m.String()))
	return &e
}

// json returns the event's data, or the zero Value if that is not JSON.
func (e *event) json() jsonscan.Value {
	if !e.parsed && len(e.data) > 0 {
		e.parsed = true
		if e.parser == nil {
			e.parser = new(jsonscan.Parser)
		}
		e.root, _ = e.parser.ParseLenient(e.data) // garbage passes on untouched
	}
	return e.root
}

// with returns the event with edits applied to its data.
func (e *event) with(edits []jsonscan.Edit) *event {
	if len(edits) == 0 {
		return e
	}
	if e.dataAt < 0 {
		return newEvent(string(e.name), string(jsonscan.Splice(e.data, edits)))
	}
	raw := jsonscan.Splice(e.raw, e.inRaw(edits))
	return &event{raw: raw, name: e.name, dataAt: e.dataAt, data: raw[e.dataAt : e.dataAt+len(e.data)+len(raw)-len(e.raw)]}
}

// inRaw turns edits of the event's data, which is on one line, into edits of its bytes.
func (e *event) inRaw(edits []jsonscan.Edit) []jsonscan.Edit {
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start+e.dataAt, edits[i].End+e.dataAt
	}
	return edits
}

// kept returns a copy that outlives the read that brought the event.
func (e *event) kept() *event {
	kept := readEvent(bytes.Clone(e.raw))
	return &kept
}

// has reports, without parsing, whether the data holds the quoted key with a
// value that is not null. Inside a string the key's closing quote would be escaped.
// The search is for the key's tail from the byte rare on, so that it stops in few other places.
func (e *event) has(quotedKey string, rare byte) bool {
	tail := quotedKey[strings.IndexByte(quotedKey, rare):]
	for all, rest := text(e.data), text(e.data); ; {
		i := strings.Index(rest, tail)
		if i < 0 {
			return false
		}
		rest = rest[i+len(tail):]
		isKey := strings.HasSuffix(all[:len(all)-len(rest)], quotedKey)
		if value := strings.TrimLeft(rest, " \t\n:"); isKey && len(value) < len(rest) && !strings.HasPrefix(value, "null") {
			return true
		}
	}
}
