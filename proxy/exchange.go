package proxy

import (
	"context"
	"encoding/hex"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/answer"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/wire"
	"github.com/sluice-proxy/sluice/router"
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

	record telemetry.Record
	tally  *engine.Tally
}

// errBroken ends an answer that has begun and cannot be finished.
var errBroken = errors.New("the answer broke off")

const statusClientLeft = 499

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
	if req.SoFar, err = wishes(x.r.Header); err != nil {
		return nil, err
	}
	req.Header = publicHeaders(x.r.Header)

	job, err := x.Decide(x.r.Context(), req, x.client)
	if err != nil {
		return nil, err
	}
	d := job.Decision
	x.tally = job.Tally
	x.record.Level, x.record.Tier, x.record.Reason, x.record.Stream = d.Level.String(), string(d.Tier), d.Reason, req.Stream
	x.setHeader("X-Sluice-Level", x.record.Level)
	x.setHeader("X-Sluice-Tier", x.record.Tier)
	x.setHeader("X-Sluice-Reason", d.Reason)
	x.setHeader("X-Sluice-Redactions", "0")
	return job, nil
}

// wishes reads the level and tier that a client asks for. A misspelt level is
// refused: ignoring it would send to the cloud what was meant to stay.
func wishes(h http.Header) (d router.Decision, err error) {
	for _, name := range h.Values("X-Sluice-Level") {
		level, ok := router.ParseLevel(name)
		if d.Level = max(d.Level, level); !ok && name != "" {
			return d, refusal.BadRequest("invalid_header", "X-Sluice-Level must be S1, S2 or S3")
		}
	}
	if name := h.Get("X-Sluice-Tier"); name != "" {
		var ok bool
		if d.Tier, ok = router.ParseTier(name); !ok {
			return d, refusal.BadRequest("invalid_header", "X-Sluice-Tier must be SIMPLE, MEDIUM, COMPLEX, RESEARCH or REASONING")
		}
	}
	return d, nil
}

// setHeader keeps a value to printable ASCII, which every client can read.
func (x *exchange) setHeader(name, value string) {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		value = strings.Trim(strconv.QuoteToASCII(value), `"`)
	}
	if value != "" {
		x.w.Header()[name] = []string{value}
	}
}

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

// finish completes the request's record.
func (x *exchange) finish() *telemetry.Record {
	r := x.record
	r.Duration = time.Since(r.Time)
	if t := x.tally; t != nil {
		r.Findings, r.Actions, r.CacheHits, r.CacheMisses = t.Kinds, t.Actions, int(t.CacheHits.Load()), int(t.CacheMisses.Load())
	}
	if x.account != nil && r.Cost != nil {
		x.account.spend(*r.Cost)
	}
	return &r
}
