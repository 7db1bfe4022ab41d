package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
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
	for first, end := 0, 0; first < len(rounds) && settings.Loop.Repeats > 0; first = end {
		for end < len(rounds) && rounds[end].Turn == rounds[first].Turn {
			end++
		}
		j.judgeLoops(req.Calls[first:end], governor.Loops(rounds[first:end], settings.Loop.Repeats, settings.Loop.Window))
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

// judgeLoops acts on the verdicts on one turn's calls. Every result that earned a note keeps it in later requests.
func (j *Job) judgeLoops(calls []*dialect.Call, verdicts []governor.Verdict) {
	for i, verdict := range verdicts {
		isLatest := calls[i] == j.Request.Calls[len(j.Request.Calls)-1] && calls[i].Turn == j.Request.Turn
		switch {
		case verdict == governor.None:
		case !isLatest:
			j.noteLoop(calls[i])
		case verdict == governor.Stop:
			j.Reply = governor.LoopStop
			j.Tally.note("loop_stop")
		default:
			j.noteLoop(calls[i])
			j.Tally.note("loop_note")
		}
	}
}

// noteLoop puts the note at the end of a call's result, or after it if that is no plain text.
func (j *Job) noteLoop(call *dialect.Call) {
	if len(call.Results) == 0 || j.Draft.Withheld[call.Turn] {
		return
	}
	for _, i := range slices.Backward(call.Results) {
		end := len(j.Request.Texts[i].Value)
		if edits := j.Request.EditText(i, jsonscan.Edit{Start: end, End: end, Text: "\n\n" + governor.LoopNote}); edits != nil {
			j.Draft.Edits = append(j.Draft.Edits, edits...)
			return
		}
	}
	j.Draft.Remarks = append(j.Draft.Remarks, dialect.Remark{Message: j.Request.Texts[call.Results[0]].Message, Text: governor.LoopNote})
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
				j.changedSince(j.Request.Texts[i].Message, j.Request.Calls[cut.Since].Message+1)
			}
		}
	}
}
