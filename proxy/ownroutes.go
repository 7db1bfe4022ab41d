package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// check answers with the decision, and sends nothing on.
func (x *exchange) check() error {
	job, err := x.prepare()
	if err != nil {
		return err
	}
	report := job.Report()
	body, err := json.Marshal(report)
	if err != nil {
		return err
	}
	x.setHeader("X-Sluice-Model", report.Model)
	x.setHeader("X-Sluice-Redactions", fmt.Sprint(report.Redactions))
	x.setCount("X-Sluice-Converted", report.Converted)
	return x.answerJSON(http.StatusOK, string(body))
}

// countTokens asks the model's provider where it may and can. Otherwise it
// estimates, because agents stop working without a number.
func (x *exchange) countTokens() error {
	x.caller.KeepsModel = true
	job, err := x.prepareToSend()
	switch {
	case err != nil:
		return err
	case job.Decision.Block && job.Refusal != nil:
		return job.Refusal
	case job.Refusal != nil || x.Providers[job.Plan.Targets[0].Provider].Dialects(x.dialect, false)[0] != x.dialect:
		return x.answerJSON(http.StatusOK, fmt.Sprintf(`{"input_tokens":%d}`, job.Request.Tokens()))
	}
	job.Plan.Targets = job.Plan.Targets[:1]
	return x.forward(job)
}

// listModels gives the default provider's list with sluice's own names added.
// Without that list it gives what it knows, so that an app can start offline.
func (x *exchange) listModels() error {
	empty, err := x.dialect.Parse("", nil, nil)
	if err != nil {
		return err
	}
	req, r := x.outgoing(empty, upstream.Draft{}), new(upstream.Reply)
	if p := x.Providers[req.Default]; p != nil && req.HasKeyFor(p) {
		if reply, _, err := x.Providers.Send(x.r.Context(), req, []plan.Target{{Provider: p.Name}}); err == nil {
			r = reply
			r.Close()
		}
	}
	if r.Status == http.StatusUnauthorized {
		return x.answerJSON(r.Status, string(r.Body)) // apps call this route to test their key
	}
	list, _ := jsonscan.ParseLenient(r.Body) // anything else has no data
	if data := list.Get("data"); r.Status == http.StatusOK && data.Kind() == jsonscan.Array {
		own := slices.DeleteFunc(x.offered(""), func(model string) bool { return strings.Contains(data.Raw(), jsonscan.Quote(model)) })
		if len(own) > 0 && !x.r.URL.Query().Has("after_id") {
			r.Body = data.Append(modelEntries(own)).Apply(r.Body)
		}
		list, _ = jsonscan.ParseLenient(r.Body) // it was valid before
		body, err := jsonscan.Splice(r.Body, list.Get("data").Remove(func(entry jsonscan.Value) bool { return !x.offers(entry.Get("id").Str()) }))
		if err != nil {
			return err
		}
		return x.answerJSON(http.StatusOK, string(body))
	}
	return x.answerJSON(http.StatusOK, `{"object":"list","data":[`+modelEntries(x.offered(req.Default))+`],"has_more":false}`)
}

// offers reports whether the caller's team may ask for a model by this name.
func (x *exchange) offers(model string) bool {
	return x.Planner.Offers(x.Planner.DefaultProvider(x.dialect.Family), model)
}

// offered returns sluice's own names and the catalogue's for a provider, as far as the caller's team may use them.
func (x *exchange) offered(provider string) []string {
	return slices.DeleteFunc(x.Planner.Models(provider), func(model string) bool { return !x.offers(model) })
}

// describeModel passes on the question about one model, if the caller's team may use that.
func (x *exchange) describeModel() error {
	if !x.offers(strings.TrimPrefix(x.r.URL.Path, "/v1/models/")) {
		return refusal.New(http.StatusForbidden, "model_not_allowed", "your team may not use this model; /v1/models lists those that it may")
	}
	return x.proxy()
}

// modelEntries have the members that OpenAI's SDKs read, and Anthropic's.
func modelEntries(models []string) string {
	entries := make([]string, len(models))
	for i, model := range models {
		entries[i] = fmt.Sprintf(`{"id":%s,"object":"model","created":0,"owned_by":"sluice","type":"model","display_name":%[1]s,"created_at":"1970-01-01T00:00:00Z"}`, jsonscan.Quote(model))
	}
	return strings.Join(entries, ",")
}
