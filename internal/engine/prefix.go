package engine

import (
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/router"
)

// Each request must begin with what the one before it sent: providers cache that prefix, and bind signed thinking to it.
// Nothing is remembered for this. The conversation shows when each message was first sent, and what was known then.

// placeHint puts the hint where the first marker was first sent.
func (j *Job) placeHint() {
	req, first, hint := j.Request, len(j.Request.Messages), markerHint
	if j.Vault.Natural() {
		hint = naturalHint
	}
	for i, found := range j.hidden {
		// A marker in a field such as metadata may come and go, and the model does not see it.
		if t := &req.Texts[i]; len(found) > 0 && !j.Draft.Withheld[t.Turn] && (t.Message >= 0 || t.Source != router.Field) {
			first = min(first, t.Message)
		}
	}
	answered := false
	for i, m := range req.Messages {
		byModel := dialect.SourceOf(m.Value) == router.Assistant
		if answered = answered || byModel; i < first || byModel && first >= 0 || j.Draft.Withheld[m.Turn] {
			continue
		}
		if j.Draft.Hint = (dialect.Remark{Message: i, Text: hint}); !answered || first < 0 || !req.Dialect.Converses() || !req.CanWithhold() {
			j.Draft.Hint.Message = -1
		}
		return
	}
	if first < 0 { // the system prompt is all there is
		j.Draft.Hint = dialect.Remark{Message: -1, Text: hint}
	}
}

// changedSince notes that the message at from, or -1 for the system prompt or the tools, goes out
// otherwise than it did before the message at since was part of the conversation.
func (j *Job) changedSince(from, since int) {
	spans := j.Draft.Outdated
	switch n := len(spans); {
	case from >= since:
	case n > 0 && spans[n-1].From <= from && from <= spans[n-1].To:
		spans[n-1].To = max(spans[n-1].To, since)
	default:
		j.Draft.Outdated = append(j.Draft.Outdated, upstream.Span{From: from, To: since})
	}
}

// firstFound returns the first message in which a detector found each value. It is nil if no thinking depends on that.
func (j *Job) firstFound() map[string]int {
	if len(j.Request.Thoughts) == 0 {
		return nil
	}
	first := map[string]int{}
	for i, findings := range j.Findings {
		t := &j.Request.Texts[i]
		for _, f := range findings {
			if at, ok := first[t.Value[f.Start:f.End]]; !ok || t.Message < at {
				first[t.Value[f.Start:f.End]] = t.Message
			}
		}
	}
	return first
}

// noteLateFind notes a value in Texts[i] that went out as it was, until a later message showed what it is.
func (j *Job) noteLateFind(i int, value string, firstFound map[string]int) {
	t := &j.Request.Texts[i]
	if since, ok := firstFound[value]; ok && (t.Message >= 0 || t.Source != router.Field) {
		j.changedSince(t.Message, since)
	}
}
