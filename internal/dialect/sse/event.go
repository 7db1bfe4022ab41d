// Package sse cuts a stream into server-sent events, and edits them in place.
package sse

import (
	"bytes"
	"strings"
	"unsafe"

	gosse "github.com/tmaxmax/go-sse"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// An Event is one server-sent event, or a comment.
type Event struct {
	Raw, Name, Data []byte
	// Garbled says that a line of it is no field of an event.
	Garbled bool

	dataAt int // of Data in Raw; -1 if it was spread over several lines
	root   jsonscan.Value
	parsed bool
	parser *jsonscan.Parser // if set, it lends the memory for root
}

// Read finds the fields in one event's bytes.
func Read(raw []byte) Event {
	e := Event{Raw: raw}
	for at := 0; at < len(raw); {
		length, ending := lineAt(raw[at:])
		line := raw[at : at+length]
		if at == 0 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok && e.Data == nil {
			e.Data = bytes.TrimPrefix(value, []byte(" "))
			e.dataAt = at + length - len(e.Data)
		} else if ok {
			if e.dataAt >= 0 {
				e.Data, e.dataAt = bytes.Clone(e.Data), -1
			}
			e.Data = append(append(e.Data, '\n'), bytes.TrimPrefix(value, []byte(" "))...)
		} else if name, ok := bytes.CutPrefix(line, []byte("event:")); ok {
			e.Name = bytes.TrimSpace(name)
		} else if field, _, _ := bytes.Cut(line, []byte(":")); len(field) > 0 && string(field) != "id" && string(field) != "retry" {
			e.Garbled = true
		}
		at += length + ending
	}
	return e
}

// New writes an event of sluice's own.
func New(name, data string) *Event {
	var m gosse.Message
	if name != "" {
		m.Type = gosse.Type(name)
	}
	m.AppendData(data)
	e := Read([]byte(m.String()))
	return &e
}

// Text returns the event's data without copying it.
func (e *Event) Text() string { return unsafe.String(unsafe.SliceData(e.Data), len(e.Data)) }

// JSON returns the event's data, or the zero Value if that is not JSON.
func (e *Event) JSON() jsonscan.Value {
	if !e.parsed && len(e.Data) > 0 {
		e.parsed = true
		if e.parser == nil {
			e.parser = new(jsonscan.Parser)
		}
		e.root, _ = e.parser.ParseLenient(e.Data) // garbage passes on untouched
	}
	return e.root
}

// With returns the event with edits applied to its data.
func (e *Event) With(edits []jsonscan.Edit) (*Event, error) {
	if len(edits) == 0 {
		return e, nil
	}
	if e.dataAt < 0 {
		data, err := jsonscan.Splice(e.Data, edits)
		return New(string(e.Name), string(data)), err
	}
	raw, err := jsonscan.Splice(e.Raw, e.inRaw(edits))
	if err != nil {
		return nil, err
	}
	return &Event{Raw: raw, Name: e.Name, dataAt: e.dataAt, Data: raw[e.dataAt : e.dataAt+len(e.Data)+len(raw)-len(e.Raw)]}, nil
}

// AppendWith appends the bytes of the event, with edits applied to its data, to out.
func (e *Event) AppendWith(out []byte, edits []jsonscan.Edit) ([]byte, error) {
	if e.dataAt >= 0 && len(edits) > 0 {
		return jsonscan.AppendSplice(out, e.Raw, e.inRaw(edits))
	}
	edited, err := e.With(edits)
	if err != nil {
		return out, err
	}
	return append(out, edited.Raw...), nil
}

// inRaw turns edits of the event's data, which is on one line, into edits of its bytes.
func (e *Event) inRaw(edits []jsonscan.Edit) []jsonscan.Edit {
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start+e.dataAt, edits[i].End+e.dataAt
	}
	return edits
}

// Clone returns a copy that outlives the read that brought the event.
func (e *Event) Clone() *Event {
	kept := Read(bytes.Clone(e.Raw))
	return &kept
}

// Has reports, without parsing, whether the data holds the quoted key with a
// value that is not null. Inside a string the key's closing quote would be escaped.
// rare is a byte of the key that is uncommon in events; starting the search there makes it faster.
func (e *Event) Has(quotedKey string, rare byte) bool {
	tail := quotedKey[strings.IndexByte(quotedKey, rare):]
	for all, rest := e.Text(), e.Text(); ; {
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
