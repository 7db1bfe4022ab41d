package engine

import (
	"slices"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/router"
)

// A private answer is one that a local model wrote with an S3 record in view. It usually comes back in its own turn.
// A stray one comes back elsewhere: at the start of a history that the client has shortened, as the result of a
// subagent, or as a text to embed or to read aloud.

func (r *recollection) holdsPrivateAnswer() bool {
	return len(r.strays) > 0 || slices.ContainsFunc(r.Turns, func(t memory.Turn) bool { return t.Private })
}

// findStrays returns the texts that hold a stray answer.
func (r *recollection) findStrays(req *dialect.Request) (strays []int) {
	// What stands before the user's first words is the rest of a turn, and is private as a whole if any part is.
	var rest []int
	restIsPrivate := slices.ContainsFunc(req.Calls, func(call *dialect.Call) bool {
		return call.Turn == 0 && r.space.IsPrivateAnswer(call.Arguments, true)
	})
	for i := range req.Texts {
		switch t := &req.Texts[i]; {
		case t.Value == "" || t.Source == router.Definition || t.Turn > 0 && r.Turns[t.Turn-1].Private:
		case t.Turn == 0 && (dialect.ByModel(t) || t.Source == router.ToolResult):
			rest, restIsPrivate = append(rest, i), restIsPrivate || r.space.IsPrivateAnswer(t.Value, t.Source == router.Assistant)
		case r.space.IsPrivateAnswer(t.Value, false):
			strays = append(strays, i)
		}
	}
	if restIsPrivate {
		return append(strays, rest...)
	}
	return strays
}

// withholdPrivateAnswers leaves out the private turns and the stray answers. If one of them
// cannot be left out, such as the turn that is under way, the request becomes S3.
func (j *Job) withholdPrivateAnswers(r *recollection) {
	const reason = "memory: an answer drew on S3 records"
	d, req := &j.Decision, j.Request
	if d.Level == router.S3 || !r.holdsPrivateAnswer() {
		return
	}
	extents := req.Withholdable()
	if !req.CanWithhold() || req.Turn > 0 && r.Turns[req.Turn-1].Private || slices.ContainsFunc(r.strays, func(i int) bool { return extents[i] == 0 }) {
		d.Level, d.Model, d.Reason = router.S3, "", reason
		return
	}
	for i, t := range r.Turns {
		if t.Private {
			d.PrivateTurns = append(slices.Clip(d.PrivateTurns), i+1)
		}
	}
	for _, i := range r.strays {
		req.Texts[i].Withhold = router.Whole
		d.Private = append(slices.Clip(d.Private), router.Finding{Text: i, Finding: detect.Finding{End: len(req.Texts[i].Value), Rule: "memory"}})
	}
	d.Reason = reason + ", and is withheld; " + d.Reason
}
