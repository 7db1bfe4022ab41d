package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// With privacy.private: withhold, a notice stands in for what is private and the rest of the request goes on.
// A notice depends on nothing but its own text, so every later turn sends it in the same way.

// allowWithholding tells the routers which texts can be left out. What they find in any other makes the request S3.
func (j *Job) allowWithholding() {
	c, req := j.engine.Config.Privacy, j.Request
	if c.Private == "local" || j.engine.Planner.NamesLocalModel(req) {
		return
	}
	for i, extent := range req.Withholdable() {
		t := &req.Texts[i]
		if (c.Private == "withhold" || t.Source == router.ToolResult || dialect.ByModel(t)) && (!t.Opaque || c.Unscannable != "local") {
			t.Withhold = extent
		}
	}
}

// setAsideWithheld works out the ranges to withhold, and takes the findings within them out of Findings, since those
// need no marker. It runs once the values have spread, so that a password is hidden outside its sentence as well.
func (j *Job) setAsideWithheld() {
	if j.Decision.Level == router.S3 || len(j.Decision.Private) == 0 {
		return
	}
	req := j.Request
	j.withheld = map[int][]detect.Finding{}
	containers := map[jsonscan.Value]detect.Finding{}
	for _, f := range j.Decision.Private {
		if t := &req.Texts[f.Text]; t.Withhold == 0 || j.Draft.Withheld[t.Turn] {
			continue
		}
		j.withheld[f.Text] = append(j.withheld[f.Text], f.Finding)
		if c := req.Container(f.Text); c.Exists() && containers[c].Rule == "" {
			containers[c] = f.Finding
		}
	}
	for i := range req.Texts {
		if f, ok := containers[req.Container(i)]; ok {
			f.Start, f.End = 0, len(req.Texts[i].Value)
			j.withheld[i] = []detect.Finding{f}
		}
	}
	for i, passages := range j.withheld {
		j.withheld[i], j.Findings[i] = takeIn(detect.Merge(passages), j.Findings[i])
	}
}

// takeIn widens passages to whole values, since half a value would go out without its marker. It also returns the
// values that lie outside them. Both lists are merged.
func takeIn(passages, values []detect.Finding) (widened, outside []detect.Finding) {
	next := 0
	for _, f := range values {
		for next < len(passages) && passages[next].End <= f.Start {
			next++
		}
		if next == len(passages) || f.End <= passages[next].Start {
			outside = append(outside, f)
		} else {
			passages[next].Start, passages[next].End = min(passages[next].Start, f.Start), max(passages[next].End, f.End)
		}
	}
	return detect.Merge(passages), outside
}

// withhold puts the notices in place. They are for every model: an answer from a local one that sluice
// chose for its price would carry the private text into the next request.
func withhold(_ context.Context, j *Job) error {
	if len(j.withheld) == 0 {
		return nil
	}
	req, files := j.Request, j.filesByText()
	if j.Tally.Kinds == nil {
		j.Tally.Kinds = map[string]int{}
	}
	var done jsonscan.Value // the latest container; its texts follow each other
	for i := range req.Texts {
		container := req.Container(i)
		if j.withheld[i] == nil || container.Exists() && container == done {
			continue
		}
		done = container
		for _, f := range j.withheld[i] {
			if file := files[i]; file != nil && !container.Exists() {
				j.notices = append(j.notices, file.Withhold(notice("file", f), j.Draft.Markers)...)
			} else {
				j.notices = append(j.notices, req.Withhold(i, f.Start, f.End, notice(j.noun(i), f))...)
			}
			if j.withheldIn = append(j.withheldIn, req.Texts[i].Message); f.Kind != "" {
				j.Tally.Kinds[string(f.Kind)]++
			}
		}
	}
	j.Draft.Edits = append(j.Draft.Edits, j.notices...)
	j.Tally.note("withheld")
	return nil
}

func (j *Job) filesByText() map[int]*dialect.File {
	files := make(map[int]*dialect.File, len(j.Request.Files))
	for i := range j.Request.Files {
		files[j.Request.Files[i].Text] = &j.Request.Files[i]
	}
	return files
}

func (j *Job) noun(text int) string {
	switch {
	case j.Request.Texts[text].Source == router.ToolResult:
		return "tool result"
	case j.Request.Texts[text].Source == router.ToolCall:
		return "tool input"
	case j.Request.Dialect.Embeds:
		return "input"
	}
	return "passage"
}

// notice is what a model reads in place of something private. Its brackets are round, because the model is told to
// treat what stands in square ones as a real value. An agent must not go looking for another way to read a result.
func notice(noun string, f detect.Finding) string {
	text := fmt.Sprintf("(sluice, a privacy proxy, withheld this %s because it is private: %s.", noun, cmp.Or(string(f.Kind), f.Rule))
	if noun == "tool result" {
		text += " The tool did run. Do not read this content in another way, and do not overwrite it. Tell the user if you need it."
	}
	return text + ")"
}

// Withheld returns how many passages, results, files and inputs became a notice, and the
// indexes of the messages or inputs that held them. -1 stands for the system prompt.
func (j *Job) Withheld() (count int, messages []int) {
	return len(j.withheldIn), slices.Compact(slices.Sorted(slices.Values(j.withheldIn)))
}

// cloudText returns Texts[i] as the cloud gets it. noun is what a notice calls it.
func (j *Job) cloudText(i int, noun string) string {
	var out strings.Builder
	text, values, at := j.Request.Texts[i].Value, j.Findings[i], 0
	writeUpTo := func(end int) {
		var within []detect.Finding
		for ; len(values) > 0 && values[0].End <= end; values = values[1:] {
			f := values[0]
			f.Start, f.End = f.Start-at, f.End-at
			within = append(within, f)
		}
		out.WriteString(j.Vault.Redact(text[at:end], within))
	}
	for _, f := range j.withheld[i] {
		writeUpTo(f.Start)
		out.WriteString(notice(noun, f))
		at = f.End
	}
	writeUpTo(len(text))
	return out.String()
}
