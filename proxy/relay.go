package proxy

import (
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

const (
	streamBuffer = 4 << 10
	// While a call is held for its verdict, the client hears a comment this often.
	keepAliveEvery = 5 * time.Second
)

// relay gives the client an answer that is no stream of events, with the real values restored.
func (x *exchange) relay(r *upstream.Reply, answer *dialect.Answer) error {
	if r.Form == upstream.Whole {
		body, err := answer.Whole(r.Body)
		if err != nil {
			return err
		}
		if len(body) > 0 {
			x.w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
		}
		x.begin(r.Status)
		return x.write(body)
	}
	if r.Form == upstream.Media {
		answer.Restorer.Vault = nil
	}
	if answer.Restorer.Vault.Empty() && r.Length > 0 {
		x.w.Header()["Content-Length"] = []string{strconv.FormatInt(r.Length, 10)}
	}
	x.begin(r.Status)
	file := answer.NewDownload()
	if err := x.pump(r.Source, func(chunk []byte) ([]byte, error) { return file.Push(chunk, false) }); err != nil {
		x.record.Error = x.whoEnded(err, "upstream_failed")
		return err
	}
	rest, err := file.Push(nil, true)
	if err != nil {
		return err
	}
	return x.write(rest)
}

func (x *exchange) relayEvents(r *upstream.Reply, stream *dialect.Stream) error {
	x.w.Header().Set("X-Accel-Buffering", "no") // nginx in front would hold the events back
	x.begin(r.Status)
	heard := time.Now()
	cause := x.pump(r.Source, func(chunk []byte) ([]byte, error) {
		out, err := stream.Push(chunk)
		x.objects.watch(out)
		if len(out) == 0 && len(chunk) > 0 && time.Since(heard) > keepAliveEvery {
			out = []byte(": keep-alive\n\n")
		}
		if len(out) > 0 {
			heard = time.Now()
		}
		return out, err
	})
	switch who := x.whoEnded(cause, ""); {
	case who == codeClientLeft:
		if !stream.Ended() { // SDKs hang up as soon as they have read the last event
			x.record.Error = who
		}
		return errBroken
	case who == errStopping.Code:
		cause = dialect.NewFailure(errStopping.Status, errStopping.Code, errStopping.Message)
	case cause == io.EOF: //nolint:errorlint // the stream has had its last event
		r.Drain()
	case cause != nil:
		cause = r.Explain(cause)
	}
	last, cut := stream.Close(cause)
	x.objects.watch(last)
	if failure, ok := errors.AsType[dialect.Failure](cut); ok {
		x.record.Error = failure.Code
	} else if stream.Failed() {
		x.record.Error = dialect.CodeStreamFailed
	}
	if err := x.write(last); err != nil || cut == nil {
		return err
	}
	return errors.Join(x.control.Flush(), errBroken)
}

// whoEnded returns the code for a request that sluice's shutdown or its client ended, and otherwise the one given.
func (x *exchange) whoEnded(err error, otherwise string) string {
	switch cause := context.Cause(x.r.Context()); {
	case errors.Is(cause, errStopping):
		return errStopping.Code
	case cause != nil || errors.Is(err, errBroken):
		return codeClientLeft
	}
	return otherwise
}
