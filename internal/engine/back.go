package engine

import (
	"cmp"
	"strings"

	"github.com/sluice-proxy/sluice/internal/answer"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/wire"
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

// Answer returns the way back from a model. It shares no memory with the
// request's body, which is free to go while the answer streams.
func (j *Job) Answer(t plan.Target, translated bool) *answer.Answer {
	req, vault := j.Request, j.Vault
	if t.Local { // it saw no markers
		vault = new(redact.Vault)
	} else {
		j.archive()
	}
	a := &answer.Answer{
		Dialect: req.Dialect, Restorer: redact.Restorer{Vault: vault}, Translated: translated,
		JSONOutput: req.JSONOutput, HideUsage: req.HidesUsage(), Choices: req.Root.Get("n").Int(),
		Resign: t.Local && !translated && req.Dialect == wire.Messages,
	}
	if req.Dialect == wire.Responses && (j.note(t) != "" || !vault.Empty()) {
		a.Instructions = strings.Clone(cmp.Or(req.Root.Get("instructions").Raw(), "null"))
	}
	g := j.newGuard(vault)
	if g.secrets {
		a.Restorer.Permit = g.permitInText
	}
	if req.Dialect.Converses() && (g.secrets || g.commands != "off") {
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
	stored := req.Dialect == wire.Other || req.Stored()
	if entries := j.Vault.Entries(); len(entries) > 0 && (stored || req.State != "" || req.Needs.Thinking) {
		archives.open(j.client.Credential).Keep(entries)
	}
	if req.State != "" || req.Dialect == wire.Other {
		if archive := archives.get(j.client.Credential); archive != nil {
			j.Vault.Recall = archive.Recall
		}
	}
}
