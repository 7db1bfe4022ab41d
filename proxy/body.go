package proxy

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/sluice-proxy/sluice/internal/refusal"
)

var (
	errEncoding = errors.New("unknown content encoding")
	errTooLarge = errors.New("too large")
)

// decoded returns the content of a request's or an answer's body.
func decoded(body io.Reader, h http.Header) (content io.ReadCloser, compressed bool, err error) {
	switch strings.ToLower(strings.Join(h.Values("Content-Encoding"), ",")) {
	case "", "identity":
		return io.NopCloser(body), false, nil
	case "gzip", "x-gzip":
		content, err = gzip.NewReader(body)
	case "deflate":
		content, err = zlib.NewReader(body)
	case "zstd":
		var d *zstd.Decoder
		if d, err = zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20), zstd.WithDecoderLowmem(true)); err == nil {
			content = d.IOReadCloser()
		}
	default:
		err = errEncoding
	}
	return content, true, err
}

// readAll reads at most limit bytes, of which expected, if known, are to come.
// reserve is asked before the buffer grows.
func readAll(r io.Reader, expected, limit int64, reserve func(int64) error) ([]byte, error) {
	var buf []byte
	size := expected + 1 // the spare byte sees the end without growing
	if expected < 0 {
		size = 4 << 10
	}
	for {
		if len(buf) == cap(buf) {
			size = min(size, limit+1)
			if err := reserve(size - int64(cap(buf))); err != nil {
				return nil, err
			}
			buf, size = append(make([]byte, 0, size), buf...), size*2
		}
		n, err := r.Read(buf[len(buf):cap(buf)])
		switch buf = buf[:len(buf)+n]; {
		case int64(len(buf)) > limit:
			return nil, errTooLarge
		case err == io.EOF: //nolint:errorlint // a reader's end is never wrapped
			return buf, nil
		case err != nil:
			return nil, err
		}
	}
}

// readBody reads the client's body once, within the limits on size, time and memory.
func (x *exchange) readBody() ([]byte, error) {
	limit, expected := x.Config.Limits.MaxBodyBytes, x.r.ContentLength
	if expected == 0 {
		return nil, nil
	}
	body, err := x.readContent(limit, expected)
	var tooLarge *http.MaxBytesError
	var refused *refusal.Error
	switch {
	case err == nil:
		return body, nil
	case errors.As(err, &refused):
	case errors.Is(err, errTooLarge) || errors.As(err, &tooLarge):
		refused = refusal.New(http.StatusRequestEntityTooLarge, "request_too_large", "the request is larger than limits.max_body_bytes (%d)", limit)
	case errors.Is(err, errEncoding):
		refused = refusal.New(http.StatusUnsupportedMediaType, "unsupported_encoding", "sluice reads bodies that are plain, gzip, deflate or zstd")
	case errors.Is(err, os.ErrDeadlineExceeded):
		refused = refusal.New(http.StatusRequestTimeout, "request_timeout", "the request's body did not arrive within limits.client_timeout")
	default:
		refused = refusal.BadRequest("invalid_request", "the request's body is cut short, or is not what its Content-Encoding says")
	}
	x.w.Header().Set("Connection", "close") // the rest of the body stays unread
	return nil, refused
}

func (x *exchange) readContent(limit, expected int64) ([]byte, error) {
	if expected > limit {
		return nil, errTooLarge
	}
	// A server that has no deadlines keeps its own time limits.
	_ = x.control.SetReadDeadline(time.Now().Add(time.Duration(x.Config.Limits.ClientTimeout)))
	content, compressed, err := decoded(http.MaxBytesReader(x.w, x.r.Body, limit), x.r.Header)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if compressed {
		expected = -1
	}
	body, err := readAll(content, expected, limit, x.reserve)
	if err == nil {
		// The connection is read on, to notice a client that hangs up. That must not time out.
		_ = x.control.SetReadDeadline(time.Time{})
	}
	return body, err
}

const memoryWait = 5 * time.Second

func (x *exchange) reserve(bytes int64) error {
	if !x.memory.TryAcquire(bytes) {
		ctx, cancel := context.WithTimeout(x.r.Context(), memoryWait)
		defer cancel()
		if x.memory.Acquire(ctx, bytes) != nil {
			e := refusal.New(http.StatusServiceUnavailable, "overloaded", "sluice holds as many request bodies as limits.max_bytes_in_flight allows; try again shortly")
			e.RetryAfter = time.Second
			return e
		}
	}
	x.reserved += bytes
	return nil
}

func (x *exchange) release() {
	x.memory.Release(x.reserved)
	x.reserved = 0
}
