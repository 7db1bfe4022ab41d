package engine

import (
	"context"
	"slices"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/complexity"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// Memory is recalled after decide, so that no note can change where a request goes. Each note has been through the
// same routers on its own, and joins the request's texts before hide, so that its values are replaced like any other.

// A recollection is what memory knows of a job, and has added to it.
type recollection struct {
	*memory.Conversation
	space *memory.Space
	turns []spokenTurn // one for each of the Conversation's
	// strays are the texts that hold a private answer, and are in no private turn.
	strays []int
	// localPlan is set if S3 records could be recalled. The request must then keep to it.
	localPlan *plan.Plan
}

// A spokenTurn says where a turn's words and notes are among the request's texts.
type spokenTurn struct {
	message int // that its words begin in
	words   []textSpan
	notes   []int
}

type textSpan struct{ text, start, end int }

// recall keeps private answers off the cloud, and fetches each turn's notes.
func recall(ctx context.Context, j *Job) error {
	req := j.Request
	if j.client.Memory == nil || j.client.Memory.IsIdle() || j.Decision.Block {
		return nil
	}
	r := &recollection{space: j.client.Memory}
	r.Conversation = r.space.Conversation(req.Root.Get("previous_response_id").Raw()+req.Root.Get("conversation").Raw(), r.read(req))
	r.Resume(ctx)
	r.strays = r.findStrays(req)
	if r.space.Name == "" && !r.holdsPrivateAnswer() {
		return nil
	}
	if !j.staysLocal(ctx) {
		j.withholdPrivateAnswers(r)
	}
	if !req.Dialect.Converses() || req.Turn == 0 { // there is no turn to give notes to, or to remember
		return nil
	}
	if j.recalled = r; j.staysLocal(ctx) {
		r.localPlan = new(j.Plan)
		if len(r.strays) > 0 { // the model reads them
			r.Turns[req.Turn-1].Private = true
		}
	}
	if j.Refusal != nil {
		return nil //nolint:nilerr // the job carries it
	}
	r.Recall(ctx, r.localPlan != nil, func(turn int) bool {
		return j.Decision.Level < router.S3 && slices.Contains(j.Decision.PrivateTurns, turn+1)
	})
	for i := range r.Turns {
		for _, note := range r.Turns[i].Notes {
			at := req.AddPassage(note.Text, r.turns[i].message, i+1)
			r.turns[i].notes = append(r.turns[i].notes, at)
			for _, f := range note.Findings {
				j.Decision.Findings = append(j.Decision.Findings, router.Finding{Text: at, Finding: f})
			}
		}
	}
	return nil
}

// read finds each turn's own words, and what the model wrote in it.
func (r *recollection) read(req *dialect.Request) []memory.Turn {
	turns := make([]memory.Turn, req.Turn)
	r.turns = make([]spokenTurn, req.Turn)
	for i := range req.Texts {
		t := &req.Texts[i]
		if t.Turn == 0 || !req.IsProse(i) {
			continue
		}
		turn, spoken := &turns[t.Turn-1], &r.turns[t.Turn-1]
		if t.Source == router.Assistant && t.Value != "" {
			turn.Outputs = append(turn.Outputs, t.Value)
		}
		if t.Source != router.UserMessage || t.FollowsCall {
			continue
		}
		for _, span := range complexity.OwnSpans(t.Value) {
			if len(spoken.words) == 0 {
				spoken.message = t.Message
			} else {
				turn.Words += "\n\n"
			}
			turn.Words, spoken.words = turn.Words+t.Value[span[0]:span[1]], append(spoken.words, textSpan{i, span[0], span[1]})
		}
	}
	for _, call := range req.Calls {
		if call.Turn > 0 {
			turns[call.Turn-1].Outputs = append(turns[call.Turn-1].Outputs, call.Arguments)
		}
	}
	return turns
}

// staysLocal plans the request, and reports whether it is local by its level or by the client's
// wish, with no cloud model to fail over to. A local model that is merely cheap does not count.
func (j *Job) staysLocal(ctx context.Context) bool {
	_ = chooseModels(ctx, j) // it never fails, and runs again later
	return j.Refusal == nil && (j.Decision.Level == router.S3 || j.Plan.Named.Local) &&
		!slices.ContainsFunc(j.Plan.Targets, func(t plan.Target) bool { return !t.Local })
}

// quoteNotes puts each turn's notes before its words: as they are for local models, and with their values replaced for the cloud.
func quoteNotes(ctx context.Context, j *Job) error {
	r := j.recalled
	if r == nil {
		return nil
	}
	if r.localPlan != nil {
		j.Plan, j.Refusal = *r.localPlan, nil
	}
	replaced := false
	for i, turn := range r.turns {
		var local, cloud []memory.Quote
		for n, at := range turn.notes {
			note := r.Turns[i].Notes[n].Record
			if local = append(local, memory.QuoteOf(note, note.ID, note.Text)); r.localPlan != nil {
				continue
			}
			if j.hidden != nil && len(j.hidden[at]) > 0 {
				note.Text, replaced = j.Vault.Redact(note.Text, j.hidden[at]), true
			}
			cloud = append(cloud, memory.QuoteOf(note, r.space.ShownID(ctx, note.ID), note.Text))
		}
		if len(local) > 0 {
			j.Draft.LocalNotes = append(j.Draft.LocalNotes, j.Request.SayBefore(turn.message, memory.Quotation(local))...)
		}
		if len(cloud) > 0 {
			j.Draft.Markers = append(j.Draft.Markers, j.Request.SayBefore(turn.message, memory.Quotation(cloud))...)
		}
	}
	if replaced && j.Decision.Level < router.S2 {
		j.Decision.Level, j.Decision.Reason = router.S2, "memory: a value in a recalled note; "+j.Decision.Reason
	}
	if replaced && j.engine.Config.Redact.Hint {
		j.placeHint()
	}
	return nil
}

// UsesMemory reports whether the request has a space, or holds an answer that drew on S3 records.
func (j *Job) UsesMemory() bool { return j.recalled != nil }

// Recalled returns how many notes the current turn is given.
func (j *Job) Recalled() int {
	if j.recalled == nil {
		return 0
	}
	return len(j.recalled.turns[len(j.recalled.turns)-1].notes)
}

// Capture stores the current turn behind the request. It returns the function that takes the answer of
// the model t, or nil if memory has no use for that. The function does not refer to the job.
func (j *Job) Capture(t plan.Target, answer *dialect.Answer) func(memory.Reply) {
	r := j.recalled
	if r == nil || r.space.Name == "" && !r.Turns[len(r.Turns)-1].Private {
		return nil
	}
	var words memory.Passage
	level := router.S1
	if j.Decision.Level == router.S3 { // it may refer to whatever made the request so
		level = router.S3
	}
	answerLevel := level
	for _, span := range r.turns[len(r.turns)-1].words {
		words.Append("\n\n", memory.Passage{Text: j.Request.Texts[span.text].Value, Findings: j.Findings[span.text]}, span.start, span.end)
		if j.withheld[span.text] != nil || slices.Contains(r.strays, span.text) {
			level = router.S3
		}
	}
	values := new(memory.Values)
	for i, findings := range j.Findings {
		values.Add(j.Request.Texts[i].Value, findings)
		if t.Local && len(findings) > 0 { // it read real values, and may spell one in a way that no scan knows
			answerLevel = router.S3
		}
	}
	if t.Local {
		j.rememberValuesOfNotes()
	}
	if restored := answer.Restorer.Restored; restored != nil { // a stand-in comes back in whatever form the model gave it
		answer.Restorer.Restored = func(e redact.Entry) {
			restored(e)
			values.Add(e.Value, []detect.Finding{{Kind: e.Kind, End: len(e.Value)}})
		}
	}
	return r.Capture(words, level, answerLevel, values)
}

// rememberValuesOfNotes treats the values that a local model read in its notes as restored. Its answer may
// repeat one, and come back in a request that has no notes, and so nothing else to find the value by.
func (j *Job) rememberValuesOfNotes() {
	for _, turn := range j.recalled.turns {
		for _, at := range turn.notes {
			for _, f := range j.Findings[at] {
				j.engine.memories.open(j.client.Credential).Remember(redact.Entry{Kind: f.Kind, Value: j.Request.Texts[at].Value[f.Start:f.End]})
			}
		}
	}
}
