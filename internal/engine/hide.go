package engine

import (
	"slices"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// hide works out what the cloud must not see, and the edits that put markers in its place.
func (j *Job) hide() {
	texts := j.Request.Texts
	j.Findings = make([][]detect.Finding, len(texts))
	counts := make([]int, len(texts))
	for _, f := range j.Decision.Findings {
		counts[f.Text]++
	}
	for _, f := range j.Decision.Findings {
		if j.Findings[f.Text] == nil {
			j.Findings[f.Text] = make([]detect.Finding, 0, counts[f.Text])
		}
		j.Findings[f.Text] = append(j.Findings[f.Text], f.Finding)
	}
	j.Decision.Findings = nil
	if j.Decision.Level < router.S3 && len(j.Decision.PrivateTurns) > 0 {
		j.draft.withheld = map[int]bool{}
		for _, turn := range j.Decision.PrivateTurns {
			j.draft.withheld[turn] = true
		}
	}
	j.splitLines()
	j.recognise()
	if !j.spread() {
		return
	}

	edits := make([][]jsonscan.Edit, len(texts))
	for i, found := range j.Findings {
		if len(found) > 0 && !j.draft.withheld[texts[i].Turn] {
			edits[i] = j.Request.Hide(i, found, j.Vault.Marker)
		}
	}
	j.Tally.Kinds = map[string]int{}
	for i := range texts {
		for _, f := range j.Findings[i] {
			j.Tally.Kinds[string(f.Kind)]++
		}
		// Only now that every marker is made can text that spells one be told.
		if literals := j.Vault.Literals(texts[i].Value); len(literals) > 0 && !j.draft.withheld[texts[i].Turn] {
			edits[i] = j.Request.Hide(i, detect.Merge(append(literals, j.Findings[i]...)), j.Vault.Marker)
		}
	}
	j.draft.markers = slices.Concat(edits...)
	if len(j.draft.markers) > 0 && j.Decision.Level < router.S2 {
		j.Decision.Level, j.Decision.Reason = router.S2, "privacy: a value that was found before; "+j.Decision.Reason
	}
}

// recognise finds values that were restored into earlier answers. The words that
// gave them away may have left the conversation since, or be stored at the
// provider with the answers, and then they return in what tools and users say.
func (j *Job) recognise() {
	var memory *redact.Memory
	for i := range j.Request.Texts {
		t := &j.Request.Texts[i]
		if t.Source != router.Assistant && t.Source != router.ToolCall && !j.Request.Remote {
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

// spread finds each value wherever else it stands, and leaves every text's
// findings merged. It reports whether there are any.
func (j *Job) spread() (found bool) {
	var known *redact.Index
	for i, findings := range j.Findings {
		for _, f := range findings {
			if known == nil {
				known = new(redact.Index)
			}
			known.Add(f.Kind, j.Request.Texts[i].Value[f.Start:f.End])
		}
	}
	if known == nil {
		return false
	}
	for i := range j.Findings {
		if all := slices.Concat(j.Findings[i], known.Find(j.Request.Texts[i].Value)); len(all) > 0 {
			j.Findings[i] = detect.Merge(all)
		}
	}
	return true
}
