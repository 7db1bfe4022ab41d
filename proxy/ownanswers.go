package proxy

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

const statusClientLeft, codeClientLeft = 499, "client_left"

// say answers in place of a model.
func (x *exchange) say(job *engine.Job) error {
	body, err := job.Request.Say(job.Reply)
	if err != nil {
		return err
	}
	x.w.Header().Set("Content-Type", "application/json")
	if job.Request.Stream {
		x.w.Header().Set("Content-Type", "text/event-stream")
	}
	x.setHeader("X-Sluice-Reason", "governor: loop; "+x.record.Reason)
	x.begin(http.StatusOK)
	return x.write(body)
}

// refuse answers with sluice's own error, in the client's dialect.
func (x *exchange) refuse(err error) {
	var refused *refusal.Error
	switch {
	case errors.Is(context.Cause(x.r.Context()), errStopping):
		refused = errStopping
	case errors.As(err, &refused):
	case x.r.Context().Err() != nil && errors.Is(err, context.Canceled):
		refused = refusal.New(statusClientLeft, codeClientLeft, "the client hung up")
	default:
		refused = refusal.New(http.StatusInternalServerError, "internal_error", "sluice failed on this request; please report it with its X-Sluice-Request-Id")
	}
	h := x.w.Header()
	if refused.RetryAfter > 0 {
		h.Set("Retry-After", strconv.Itoa(int(math.Ceil(refused.RetryAfter.Seconds()))))
	}
	if refused.Final {
		h.Set("X-Should-Retry", "false")
	}
	x.record.Error = refused.Code
	_ = x.answerJSON(refused.Status, x.dialect.Error(dialect.NewFailure(refused.Status, refused.Code, refused.Message))) // always nil
}
