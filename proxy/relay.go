package proxy

import (
	"errors"
	"io"
	"strconv"
	"time"
)

const (
	streamBuffer = 4 << 10
	// While a call is held for its verdict, the client hears a comment this often.
	keepAliveEvery = 5 * time.Second
)

// relay gives the client its answer, with the real values restored.
func (x *exchange) relay(r *reply) error {
	defer r.close()
	defer x.noteCost(r)
	copyAnswerHeader(x.w.Header(), r.header)
	switch {
	case r.isEvents:
		return x.relayEvents(r)
	case r.source != nil:
		x.begin(r.status)
		return x.pump(r.source, func(chunk []byte) ([]byte, error) { return chunk, nil })
	}
	body := r.answer.Whole(r.body)
	if len(body) > 0 {
		x.w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	x.begin(r.status)
	return x.write(body)
}

func (x *exchange) relayEvents(r *reply) error {
	x.w.Header().Set("X-Accel-Buffering", "no") // nginx in front would hold the events back
	x.begin(r.status)
	stream, heard := r.answer.NewStream(), time.Now()
	cause := x.pump(r.source, func(chunk []byte) ([]byte, error) {
		out, err := stream.Push(chunk)
		if len(out) == 0 && len(chunk) > 0 && time.Since(heard) > keepAliveEvery {
			out = []byte(": keep-alive\n\n")
		}
		if len(out) > 0 {
			heard = time.Now()
		}
		return out, err
	})
	if errors.Is(cause, errBroken) || x.r.Context().Err() != nil {
		// SDKs hang up as soon as they have read the last event.
		if !stream.Ended() {
			x.record.Error = "client_left"
		}
		return errBroken
	}
	if cause != nil {
		cause = upstreamRefusal(x.Providers[r.target.Provider], cause)
	} else if r.exchange != nil { // a translation stops reading at the last event
		r.watchdog.drain()
	}
	last, cut := stream.End(cause)
	if cut != nil || stream.Failed() {
		x.record.Error = "upstream_stream_failed"
	}
	if err := x.write(last); err != nil || cut == nil {
		return err
	}
	return errors.Join(x.control.Flush(), errBroken)
}

// pump passes source on through convert, with one write for each read. It
// returns errBroken if the client is at fault.
func (x *exchange) pump(source io.Reader, convert func([]byte) ([]byte, error)) error {
	if x.control.Flush() != nil {
		return errBroken
	}
	buf := make([]byte, streamBuffer)
	for {
		x.pauseDeadline()
		n, readErr := source.Read(buf)
		out, err := convert(buf[:n])
		if len(out) > 0 && (x.write(out) != nil || readErr == nil && x.control.Flush() != nil) {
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
