package upstream

import (
	"context"
	"net/http"
	"time"

	"github.com/sluice-proxy/sluice/internal/refusal"
)

// queue bounds the requests that a local provider works on, and those that wait for it.
type queue struct {
	slots, room chan struct{}
}

// Enter waits for a turn, and returns the function that ends it.
func (q queue) Enter(ctx context.Context) (leave func(), err error) {
	if q.slots == nil {
		return func() {}, nil
	}
	select {
	case q.room <- struct{}{}:
	default:
		e := refusal.New(http.StatusTooManyRequests, "local_model_busy", "the local model's queue is full; try again shortly, or raise local.queue")
		e.RetryAfter = 5 * time.Second
		return nil, e
	}
	select {
	case q.slots <- struct{}{}:
		return func() { <-q.slots; <-q.room }, nil
	case <-ctx.Done():
		<-q.room
		return nil, context.Cause(ctx)
	}
}
