package upstream

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	failuresToSkip = 3
	skipFor        = 20 * time.Second
	maxPause       = 10 * time.Minute
	maxPauses      = 4096
)

// health knows whether a provider is worth trying. It only orders the choices:
// a request whose every model looks unwell is sent all the same.
type health struct {
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
	paused  *pauses
}

type pauses struct {
	sync.RWMutex
	until map[quota]time.Time
}

// A quota is what a provider's rate limit applies to.
type quota struct {
	Model string
	// Credential tells apart the clients that bring their own keys.
	Credential string
}

func newHealth() health {
	return health{
		breaker: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
			Timeout:     skipFor,
			ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= failuresToSkip },
		}),
		paused: &pauses{until: map[quota]time.Time{}},
	}
}

// Failing reports whether the latest call to the provider failed.
func (h health) Failing() bool {
	return h.breaker.State() != gobreaker.StateClosed || h.breaker.Counts().ConsecutiveFailures > 0
}

// ready reports whether the provider neither keeps failing nor has asked for a pause.
func (h health) ready(q quota) bool {
	h.paused.RLock()
	defer h.paused.RUnlock()
	until, paused := h.paused.until[q]
	return h.breaker.State() != gobreaker.StateOpen && (!paused || time.Now().After(until))
}

// report notes how a call went: failure is nil if the provider answered well.
func (h health) report(failure error) {
	if done, err := h.breaker.Allow(); err == nil {
		done(failure)
	}
}

// pause honours an answer's Retry-After.
func (h health) pause(q quota, answer http.Header) {
	var wait time.Duration
	if ms, err := strconv.ParseFloat(answer.Get("Retry-After-Ms"), 64); err == nil {
		wait = time.Duration(ms * float64(time.Millisecond))
	} else if seconds, err := strconv.ParseFloat(answer.Get("Retry-After"), 64); err == nil {
		wait = time.Duration(seconds * float64(time.Second))
	} else if date, err := http.ParseTime(answer.Get("Retry-After")); err == nil {
		wait = time.Until(date)
	}
	if wait <= 0 {
		return
	}
	h.paused.Lock()
	defer h.paused.Unlock()
	if len(h.paused.until) >= maxPauses {
		clear(h.paused.until)
	}
	h.paused.until[q] = time.Now().Add(min(wait, maxPause))
}
