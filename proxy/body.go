package proxy

import (
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/sluice-proxy/sluice/internal/httpbody"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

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
	case errors.Is(err, httpbody.ErrTooLarge) || errors.As(err, &tooLarge):
		refused = refusal.New(http.StatusRequestEntityTooLarge, "request_too_large", "the request is larger than limits.max_body_bytes (%d)", limit)
	case errors.Is(err, httpbody.ErrEncoding):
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
		return nil, httpbody.ErrTooLarge
	}
	// A server that has no deadlines keeps its own time limits.
	_ = x.control.SetReadDeadline(time.Now().Add(time.Duration(x.Config.Limits.ClientTimeout)))
	content, compressed, err := httpbody.Decode(http.MaxBytesReader(x.w, x.r.Body, limit), x.r.Header)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if compressed {
		expected = -1
	}
	body, err := httpbody.Read(content, expected, limit, x.memory.reserve)
	if err == nil {
		// The connection is read on, to notice a client that hangs up. That must not time out.
		_ = x.control.SetReadDeadline(time.Time{})
	}
	return body, err
}
