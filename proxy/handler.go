package proxy

import (
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/other"
	"github.com/sluice-proxy/sluice/internal/telemetry"
)

// handler wraps what every route does around serve: admit, refuse, record. d is nil on a route without a dialect of its own.
func (s *Server) handler(route string, d *dialect.Dialect, serve func(*exchange) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.active.Add(1)
		defer s.active.Add(-1)
		now := s.current.Load()
		x := &exchange{
			snapshot: now, Engine: now.Engine, log: s.log, owners: s.owners, r: r, dialect: d, memory: now.newReservation(r.Context()),
			output: output{w: w, control: http.NewResponseController(w), timeout: time.Duration(now.Config.Limits.ClientTimeout), isHTTP2: r.ProtoMajor > 1},
			record: telemetry.Record{Time: time.Now(), ID: newID(), Route: route, TraceParent: r.Header.Get("Traceparent")},
		}
		if d == nil {
			x.dialect = other.For(r)
		}
		w.Header().Set("X-Sluice-Request-Id", x.record.ID)

		err := s.admit(x, serve)
		x.memory.release()
		if err != nil && x.status == 0 {
			x.refuse(err)
			err = nil
		}
		s.observe(x.finish())
		if err != nil {
			// Breaking the connection keeps half an answer from looking whole.
			panic(http.ErrAbortHandler)
		}
	}
}

// admit serves a request that may be served.
func (s *Server) admit(x *exchange, serve func(*exchange) error) (err error) {
	defer func() {
		if recover() != nil { // its value might hold user text
			s.log.Error("panic", zap.String("id", x.record.ID), zap.ByteString("stack", debug.Stack()))
			err = errors.New("panic")
		}
	}()
	invited, preflight := x.allowOrigin(x.w.Header(), x.r)
	switch {
	case preflight:
		x.begin(http.StatusNoContent)
		return nil
	case s.draining.Load():
		return errStopping
	}
	if x.caller, err = x.identify(x.r, invited); err != nil {
		return err
	}
	if x.caller.who != nil {
		x.Engine, x.r = x.Team(x.caller.who.Team), x.withoutOwnKey(x.r)
	}
	if err := checkRoute(x.r); err != nil {
		return err
	}
	return serve(x)
}

func newID() string {
	var id [12]byte
	for i := range id {
		id[i] = byte(rand.Uint32())
	}
	return hex.EncodeToString(id[:])
}
