package proxy

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/sluice-proxy/sluice/internal/answer"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/wire"
)

const statusClientLeft = 499

// say answers in place of a model.
func (x *exchange) say(job *engine.Job) error {
	req := job.Request
	body, err := answer.Say(req.Dialect, req.Model, job.Reply, req.Stream)
	if err != nil {
		return err
	}
	x.w.Header().Set("Content-Type", "application/json")
	if req.Stream {
		x.w.Header().Set("Content-Type", "text/event-stream")
		body, _ = (&answer.Answer{Dialect: req.Dialect, HideUsage: req.HidesUsage()}).NewStream().Push(body) // only a huge event fails
	}
	x.setHeader("X-Sluice-Reason", "governor: loop; "+x.record.Reason)
	x.begin(http.StatusOK)
	return x.write(body)
}

func (x *exchange) answerJSON(status int, body string) error {
	x.record.Status = status
	x.extendDeadline()
	writeJSON(x.w, status, body)
	return nil
}

// refuse answers with sluice's own error, in the client's dialect.
func (x *exchange) refuse(err error) {
	var refused *refusal.Error
	switch {
	case errors.As(err, &refused):
	case x.r.Context().Err() != nil && errors.Is(err, context.Canceled):
		refused = refusal.New(statusClientLeft, "client_left", "the client hung up")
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
	_ = x.answerJSON(refused.Status, answer.Error(x.envelope(), refused.Status, refused.Code, refused.Message)) // always nil
}

// envelope is the dialect whose errors the client reads.
func (x *exchange) envelope() wire.Dialect {
	if x.client.Anthropic {
		return wire.Messages
	}
	return x.dialect
}
