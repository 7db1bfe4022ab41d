package proxy

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/telemetry"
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

func (x *exchange) begin(status int) {
	x.record.Status = status
	x.extendDeadline()
	x.w.WriteHeader(status)
}

func (x *exchange) write(b []byte) error {
	x.extendDeadline() // the answer's end is a write too
	if len(b) == 0 {
		return nil
	}
	if x.record.FirstToken == 0 {
		x.record.FirstToken = time.Since(x.record.Time)
	}
	if _, err := x.w.Write(b); err != nil {
		return errBroken
	}
	return nil
}

// extendDeadline gives the client its time for the next write. Moving a deadline
// for every event would cost more than the event.
func (x *exchange) extendDeadline() {
	limit := time.Duration(x.Config.Limits.ClientTimeout)
	if time.Until(x.deadline) < limit {
		x.deadline = time.Now().Add(limit + limit/8)
		_ = x.control.SetWriteDeadline(x.deadline) // a server without deadlines keeps its own limits
	}
}

// pauseDeadline keeps a wait for the provider from counting against the client.
// In HTTP/2 a deadline that passes resets the stream, even with no write under way.
func (x *exchange) pauseDeadline() {
	if x.r.ProtoMajor > 1 && !x.deadline.IsZero() {
		x.deadline = time.Time{}
		_ = x.control.SetWriteDeadline(x.deadline) // as above
	}
}

// noteCost prices the answer's tokens, beside what the named model would have cost.
func (x *exchange) noteCost(r *reply) {
	u := r.answer.Usage
	if !u.Known {
		return
	}
	x.record.Tokens = &telemetry.Tokens{Input: u.Input, Cached: u.Cached, CacheWrite: u.CacheWrite, Output: u.Output}
	at := func(t *plan.Target) *float64 {
		if t == nil || !t.Priced {
			return nil
		}
		return new(t.Cost(u.Input, u.Cached, u.CacheWrite, u.Output))
	}
	x.record.Cost, x.record.Baseline, x.record.ShadowCost = at(&r.target), at(&r.plan.Named), at(r.plan.Shadow)
}

// recordedName is a model's name, unless a client put something else in its place.
func recordedName(t plan.Target) string {
	if t.Known || t.Moved || t.Model == plan.Auto {
		return t.Name()
	}
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' }
	found, err := detect.Builtin().Detect(context.Background(), t.Model)
	if err != nil || len(found) > 0 || len(t.Model) > 80 || t.Model == "" || strings.ContainsFunc(t.Model, isOdd) {
		return t.Provider + "/other"
	}
	return t.Name()
}
