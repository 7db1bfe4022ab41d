package proxy

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// The note methods put each fact into the request's record, and into the answer's headers.

func (x *exchange) noteDecision(job *engine.Job) {
	d, r := job.Decision, &x.record
	x.tally, r.Level, r.Tier, r.Reason, r.Stream = job.Tally, d.Level.String(), string(d.Tier), d.Reason, job.Request.Stream
	if len(job.Plan.Targets) > 0 {
		r.Host = job.Plan.Targets[0].Host
	}
	x.setHeader("X-Sluice-Level", r.Level)
	x.setHeader("X-Sluice-Tier", r.Tier)
	x.setHeader("X-Sluice-Reason", r.Reason)
	x.setHeader("X-Sluice-Redactions", "0")
	r.Unscanned = job.Unscanned()
	x.setCount("X-Sluice-Unscanned", r.Unscanned)
	x.setHeader("X-Sluice-Unscanned-Reason", job.WhyUnscanned())
	x.noteWithheld(job)
}

// setCount sets a header that is absent for none.
func (x *exchange) setCount(name string, n int) {
	if n > 0 {
		x.setHeader(name, strconv.Itoa(n))
	}
}

func (x *exchange) noteAttempts(a upstream.Attempts) {
	if x.record.Failovers = a.Failovers; !a.Began.IsZero() {
		x.record.Added = a.Began.Sub(x.readAt)
	}
}

func (x *exchange) noteSending(t plan.Target, body [][]byte) (done func(status int, left bool)) {
	return x.evidence.Sending(&x.record, t.Provider, x.Providers[t.Provider].Local, body)
}

func (x *exchange) noteReply(job *engine.Job, reply *upstream.Reply) {
	t, r := reply.Target, &x.record
	r.Requested, r.Model, r.Unlisted = recordedName(job.Plan.Named), recordedName(t), !t.Known && !t.Moved
	r.Host = t.Host
	maps.Copy(x.w.Header(), reply.Header)
	x.setHeader("X-Sluice-Model", t.Name())
	if !r.Observed { // then the record has what would have been replaced, and the header says that nothing was
		r.Redactions = job.Redactions(t)
		x.setHeader("X-Sluice-Redactions", strconv.Itoa(r.Redactions))
	}
	x.setHeader("X-Sluice-Unrestored", job.Unrestored(t))
	r.Converted = job.Converted(t)
	x.setCount("X-Sluice-Converted", r.Converted)
	if shadow := job.Plan.Shadow; shadow != nil {
		r.Shadow = shadow.Name()
		x.setHeader("X-Sluice-Shadow", r.Shadow)
	}
	if reply.Translation != nil {
		x.setHeader("X-Sluice-Omitted", strings.Join(reply.Translation.Omitted(), ", "))
	}
}

// finish completes the request's record.
func (x *exchange) finish() *telemetry.Record {
	r := x.record
	r.Config = x.evidence.Config
	if r.Status, r.Duration = x.status, time.Since(r.Time); !x.firstByte.IsZero() {
		r.FirstToken = x.firstByte.Sub(r.Time)
	}
	if t := x.tally; t != nil {
		r.Findings, r.Actions, r.CacheHits, r.CacheMisses = t.Kinds, t.Actions(), int(t.CacheHits.Load()), int(t.CacheMisses.Load())
	}
	if who := x.caller.who; who != nil {
		r.Client, r.Team = who.Name, who.Team
	}
	return &r
}

// recordedName is a model's name, unless a client put something else in its place.
func recordedName(t plan.Target) string {
	if t.Known || t.Moved || t.Model == plan.Auto {
		return t.Name()
	}
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' }
	found, err := detect.Builtin().Detect(context.Background(), t.Model)
	if err != nil || len(found) > 0 || len(t.Model) > 80 || t.Model == "" || strings.ContainsFunc(t.Model, isOdd) {
		return t.Provider + "/other"
	}
	return t.Name()
}
