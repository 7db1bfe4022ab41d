package proxy

import (
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// An exchange is one request on its way through the proxy.
type exchange struct {
	*snapshot
	w       http.ResponseWriter
	r       *http.Request
	control *http.ResponseController
	dialect wire.Dialect

	account  *client // nil without auth.keys
	client   engine.Client
	reserved int64 // of the snapshot's memory
	readAt   time.Time
	deadline time.Time // of writes to the client

	record       telemetry.Record
	tally        *engine.Tally
	promptTokens int // an estimate
}

// errBroken ends an answer that has begun and cannot be finished.
var errBroken = errors.New("the answer broke off")

func (s *Server) handler(route string, dialect wire.Dialect, serve func(*exchange) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{snapshot: s.current.Load(), w: w, r: r, control: http.NewResponseController(w), dialect: dialect}
		x.record = telemetry.Record{Time: time.Now(), ID: newID(), Route: route, TraceParent: r.Header.Get("Traceparent")}
		x.client.Anthropic = dialect == wire.Messages ||
			dialect == wire.Other && (r.Header.Get("Anthropic-Version") != "" || strings.HasPrefix(r.URL.Path, "/v1/messages"))
		w.Header().Set("X-Sluice-Request-Id", x.record.ID)

		err := s.attempt(x, serve)
		x.release()
		if err != nil && x.record.Status == 0 {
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

func (s *Server) attempt(x *exchange, serve func(*exchange) error) (err error) {
	defer func() {
		if recover() != nil { // its value might hold user text
			s.log.Error("panic", zap.String("id", x.record.ID), zap.ByteString("stack", debug.Stack()))
			err = errors.New("panic")
		}
	}()
	if answered, err := x.admit(); answered || err != nil {
		return err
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

// proxy is a request's way: read, decide, plan, send, relay.
func (x *exchange) proxy() error {
	job, err := x.decide()
	if err != nil {
		return err
	}
	plan, err := job.Plan(x.r.Context(), false)
	if err != nil {
		return err
	}
	if job.Reply != "" {
		return x.say(job)
	}
	reply, err := x.send(job, plan)
	if err != nil {
		return err
	}
	x.release()
	return x.relay(reply)
}

// decide reads the body and runs it through the pipeline.
func (x *exchange) decide() (*engine.Job, error) {
	body, err := x.readBody()
	if err != nil {
		return nil, err
	}
	x.readAt = time.Now()
	var req *wire.Request
	if x.dialect == wire.Other {
		req, err = wire.ParseOther(x.r.Header.Get("Content-Type"), body)
	} else {
		req, err = wire.Parse(x.dialect, body)
	}
	if err != nil {
		return nil, refusal.BadRequest("invalid_request", "%v", err)
	}
	if req.SoFar, err = headerOverrides(x.r.Header); err != nil {
		return nil, err
	}
	req.Header = publicHeaders(x.r.Header)

	job, err := x.Decide(x.r.Context(), req, x.client)
	if err != nil {
		return nil, err
	}
	d := job.Decision
	x.tally, x.promptTokens = job.Tally, req.Tokens()
	x.record.Level, x.record.Tier, x.record.Reason, x.record.Stream = d.Level.String(), string(d.Tier), d.Reason, req.Stream
	x.setHeader("X-Sluice-Level", x.record.Level)
	x.setHeader("X-Sluice-Tier", x.record.Tier)
	x.setHeader("X-Sluice-Reason", d.Reason)
	x.setHeader("X-Sluice-Redactions", "0")
	return job, nil
}
