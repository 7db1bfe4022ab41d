// Package refusal holds the errors that sluice itself answers with.
package refusal

import (
	"fmt"
	"net/http"
	"time"
)

// An Error is a request that sluice did not or could not serve. Its message says
// what to do next and holds none of the user's text.
type Error struct {
	Status  int
	Code    string
	Message string
	// RetryAfter, if not 0, is when the request is worth sending again.
	RetryAfter time.Duration
	// Final says that sending it again at once cannot help.
	Final bool
}

func (e *Error) Error() string { return e.Message }

// New returns a refusal that a retry may overcome, if its status says so.
func New(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// BadRequest refuses a request that has to change.
func BadRequest(code, format string, args ...any) *Error {
	return New(http.StatusBadRequest, code, format, args...)
}

// NoLocalModel refuses a request that needs a local model when there is none to be had.
func NoLocalModel(format string, args ...any) *Error {
	e := New(http.StatusServiceUnavailable, "local_model_unavailable", format, args...)
	e.Final = true
	return e
}
