package telemetry

import (
	"cmp"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sluice-proxy/sluice/internal/audit"
	"github.com/sluice-proxy/sluice/internal/config"
)

// Evidence notes in records what left under one configuration.
type Evidence struct {
	// Config is the configuration's hash, or empty without an audit log.
	Config string

	key      *audit.Key // nil without an audit log
	payloads audit.Payloads
	observer *Observer
	complain rate.Sometimes
}

// Audit applies a configuration's audit settings from now on, and returns the Evidence for the requests that it serves.
func (o *Observer) Audit(c *config.Config, markerKey []byte) *Evidence {
	e := &Evidence{
		payloads: audit.Payloads{Folder: c.Audit.Payloads, Retention: time.Duration(c.Audit.PayloadRetention)},
		observer: o, complain: rate.Sometimes{Interval: complainEvery},
	}
	if c.Audit.Path != "" {
		e.Config, e.key = c.Hash(), audit.NewKey([]byte(cmp.Or(string(c.Audit.Key), string(markerKey))))
	}
	o.audit.setTarget(auditTarget{c.Audit.Path, e.key})
	if o.sweeper.stop(); e.payloads.Folder != "" {
		if err := e.payloads.Prepare(); err != nil {
			o.log.Error("payloads cannot be kept; check audit.payloads", zap.Error(err))
		}
		o.sweeper.start(e.payloads, o.log)
	}
	return e
}

// Sending notes a body that is about to leave. The payload is saved first, so that no crash can lose one that left.
// Call done with the provider's status, or with left false if no connection was made.
func (e *Evidence) Sending(r *Record, provider string, local bool, body [][]byte) (done func(status int, left bool)) {
	attempt := audit.Attempt{Provider: provider, Local: local}
	for _, piece := range body {
		attempt.Bytes += len(piece)
	}
	if e.key != nil {
		attempt.Hash = e.key.HashBody(body...)
	}
	if e.payloads.Folder != "" && !local && attempt.Bytes > 0 {
		var err error
		if attempt.Payload, err = e.payloads.Keep(r.ID, len(r.Sent)+1, body); err != nil {
			e.observer.metrics.payloadsLost.Inc()
			e.complain.Do(func() {
				e.observer.log.Error("payloads are being lost, and requests go on; free some disk space or check audit.payloads", zap.Error(err))
			})
		}
	}
	return func(status int, left bool) {
		if attempt.Status = status; left {
			r.Sent = append(r.Sent, attempt)
		} else if attempt.Payload != "" {
			e.payloads.Discard(attempt.Payload)
		}
	}
}

// A sweeper deletes old payloads in the background.
type sweeper struct {
	mu   sync.Mutex
	quit chan struct{} // nil unless it runs
}

func (s *sweeper) start(payloads audit.Payloads, log *zap.Logger) {
	s.mu.Lock()
	defer s.mu.Unlock()
	quit := make(chan struct{})
	s.quit = quit
	go func() {
		ticker := time.NewTicker(min(max(payloads.Retention/10, time.Second), time.Hour))
		defer ticker.Stop()
		for {
			if err := payloads.Sweep(); err != nil {
				log.Error("payloads past audit.payload_retention cannot be deleted", zap.Error(err))
			}
			select {
			case <-quit:
				return
			case <-ticker.C:
			}
		}
	}()
}

func (s *sweeper) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.quit != nil {
		close(s.quit)
		s.quit = nil
	}
}
