package proxy

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/dialect"
)

// errBroken ends an answer that has begun and cannot be finished.
var errBroken = errors.New("the answer broke off")

// An output writes an answer to a client that must keep taking it.
type output struct {
	w       http.ResponseWriter
	control *http.ResponseController
	timeout time.Duration // for each write
	isHTTP2 bool
	// listener, if set, hears all that is written.
	listener *dialect.Listener

	status              int // 0 until the answer has begun
	firstByte, deadline time.Time
}

// begin writes the answer's status and headers.
func (o *output) begin(status int) {
	o.status = status
	o.extendDeadline()
	o.w.WriteHeader(status)
}

func (o *output) write(b []byte) error {
	o.extendDeadline() // the answer's end is a write too
	if len(b) == 0 {
		return nil
	}
	if o.firstByte.IsZero() {
		o.firstByte = time.Now()
	}
	if o.listener != nil {
		o.listener.Hear(b)
	}
	if _, err := o.w.Write(b); err != nil {
		return errBroken
	}
	return nil
}

// extendDeadline gives the client its time for the next write. Moving a deadline
// for every event would cost more than the event.
func (o *output) extendDeadline() {
	if time.Until(o.deadline) < o.timeout {
		o.deadline = time.Now().Add(o.timeout + o.timeout/8)
		_ = o.control.SetWriteDeadline(o.deadline) // a server without deadlines keeps its own limits
	}
}

// pauseDeadline keeps a wait for the provider from counting against the client.
// In HTTP/2 a deadline that passes resets the stream, even with no write under way.
func (o *output) pauseDeadline() {
	if o.isHTTP2 && !o.deadline.IsZero() {
		o.deadline = time.Time{}
		_ = o.control.SetWriteDeadline(o.deadline) // as above
	}
}

// pump passes source on through convert, with one write for each read. It
// returns errBroken if the client is at fault.
func (o *output) pump(source io.Reader, convert func([]byte) ([]byte, error)) error {
	if o.control.Flush() != nil {
		return errBroken
	}
	buf := make([]byte, streamBuffer)
	for {
		o.pauseDeadline()
		n, readErr := source.Read(buf)
		out, err := convert(buf[:n])
		if len(out) > 0 && (o.write(out) != nil || readErr == nil && o.control.Flush() != nil) {
			return errBroken
		}
		switch {
		case err != nil:
			return err
		case readErr == io.EOF: //nolint:errorlint // a reader's end is never wrapped
			return nil
		case readErr != nil:
			return readErr
		case n == len(buf) && n < 8*streamBuffer: // a fast source earns a larger buffer
			buf = make([]byte, 2*n)
		}
	}
}

// setHeader keeps a value to printable ASCII, which every client can read.
func (o *output) setHeader(name, value string) {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		value = strings.Trim(strconv.QuoteToASCII(value), `"`)
	}
	if value != "" {
		o.w.Header()[name] = []string{value}
	}
}

func (o *output) answerJSON(status int, body string) error {
	o.status = status
	o.extendDeadline()
	writeJSON(o.w, status, body)
	return nil
}
