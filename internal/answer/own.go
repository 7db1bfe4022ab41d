package answer

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/translate"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// Error returns an error body in the dialect's envelope, so that SDKs raise it as usual.
func Error(dialect wire.Dialect, status int, code, message string) string {
	members := fmt.Sprintf(`"message":%s,"type":%q,"code":%q`, jsonscan.Quote(message), errorType(status), code)
	if dialect == wire.Messages {
		return `{"type":"error","error":{` + members + `}}`
	}
	return `{"error":{` + members + `,"param":null}}`
}

func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_error"
	case status == http.StatusForbidden:
		return "permission_error"
	case status == http.StatusNotFound:
		return "not_found_error"
	case status == http.StatusRequestEntityTooLarge:
		return "request_too_large"
	case status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case status >= http.StatusInternalServerError:
		return "api_error"
	}
	return "invalid_request_error"
}

func errorEvent(dialect wire.Dialect, message string) *event {
	const code = "upstream_stream_failed"
	body := Error(dialect, http.StatusBadGateway, code, message)
	switch dialect {
	case wire.Messages:
		return newEvent("error", body)
	case wire.Responses: // the API puts the fields at the top, but its SDKs raise only on an "error" member
		return typedEvent("error", fmt.Sprintf(`,"code":%q,"message":%s,"param":null,%s`, code, jsonscan.Quote(message), body[1:len(body)-1]))
	}
	return newEvent("", body)
}

// Say returns a finished answer that holds only text, whole or as a stream. It
// is written as a local model's, the simplest format, and translated.
func Say(dialect wire.Dialect, model, text string, stream bool) ([]byte, error) {
	request := fmt.Appendf(nil, `{"model":%s,"stream":%t,"messages":[{"role":"user","content":"-"}]}`, jsonscan.Quote(model), stream)
	if dialect == wire.Responses {
		request = fmt.Appendf(nil, `{"model":%s,"stream":%t,"input":"-"}`, jsonscan.Quote(model), stream)
	}
	exchange, err := translate.New(translate.Format(dialect), translate.Ollama, request, translate.Options{})
	if err != nil {
		return nil, err
	}
	said := fmt.Appendf(nil, `{"model":%s,"message":{"role":"assistant","content":%s},"done":true,"done_reason":"stop"}`+"\n", jsonscan.Quote(model), jsonscan.Quote(text))
	if !stream {
		return exchange.Answer(said)
	}
	return io.ReadAll(exchange.Stream(bytes.NewReader(said)))
}
