package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// Explain completes the refusal of an S3 request with what is private, where it stands, and the ways out. Other errors
// stay as they are. The message may name a file, so it is for the client alone, and never for a log.
func (j *Job) Explain(err error, requestID string) error {
	cause, ok := errors.AsType[*refusal.Error](err)
	if !ok || j.Decision.Level != router.S3 || j.observed != nil {
		return err
	}
	if j.Decision.Block || strings.HasPrefix(cause.Code, "model_not_") { // it would be refused at any level
		return err
	}
	explained, what, ways := *cause, j.Decision.Reason, []string{"send it without the header X-Sluice-Level, or change the router that made it private"}
	if private := j.keptLocal(); len(private) > 0 {
		what, ways = j.describe(private), j.waysOut(private)
	}
	explained.Message = fmt.Sprintf("sluice kept this request from the cloud because it is private (S3: %s). It got no answer: %s. If you cannot fix that: %s. Request id: %s",
		what, strings.TrimSuffix(cause.Message, "."), strings.Join(ways, "; or "), requestID)
	if j.Request.Dialect.ShownAs != nil {
		explained.Status, explained.Code = j.Request.Dialect.ShownAs(cause.Status, cause.Code)
	}
	return &explained
}

// LocalFailure returns the refusal for a local model's own error, whose message is given.
func LocalFailure(model string, status int, message string) error {
	const longest = 300
	said := fmt.Sprintf("the local model %s answered with status %d", model, status)
	if message != "" {
		said += fmt.Sprintf(" (%.*s)", longest, message)
	}
	return refusal.New(status, "upstream_error", "%s", said)
}

// keptLocal returns the findings that make the request S3.
func (j *Job) keptLocal() []router.Finding {
	leftBehind := map[int]bool{}
	for _, turn := range j.Decision.PrivateTurns {
		leftBehind[turn] = true
	}
	return slices.DeleteFunc(slices.Clone(j.Decision.Private), func(f router.Finding) bool {
		t := &j.Request.Texts[f.Text]
		return t.Withhold != 0 || leftBehind[t.Turn]
	})
}

func (j *Job) describe(private []router.Finding) string {
	const most, mostRead = 3, 64
	var parts []string
	files := j.filesByText()
	for _, f := range private[:min(len(private), mostRead)] {
		part := strings.TrimSpace(fmt.Sprintf("%s by %s in %s", f.Kind, f.Rule, j.where(f.Text, files[f.Text])))
		if part = strings.TrimPrefix(part, "by "); slices.Contains(parts, part) {
			continue
		}
		if len(parts) == most {
			return strings.Join(parts, "; ") + "; and more"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// where names a text's place as its sender knows it. Indexes count from 0, as in X-Sluice-Reason.
func (j *Job) where(text int, file *dialect.File) string {
	t := &j.Request.Texts[text]
	place := fmt.Sprintf("message %d", t.Message)
	switch {
	case t.Message < 0 && t.Source == router.System:
		place = "the system prompt"
	case t.Message < 0 && t.Source == router.Definition:
		place = "a definition of a tool or a format"
	case t.Message < 0:
		place = "the request's body"
	case j.Request.Dialect.Embeds:
		place = fmt.Sprintf("input %d", t.Message)
	}
	if t.Call != nil {
		return "the result of " + nameCall(*t.Call) + ", " + place
	}
	for _, call := range j.Request.Calls {
		if slices.Contains(call.Inputs, text) {
			return "the call of " + nameCall(call.Call) + ", " + place
		}
	}
	if file != nil {
		return strings.TrimSpace(fmt.Sprintf("the file %.120s", file.Name())) + ", " + place
	}
	return place
}

func nameCall(call router.Call) string {
	name := fmt.Sprintf("the tool %.64s", call.Name)
	if subject := governor.Subject(call); subject != "" {
		name += fmt.Sprintf(" (%.200s)", subject)
	}
	return strings.TrimSpace(name)
}

// waysOut lists what would let the request through. It names only settings that would help with this one.
func (j *Job) waysOut(private []router.Finding) []string {
	req, c := j.Request, j.engine.Config.Privacy
	all := func(holds func(f router.Finding, t *router.Text) bool) bool {
		return !slices.ContainsFunc(private, func(f router.Finding) bool { return !holds(f, &req.Texts[f.Text]) })
	}
	ways, inTurns := []string{"send the request without it"}, req.CanWithhold() && all(func(_ router.Finding, t *router.Text) bool { return t.Turn > 0 })
	switch {
	case inTurns && c.History == "placeholder":
		ways = []string{"send a new message, which goes to the cloud without this turn"}
	case inTurns:
		ways = []string{"rewind the conversation to before that message, or start a new one", "set privacy.history: placeholder, and send a new message"}
	}
	extents := req.Withholdable()
	if c.Private != "withhold" && !j.engine.Planner.NamesLocalModel(req) && all(func(f router.Finding, t *router.Text) bool { return extents[f.Text] != 0 && !t.Opaque }) {
		ways = append(ways, "set privacy.private: withhold, which sends the rest on without it")
	}
	if all(func(f router.Finding, t *router.Text) bool {
		return t.Call != nil && f.Kind != "" && f.Kind != "CUSTOM"
	}) {
		ways = append(ways, "list its path under privacy.rules.tools.S1 if it is only test data")
	}
	return ways
}
