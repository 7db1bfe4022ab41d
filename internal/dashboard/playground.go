package dashboard

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// A trial says whose request the playground imitates. Empty means the model auto, and no team.
type trial struct {
	Model string `json:"model"`
	Team  string `json:"team"`
}

func (t trial) model() string { return cmp.Or(strings.TrimSpace(t.Model), plan.Auto) }

// models lists the names that the playground suggests.
func (d *Dashboard) models(*http.Request) (any, error) {
	e := d.proxy.Engine()
	return map[string]any{"models": e.Planner.Models(e.Planner.DefaultProvider(dialect.OpenAI))}, nil
}

// check is the playground. Its text is kept nowhere and counts as no traffic.
func (d *Dashboard) check(r *http.Request) (any, error) {
	body, err := readText(r)
	if err != nil {
		return nil, err
	}
	e, _, err := d.engineFor(body.Team)
	if err != nil {
		return nil, err
	}
	report, err := e.ReportTextFor(r.Context(), body.model(), *body.Text)
	if _, refused := errors.AsType[*refusal.Error](err); err != nil && !refused {
		return nil, refusal.BadRequest("invalid_request", "%v", err)
	}
	return report, err
}

// checkFile is the playground for a file, which may be as large as a request to the proxy.
func (d *Dashboard) checkFile(w http.ResponseWriter, r *http.Request) {
	limit := d.proxy.Engine().Config.Limits.MaxBodyBytes
	var body struct {
		Data *string `json:"data"`
		trial
	}
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit)).Decode(&body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		refuse(w, refusal.New(http.StatusRequestEntityTooLarge, "too_large", "in base64, the file is larger than limits.max_body_bytes (%d)", limit))
		return
	}
	var data []byte
	if err == nil && body.Data != nil {
		data, err = base64.StdEncoding.DecodeString(*body.Data)
	}
	if err != nil || body.Data == nil {
		refuse(w, refusal.BadRequest("invalid_request", `send JSON such as {"data": "BASE64"}`))
		return
	}
	e, _, err := d.engineFor(body.Team)
	if err != nil {
		refuse(w, err)
	} else if report, err := e.ReportFileFor(r.Context(), body.model(), data); err != nil {
		refuse(w, err)
	} else {
		writeJSON(w, http.StatusOK, report)
	}
}
