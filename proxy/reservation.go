package proxy

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

const memoryWait = 5 * time.Second

// A reservation is one request's share of limits.max_bytes_in_flight.
type reservation struct {
	ctx  context.Context
	pool *semaphore.Weighted
	// most is as much as one request is counted for. Any request that is within the
	// other limits can then be served, and beside others.
	most, held int64
}

// newPool returns the memory that requests share. However low the limit, the largest body must fit.
func newPool(l config.Limits) *semaphore.Weighted {
	return semaphore.NewWeighted(max(l.MaxBytesInFlight, l.MaxBodyBytes+1))
}

func (s *snapshot) newReservation(ctx context.Context) reservation {
	return reservation{ctx: ctx, pool: s.memory, most: max(s.Config.Limits.MaxBytesInFlight/2, s.Config.Limits.MaxBodyBytes+1)}
}

func (r *reservation) reserve(bytes int64) error {
	if bytes = min(bytes, r.most-r.held); bytes > 0 && !r.pool.TryAcquire(bytes) {
		ctx, cancel := context.WithTimeout(r.ctx, memoryWait)
		defer cancel()
		if r.pool.Acquire(ctx, bytes) != nil {
			e := refusal.New(http.StatusServiceUnavailable, "overloaded", "sluice holds as much in memory as limits.max_bytes_in_flight allows; try again shortly")
			e.RetryAfter = time.Second
			return e
		}
	}
	r.held += bytes
	return nil
}

func (r *reservation) release() {
	r.pool.Release(r.held)
	r.held = 0
}
