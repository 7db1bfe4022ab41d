package dialect

import (
	"fmt"
	"net/http"

	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// A Failure is an error as a client is told of it.
type Failure struct{ Type, Code, Message string }

// NewFailure returns the failure with the type that goes with a status.
func NewFailure(status int, code, message string) Failure {
	return Failure{errorType(status), code, message}
}

func (f Failure) Error() string { return f.Message }

// Members returns the members of an error object, which every dialect spells alike.
func (f Failure) Members() string {
	return fmt.Sprintf(`"message":%s,"type":%s,"code":%q`, jsonscan.Quote(f.Message), jsonscan.Quote(f.Type), f.Code)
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

// Say returns an answer to the request that holds only text, whole or as a stream.
func (r *Request) Say(text string) ([]byte, error) {
	a := translate.NewAnswer(&translate.Request{Model: r.Model})
	a.Say(translate.TextBlock, text)
	if a.Done = true; !r.Stream {
		return r.Dialect.Client.Write(a)
	}
	said := r.Dialect.Client.NewStream(a)
	if err := said.Write(); err != nil {
		return nil, err
	}
	return r.NewAnswer(nil).NewStream().Push(said.Out.Bytes()) // which drops the usage, unless it was asked for
}

// WithoutOverflow is [Dialect.ShownAs] for agents that take context_length_exceeded to mean that the conversation is too
// long for their own model. They hide the message and try to compact it, which sends the private text again.
func WithoutOverflow(status int, code string) (int, string) {
	if code == "context_length_exceeded" {
		code = "too_long_for_local_model"
	}
	return status, code
}
