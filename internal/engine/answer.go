package engine

import (
	"context"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/guard"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/redact"
)

// Redactions returns how many distinct values a model gets as markers.
func (j *Job) Redactions(t plan.Target) int {
	if t.Local {
		return 0
	}
	n := 0
	for _, e := range j.Vault.Entries() {
		if e.Kind != redact.Literal {
			n++
		}
	}
	return n
}

// Answer returns the way back from a model. translation is nil if it speaks the client's dialect.
func (j *Job) Answer(ctx context.Context, t plan.Target, translation *dialect.Translation) *dialect.Answer {
	if j.observed != nil {
		return j.observedAnswer(ctx, translation)
	}
	req, vault := j.Request, j.Vault
	if t.Local { // it saw no markers
		vault = new(redact.Vault)
	} else {
		j.archive()
	}
	a := req.NewAnswer(translation)
	a.Restorer.Vault, a.Resign = vault, t.Local && translation == nil && req.Dialect.Converses()
	if t.Local && t.Moved { // the app asked for another model, and may show this name
		a.Model = t.Name()
	}
	if j.Draft.Note(t) != "" || !vault.Empty() {
		a.EchoedPrompt = strings.Clone(req.EchoedPrompt)
	}
	g := guard.New(ctx, j.engine.Config, req, j.Findings, vault)
	if j.Tally.guard = g; g.Secrets {
		a.Restorer.Permit = g.PermitInText
	}
	if req.Dialect.Converses() && g.ReviewsCalls() {
		a.Guard = g
	}
	if !vault.Empty() {
		a.Restorer.Restored = j.engine.memories.open(j.client.Credential).Remember
	}
	return a
}

// archive keeps the values of a conversation that the provider may store, and
// lets a request that continues one restore the markers of its earlier turns.
func (j *Job) archive() {
	req, archives := j.Request, j.engine.state.archives
	stored := req.Dialect.FreeForm || req.Stored
	if len(j.Vault.Entries()) > 0 && (stored || req.State != "" || req.Needs.Thinking) {
		archives.open(j.client.Credential).KeepAll(j.Vault)
	}
	if req.State != "" || req.Dialect.FreeForm {
		if archive := archives.get(j.client.Credential); archive != nil {
			archive.Lend(j.Vault)
		}
	}
}
