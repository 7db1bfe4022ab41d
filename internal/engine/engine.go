// Package engine takes a parsed request to the point where it can be sent: it
// decides, hides, governs and plans. It knows nothing of HTTP.
package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/provider"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/wire"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// An Engine is everything that follows from one configuration. It never changes:
// a reload builds another, so no cached finding outlives the rules that made it.
type Engine struct {
	Config    *config.Config
	Providers map[string]*provider.Provider
	Planner   *plan.Planner

	pipeline *router.Pipeline
	guard    string // the guard prompt
	key      []byte
	memories *perClient[redact.Memory]
	state    *ProcessState
}

// ProcessState is what a process keeps from one Engine to the next.
type ProcessState struct {
	// key makes markers where the configuration has none.
	key      config.Secret
	archives *perClient[redact.Archive]
	// KeyError says why the key could not be stored, and so lasts only as long as the process.
	KeyError error
}

// NewProcessState starts the state of a new process.
func NewProcessState() *ProcessState {
	return &ProcessState{archives: newPerClient[redact.Archive](256, 24*time.Hour)}
}

func (l *ProcessState) markerKey(c *config.Config) []byte {
	if c.Redact.Key != "" {
		return []byte(c.Redact.Key)
	}
	if l.key == "" {
		if l.key, l.KeyError = config.StoredMarkerKey(); l.KeyError != nil {
			l.key = config.Secret(rand.Text())
		}
	}
	return []byte(l.key)
}

// New builds the engine of a configuration, with custom routers beside its own.
func New(c *config.Config, state *ProcessState, custom ...router.Step) (*Engine, error) {
	e := &Engine{Config: c, state: state, key: state.markerKey(c), memories: newPerClient[redact.Memory](512, 24*time.Hour)}
	var err error
	if e.Providers, err = provider.NewAll(c); err != nil {
		return nil, err
	}
	if e.Planner, err = plan.New(c); err != nil {
		return nil, err
	}
	if e.guard, err = c.Prompt("guard"); err != nil {
		return nil, err
	}
	if e.pipeline, err = e.newPipeline(custom); err != nil {
		return nil, err
	}
	return e, nil
}

// A Client is who sent a request.
type Client struct {
	// Scope is the same for all requests under one entry of auth.keys.
	Scope string
	// Credential stands for the key that the request came with, sluice's or a provider's.
	Credential string
	// Anthropic says that it speaks Anthropic's API.
	Anthropic bool
}

// A Job is a request that has been decided on.
type Job struct {
	Request  *wire.Request
	Decision router.Decision
	// Findings are what is hidden from the cloud, for each of the request's texts.
	Findings [][]detect.Finding
	Vault    *redact.Vault
	// Reply, if not empty, answers the request in place of any model.
	Reply string
	// Tally goes on counting while the answer passes.
	Tally *Tally

	engine *Engine
	client Client
	draft  draft
}

// A Tally counts what happened to a request. It holds no text.
type Tally struct {
	Kinds   map[string]int
	Actions []string
	cacheCounts
}

// Decide runs a request through the pipeline and prepares its edits. A blocked
// request is a Job too; its Plan refuses it. Errors are refusals or the context's.
func (e *Engine) Decide(ctx context.Context, req *wire.Request, client Client) (*Job, error) {
	job := &Job{Request: req, Vault: redact.NewVault(e.key, client.Scope), Tally: new(Tally), engine: e, client: client}
	view := req.Request
	if !req.CanWithhold() {
		view.Turn = min(view.Turn, 1) // no turn counts as an earlier one
	}
	job.Tally.long = len(req.Messages) > 2 || len(req.Tools) > 0
	var err error
	job.Decision, err = e.pipeline.Route(withCounts(ctx, &job.Tally.cacheCounts), &view)
	if refused := new(refusal.Error); err != nil && ctx.Err() == nil && !errors.As(err, &refused) {
		err = refusal.New(http.StatusServiceUnavailable, "detection_failed", "nothing was sent, because %v", err)
	}
	if err != nil {
		return nil, err
	}
	if !req.Dialect.Generates() {
		job.Decision.Tier = ""
	}
	job.hide()
	job.govern()
	return job, nil
}

// Plan picks the job's models. With fixed, it keeps the one that the client named.
func (j *Job) Plan(ctx context.Context, fixed bool) (plan.Plan, error) {
	if j.Decision.Block {
		return plan.Plan{}, refusal.New(http.StatusForbidden, "blocked", "sluice blocked this request (%s)", j.Decision.Reason)
	}
	q := plan.Query{Request: j.Request, Decision: j.Decision, Default: j.engine.Planner.DefaultProvider(j.client.Anthropic), Fixed: fixed}
	if j.Decision.Confidence > 0 { // a tier that was chosen outright is not second-guessed
		q.TierOf = func(turn int) router.Tier {
			earlier := j.Request.Request
			earlier.Turn = turn
			d, _ := router.Complexity{Bias: j.engine.Config.Routing.Bias}.Route(ctx, &earlier) // it never fails
			return d.Tier
		}
	}
	return j.engine.Planner.Plan(q)
}
