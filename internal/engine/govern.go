package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// govern applies the guards that act on the conversation so far.
func govern(ctx context.Context, j *Job) error {
	settings, req := j.engine.Config.Governor, j.Request
	if !req.Dialect.Converses() {
		return nil
	}
	if settings.MaxTools > 0 && len(req.Definitions) > settings.MaxTools {
		j.selectTools(settings.MaxTools)
	}
	if len(req.Calls) == 0 {
		return nil
	}
	rounds := make([]governor.Round, len(req.Calls))
	for i, call := range req.Calls {
		rounds[i] = governor.Round{Call: call.Call, Result: j.result(call), Turn: call.Turn}
	}
	if settings.Trim {
		j.trim(ctx, rounds)
	}
	if first := slices.IndexFunc(rounds, func(x governor.Round) bool { return x.Turn == req.Turn }); first >= 0 && settings.Loop.Repeats > 0 {
		switch governor.Loop(rounds[first:], settings.Loop.Repeats, settings.Loop.Window) {
		case governor.Note:
			j.noteLoop()
		case governor.Stop:
			j.Reply = governor.LoopStop
			j.Tally.note("loop_stop")
		}
	}
	return ctx.Err()
}

func (j *Job) result(call *dialect.Call) string {
	if len(call.Results) == 1 {
		return j.Request.Texts[call.Results[0]].Value
	}
	var all strings.Builder
	for _, i := range call.Results {
		all.WriteString(j.Request.Texts[i].Value)
	}
	return all.String()
}

// noteLoop puts the note after the last result, where it leaves the provider's prompt cache whole.
func (j *Job) noteLoop() {
	j.Tally.note("loop_note")
	for _, i := range slices.Backward(j.Request.Calls[len(j.Request.Calls)-1].Results) {
		end := len(j.Request.Texts[i].Value)
		if edits := j.Request.EditText(i, jsonscan.Edit{Start: end, End: end, Text: "\n\n" + governor.LoopNote}); edits != nil {
			j.Draft.Edits = append(j.Draft.Edits, edits...)
			return
		}
	}
	j.Draft.Notes = append(j.Draft.Notes, governor.LoopNote)
}

func (j *Job) trim(ctx context.Context, rounds []governor.Round) {
	for _, cut := range governor.Trim(ctx, rounds) {
		offset := 0
		for _, i := range j.Request.Calls[cut.Call].Results {
			size := len(j.Request.Texts[i].Value)
			start, end := max(cut.Start-offset, 0), min(cut.End-offset, size)
			if offset += size; start >= end {
				continue
			}
			if j.hidden != nil {
				// Widen the cut to whole values: the half that was left would go out without its marker.
				for _, f := range j.hidden[i] {
					if f.Start < end && f.End > start {
						start, end = min(start, f.Start), max(end, f.End)
					}
				}
			}
			if edits := j.Request.EditText(i, jsonscan.Edit{Start: start, End: end, Text: cut.Text}); edits != nil {
				j.Draft.Edits = append(j.Draft.Edits, edits...)
				j.Tally.note("trimmed")
			}
		}
	}
}

// selectTools ranks by the turn's own words, so that the list stays the same within the turn.
func (j *Job) selectTools(n int) {
	req := j.Request
	var query strings.Builder
	for i := range req.Texts {
		if t := &req.Texts[i]; t.Source == router.UserMessage && t.Turn == req.Turn && !t.FollowsCall {
			query.WriteString(t.Value + "\n")
		}
	}
	described := make([]string, len(req.Definitions))
	for i, tool := range req.Definitions {
		described[i] = tool.Name + "\n" + tool.Description
	}
	best := make([]bool, len(described))
	for _, i := range governor.SelectTools(query.String(), described, n) {
		best[i] = true
	}
	needed := map[string]bool{"": true} // a tool without a name is the provider's own
	for _, call := range req.Calls {
		needed[call.Name] = true
	}
	addStrings(needed, req.Root.Get("tool_choice"))
	addStrings(needed, req.Root.Get("function_call"))
	edits := req.KeepTools(func(i int) bool { return best[i] || needed[req.Definitions[i].Name] })
	if len(edits) > 0 {
		j.Draft.Edits = append(j.Draft.Edits, edits...)
		j.Tally.note("tools_selected")
	}
}

// addStrings adds every string in v, at any depth, to the set.
func addStrings(set map[string]bool, v jsonscan.Value) {
	set[v.Str()] = true
	for child := range v.All() {
		addStrings(set, child)
	}
}
