package engine

import (
	"context"
	"slices"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// markerHint holds no example, which a model might copy into its answer.
const markerHint = "Some values in this conversation were replaced by placeholders in square brackets. Treat each as the real value, " +
	"and wherever that value belongs in your answer or a tool call, copy its placeholder exactly, brackets included. Do not remark on them."

// hide works out what the cloud must not see, and the edits that put markers in its place.
func hide(ctx context.Context, j *Job) error {
	j.Findings, j.Decision.Findings = byText(j.Decision.Findings, len(j.Request.Texts)), nil
	if j.Decision.Level < router.S3 && len(j.Decision.PrivateTurns) > 0 {
		j.Draft.Withheld = map[int]bool{}
		for _, turn := range j.Decision.PrivateTurns {
			j.Draft.Withheld[turn] = true
		}
	}
	j.splitLines()
	j.recognise()
	if !slices.ContainsFunc(j.Findings, func(found []detect.Finding) bool { return len(found) > 0 }) {
		j.setAsideWithheld()
		return nil
	}
	if err := j.spread(ctx); err != nil {
		return err
	}
	j.setAsideWithheld()
	if err := j.mark(); err != nil {
		return err
	}
	if err := j.hideInFiles(ctx); err != nil {
		return err
	}
	if len(j.Draft.Markers) > 0 && j.Decision.Level < router.S2 {
		j.Decision.Level, j.Decision.Reason = router.S2, "privacy: a value that was found before; "+j.Decision.Reason
	}
	if len(j.Draft.Markers) > 0 && j.engine.Config.Redact.Hint {
		j.placeHint()
	}
	return nil
}

// byText sorts findings into a list for each text.
func byText(findings []router.Finding, texts int) [][]detect.Finding {
	counts := make([]int, texts)
	for _, f := range findings {
		counts[f.Text]++
	}
	lists, room := make([][]detect.Finding, texts), make([]detect.Finding, len(findings))
	for i, n := range counts {
		lists[i], room = room[:0:n], room[n:]
	}
	for _, f := range findings {
		lists[f.Text] = append(lists[f.Text], f.Finding)
	}
	return lists
}

// recognise finds values that were restored into earlier answers, where the words that let a
// detector find them may be missing. It searches what the model wrote, and every text if the
// earlier turns are stored at the provider.
func (j *Job) recognise() {
	var memory *redact.Memory
	for i := range j.Request.Texts {
		t := &j.Request.Texts[i]
		if !dialect.ByModel(t) && !j.Request.Remote {
			continue
		}
		if memory == nil {
			if memory = j.engine.memories.get(j.client.Credential); memory == nil {
				return
			}
		}
		j.Findings[i] = append(j.Findings[i], memory.Find(t.Value)...)
	}
}

// spread finds each value wherever else it stands, and leaves every text's findings merged.
func (j *Job) spread(ctx context.Context) error {
	texts := j.Request.Texts
	var known redact.Index
	for i, findings := range j.Findings {
		for _, f := range findings {
			known.Add(f.Kind, texts[i].Value[f.Start:f.End])
		}
	}
	found := j.firstFound()
	for i, findings := range j.Findings {
		if err := ctx.Err(); err != nil {
			return err
		}
		find := known.Find
		if dialect.ByModel(&texts[i]) {
			find = known.FindRestored
		}
		repeats := find(texts[i].Value, findings...)
		for _, f := range repeats {
			j.noteLateFind(i, texts[i].Value[f.Start:f.End], found)
		}
		findings = append(findings, repeats...)
		if !areMerged(findings) {
			findings = detect.Merge(findings)
		}
		j.Findings[i] = findings
	}
	j.Vault.Grow(known.Len())
	if j.Vault.Natural() {
		j.spreadParts(found)
	}
	return nil
}

func areMerged(findings []detect.Finding) bool {
	for i := 1; i < len(findings); i++ {
		if findings[i].Start < findings[i-1].End {
			return false
		}
	}
	return true
}

// mark makes a marker or a stand-in for each finding, and the edit that puts it in place.
func (j *Job) mark() (err error) {
	texts, replace := j.Request.Texts, j.Vault.Replace
	edits := make([][]jsonscan.Edit, len(texts))
	j.hidden = slices.Clone(j.Findings)
	j.Tally.Kinds = map[string]int{}
	for i, found := range j.Findings {
		for _, f := range found {
			j.Tally.Kinds[string(f.Kind)]++
		}
		if len(found) > 0 && !j.Draft.Withheld[texts[i].Turn] {
			if edits[i], err = j.Request.Hide(i, found, replace); err != nil {
				return err
			}
		}
	}
	// Run this last: text that merely looks like a marker can only be recognised once all real markers exist.
	for i := range texts {
		if literals := j.Vault.Lookalikes(texts[i].Value, j.Findings[i]); len(literals) > 0 && !j.Draft.Withheld[texts[i].Turn] {
			j.hidden[i] = detect.Merge(append(literals, j.Findings[i]...))
			if edits[i], err = j.Request.Hide(i, j.hidden[i], replace); err != nil {
				return err
			}
		}
	}
	j.Draft.Markers = slices.Concat(edits...)
	return nil
}
