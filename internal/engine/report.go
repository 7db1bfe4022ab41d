package engine

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/router"
)

// A Report shows what would happen to a request. It is for the one who sent it.
type Report struct {
	Level      string  `json:"level"`
	Tier       string  `json:"tier"`
	Confidence float64 `json:"confidence"`
	Score      float64 `json:"score"`
	Blocked    bool    `json:"blocked"`
	Reason     string  `json:"reason"`
	// Model is the first that would be tried. Without one, Refusal says why.
	Model      string          `json:"model,omitempty"`
	Local      bool            `json:"local"`
	Refusal    string          `json:"refusal,omitempty"`
	Redactions int             `json:"redactions"`
	Findings   []ReportFinding `json:"findings"`
	// Unscanned counts the files that were not read in full, and Unread says why. Converted counts those that Model gets in another form.
	Unscanned int    `json:"unscanned,omitempty"`
	Unread    string `json:"unread,omitempty"`
	Converted int    `json:"converted,omitempty"`
	// Withheld counts the passages, results and files that become a notice.
	Withheld int `json:"withheld,omitempty"`
	// Text is what was read of a checked file.
	Text string `json:"text,omitempty"`
	// Request is the client's request with its values hidden, if it may go to the cloud.
	Request json.RawMessage `json:"request,omitempty"`
	// Redacted is a checked text with its values hidden.
	Redacted string `json:"redacted,omitempty"`
}

// A ReportFinding is a finding whose offsets count code points in its text.
type ReportFinding struct {
	Kind    string `json:"kind"`
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Rule    string `json:"rule"`
	Source  string `json:"source"`
	Message int    `json:"message"`
}

// Report describes the job. It sends nothing anywhere.
func (j *Job) Report() Report {
	d := j.Decision
	r := Report{
		Level: d.Level.String(), Tier: string(d.Tier), Confidence: d.Confidence, Score: d.Score,
		Blocked: d.Block, Reason: d.Reason, Findings: []ReportFinding{}, Unscanned: j.Unscanned(), Unread: j.WhyUnscanned(),
		Withheld: len(j.withheldIn),
	}
	for i, findings := range j.Findings {
		t, at, points := &j.Request.Texts[i], 0, 0
		count := func(to int) int {
			points, at = points+utf8.RuneCountInString(t.Value[at:to]), to
			return points
		}
		if len(j.withheld[i]) > 0 {
			findings = detect.Merge(slices.Concat(findings, j.withheld[i]))
		}
		for _, f := range findings {
			r.Findings = append(r.Findings, ReportFinding{string(f.Kind), count(f.Start), count(f.End), f.Rule, string(t.Source), t.Message})
		}
	}
	if p := j.Plan; j.Refusal != nil {
		r.Refusal = j.Refusal.Error()
	} else {
		r.Model, r.Local, r.Redactions = p.Targets[0].Name(), p.Targets[0].Local, j.Redactions(p.Targets[0])
		r.Converted = j.Converted(p.Targets[0])
	}
	if d.Level < router.S3 && !d.Block {
		pieces, _ := j.Request.Splice(slices.Concat(j.Request.Prune(j.Draft.Withheld, func(t dialect.Thought) bool { return t.Own }), j.notices, j.Draft.Markers)) // after an error the report shows no request
		r.Request = bytes.Join(pieces, nil)
	}
	return r
}

// CheckText decides on a text as the only message of a chat for the model "auto".
func (e *Engine) CheckText(ctx context.Context, text string) (*Job, error) {
	return e.checkText(ctx, plan.Auto, text)
}

func (e *Engine) checkText(ctx context.Context, model, text string) (*Job, error) {
	if limit := e.Config.Limits.MaxBodyBytes; int64(len(text)) > limit {
		return nil, fmt.Errorf("the text is larger than limits.max_body_bytes (%d)", limit)
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not UTF-8; save it as UTF-8")
	}
	req, err := chat.Dialect.Parse("", []byte(`{"model":`+jsonscan.Quote(model)+`,"messages":[{"role":"user","content":`+jsonscan.Quote(text)+`}]}`), nil)
	if err != nil {
		return nil, err
	}
	return e.Prepare(ctx, req, Client{})
}

// ReportText is CheckText's Report, with the text as the cloud would see it.
func (e *Engine) ReportText(ctx context.Context, text string) (Report, error) {
	return e.ReportTextFor(ctx, plan.Auto, text)
}

// ReportTextFor is ReportText for a chat that names a model.
func (e *Engine) ReportTextFor(ctx context.Context, model, text string) (Report, error) {
	job, err := e.checkText(ctx, model, text)
	if err != nil {
		return Report{}, err
	}
	r := job.Report()
	if len(job.Request.Files) == 0 {
		r.Request, r.Redacted = nil, job.cloudText(0, "passage")
		return r, nil
	}
	redacted := gjson.GetBytes(r.Request, `messages.#(role=="user").content`).Str
	job.placeFindingsOfMail()
	r = job.Report()
	r.Request, r.Redacted = nil, redacted
	return r, nil
}

// placeFindingsOfMail moves what was found in a checked text's pasted mail into that text. A value that
// was decoded has no place of its own there, so its whole encoded passage stands for it.
func (j *Job) placeFindingsOfMail() {
	passages := extract.FindMail(j.Request.Texts[0].Value) // one for each file
	for i, file := range j.Request.Files {
		if found := slices.Concat(j.withheld[file.Text], j.Findings[file.Text]); len(found) > 0 {
			found[0].Start, found[0].End = passages[i].Start, passages[i].End
			j.Findings[0] = append(j.Findings[0], found[0])
		}
		j.Findings[file.Text] = nil
		delete(j.withheld, file.Text)
	}
	j.Findings[0] = detect.Merge(j.Findings[0])
}

// ReportFile decides on a file as the only attachment of a chat for the model "auto". Its findings are in Report.Text.
func (e *Engine) ReportFile(ctx context.Context, data []byte) (Report, error) {
	return e.ReportFileFor(ctx, plan.Auto, data)
}

// ReportFileFor is ReportFile for a chat that names a model.
func (e *Engine) ReportFileFor(ctx context.Context, model string, data []byte) (Report, error) {
	if limit := e.Config.Limits.MaxBodyBytes; int64(len(data)) > limit {
		return Report{}, fmt.Errorf("the file is larger than limits.max_body_bytes (%d)", limit)
	}
	part := `{"type":"file","file":{"file_data":"` + base64.StdEncoding.EncodeToString(data) + `"}}`
	req, err := chat.Dialect.Parse("", []byte(`{"model":`+jsonscan.Quote(model)+`,"messages":[{"role":"user","content":[`+part+`]}]}`), nil)
	if err != nil {
		return Report{}, err
	}
	job, err := e.Prepare(ctx, req, Client{})
	if err != nil {
		return Report{}, err
	}
	r, content := job.Report(), req.Files[0].Text
	r.Request, r.Text = nil, req.Texts[content].Value
	r.Redacted = job.cloudText(content, "file")
	return r, nil
}
