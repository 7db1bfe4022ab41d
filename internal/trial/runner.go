// Package trial checks routing on live traffic. Once a sampled request has its answer, the other model of its pair
// answers it too, and a judge compares the two. Start at [Runner.Sample].
//
// A trial works only on the request as the cloud may see it, and on answers whose markers were never restored.
package trial

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/quota"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/router"
)

// These bound the memory of trials, which limits.max_bytes_in_flight does not count.
const mostAtOnce, largestRequest, largestAnswer = 16, 2 << 20, 8 << 20

// A Runner runs a process's trials, and keeps their verdicts across reloads.
type Runner struct {
	store   *store.Store // may be nil
	log     *zap.Logger
	observe func(*telemetry.Record)

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	sharing sync.Once
	writing sync.Mutex // to trials.path
	storing sync.Mutex // keeps a refresh from undoing a verdict on its way to the store
	remind  rate.Sometimes

	mu       sync.Mutex
	underWay int
	verdicts map[store.Subject]string
}

// NewRunner returns a runner that hands each trial's record to observe. It starts nothing.
func NewRunner(s *store.Store, log *zap.Logger, observe func(*telemetry.Record)) *Runner {
	r := &Runner{store: s, log: log, observe: observe, remind: rate.Sometimes{Interval: time.Hour}, verdicts: map[store.Subject]string{}}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Close cuts the trials under way short, and waits until they are charged and recorded.
func (r *Runner) Close() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.running.Wait()
}

// A Candidate is a request whose answer has begun.
type Candidate struct {
	Engine *engine.Engine
	Client engine.Client
	Job    *engine.Job
	Sent   *upstream.Request
	// Accounts are all that pay for a trial: that of trials.daily_budget, and the client's own.
	Accounts quota.Accounts
	Evidence *telemetry.Evidence
	// Record is the start of the trial's record, and RequestID the ID of the request's own.
	Record    telemetry.Record
	RequestID string
}

// Sample picks a request for a trial, or returns nil. It copies the reply as that is read. [Trial.Finish] must follow.
func (r *Runner) Sample(c Candidate, reply *upstream.Reply) *Trial {
	settings, job := c.Engine.Config, c.Job
	if rand.Float64() >= settings.Trials.SampleRate || settings.Privacy.Observes() || job.Decision.Level == router.S3 ||
		reply.Status != http.StatusOK || len(job.Request.AsSent()) > largestRequest || !job.Request.IsRepeatable() {
		return nil
	}
	// A local model saw the real values and its own earlier reasoning, and its answer may hold them in any form.
	if reply.Target.Local && len(job.Draft.Markers)+len(job.Request.Thoughts) > 0 {
		return nil
	}
	pair, hasPair := job.Pair()
	other, inPair := pair.Other(reply.Target)
	judge := pair.Strong
	if settings.Trials.Judge != "" {
		judge = c.Engine.Planner.Target(settings.Trials.Judge)
	}
	if !hasPair || !inPair || !judge.Priced || c.Engine.Planner.Permit(judge) != nil || c.Engine.Planner.Permit(other) != nil ||
		!c.Sent.HasKeyFor(c.Engine.Providers[judge.Provider]) || c.Engine.Providers[other.Provider].Failing() {
		return nil
	}
	other.Moved, judge.Moved = true, true // so that the requests' parameters are fitted to them

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.underWay == mostAtOnce {
		return nil
	}
	r.underWay++
	sent := *c.Sent
	sent.HTTP = sent.HTTP.Clone(r.ctx)
	sent.HTTP.Header.Del("Idempotency-Key") // the provider would give the first answer again
	c.Sent = &sent
	return &Trial{Candidate: c, runner: r, pair: pair, other: other, judge: judge, served: record(reply)}
}

// Finish starts the trial in the background, if the client got its whole answer. t may be nil.
func (t *Trial) Finish(delivered bool) {
	if t == nil {
		return
	}
	r := t.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	if !delivered || r.ctx.Err() != nil {
		r.underWay--
		return
	}
	r.running.Go(func() {
		defer func() {
			if recover() != nil { // its value might hold user text
				r.log.Error("a trial panicked", zap.String("request", t.RequestID), zap.Stack("stack"))
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			r.underWay--
		}()
		t.run()
	})
}
