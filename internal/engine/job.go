package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/guard"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// stages is the way of every request. Each reads what the earlier ones left in the Job, and adds to it.
// A stage that adds text to a request belongs before decide, so that the text is scanned, or scans it itself as recall does.
var stages = []func(context.Context, *Job) error{readFiles, decide, recall, hide, withhold, govern, chooseModels, quoteNotes, convertForLocal}

// Prepare takes a request through the stages. A request that is blocked, or that no model can
// serve, is a Job too, with a Refusal. Errors are refusals or the context's.
func (e *Engine) Prepare(ctx context.Context, req *dialect.Request, client Client) (*Job, error) {
	req.Client, req.Team = client.Name, e.team
	job := &Job{Request: req, Vault: e.newVault(req, client), Tally: new(Tally), engine: e, client: client}
	for _, stage := range stages {
		if err := cmp.Or(stage(ctx, job), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return job, nil
}

// A Client is who sent a request.
type Client struct {
	// Name is its name in auth.keys or in its token, if it has one.
	Name string
	// Scope is the same for all requests of one team, or of one client that has no team.
	Scope string
	// Credential stands for the key that the request came with, sluice's or a provider's.
	Credential string
	// KeepsModel says that it asks about the model that it named, so that no cheaper one will do.
	KeepsModel bool
	// Memory is its space in long-term memory, or nil if that is off.
	Memory *memory.Space
}

// A Job is a request and what the stages have made of it.
type Job struct {
	Request  *dialect.Request
	Decision router.Decision
	// Findings are what is hidden from the cloud, for each of the request's texts.
	Findings [][]detect.Finding
	Vault    *redact.Vault
	Draft    upstream.Draft
	// Reply, if not empty, answers the request in place of any model.
	Reply string
	// Plan says where the request goes, unless Refusal says why it goes nowhere.
	Plan    plan.Plan
	Refusal error
	Tally   *Tally

	engine *Engine
	client Client
	// hidden is Findings plus text that only looks like a marker: all that gets a marker. It is nil if nothing does.
	hidden [][]detect.Finding
	// documents holds what was read of each of the request's files. converted counts those that the cloud gets in another form.
	documents []extract.Document
	converted int
	// withheld holds the ranges of each text that become a notice, notices their edits, and withheldIn each one's message.
	withheld   map[int][]detect.Finding
	notices    []jsonscan.Edit
	withheldIn []int
	// recalled is nil unless memory has a part in the request.
	recalled *recollection
	// observed is nil unless the request is only observed.
	observed *observation
}

// A Tally counts what happened to a request, for its record. It outlives the Job.
type Tally struct {
	Kinds map[string]int
	cacheCounts

	actions []string
	guard   *guard.Guard
}

// Actions lists what the governor did to the request, and the guard to its answer.
func (t *Tally) Actions() []string {
	if t.guard == nil {
		return t.actions
	}
	return slices.Concat(t.actions, t.guard.Actions)
}

func (t *Tally) note(action string) {
	if !slices.Contains(t.actions, action) {
		t.actions = append(t.actions, action)
	}
}
