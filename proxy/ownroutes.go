package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/translate"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// check answers with the decision, and sends nothing on.
func (x *exchange) check() error {
	job, err := x.decide()
	if err != nil {
		return err
	}
	report := job.Report(x.r.Context())
	body, err := json.Marshal(report)
	if err != nil {
		return err
	}
	x.setHeader("X-Sluice-Model", report.Model)
	x.setHeader("X-Sluice-Redactions", fmt.Sprint(report.Redactions))
	return x.answerJSON(http.StatusOK, string(body))
}

// countTokens asks the model's provider where it may and can. Otherwise it
// estimates, because agents stop working without a number.
func (x *exchange) countTokens() error {
	job, err := x.decide()
	if err != nil {
		return err
	}
	plan, err := job.Plan(x.r.Context(), true)
	if job.Decision.Block {
		return err
	}
	if err != nil || x.Providers[plan.Targets[0].Provider].Formats(wire.Messages, false)[0] != translate.Messages {
		return x.answerJSON(http.StatusOK, fmt.Sprintf(`{"input_tokens":%d}`, x.promptTokens))
	}
	plan.Targets = plan.Targets[:1]
	reply, err := x.send(job, plan)
	if err != nil {
		return err
	}
	return x.relay(reply)
}

// listModels gives the default provider's list with sluice's own names added.
// Without that list it gives what it knows, so that an app can start offline.
func (x *exchange) listModels() error {
	name := x.Planner.DefaultProvider(x.client.Anthropic)
	r := new(reply)
	if p := x.Providers[name]; p != nil && (p.Local || p.HasKey() || x.passesKey(p) && presentedKey(x.r.Header) != "") {
		defer r.close()
		err := x.roundTrip(r, p, &http.Request{Method: http.MethodGet, URL: p.URL("/models", x.r.URL.RawQuery), Header: x.upstreamHeader(p, true)}, nil)
		if err == nil && r.start(wire.Other, false, false) == nil && r.status == http.StatusUnauthorized {
			return x.answerJSON(r.status, string(r.body)) // apps call this route to test their key
		}
	}
	list, _ := jsonscan.ParseLenient(r.body) // anything else has no data
	if data := list.Get("data"); r.status == http.StatusOK && data.Kind() == jsonscan.Array {
		own := slices.DeleteFunc(x.Planner.Models(""), func(model string) bool { return strings.Contains(data.Raw(), jsonscan.Quote(model)) })
		if len(own) > 0 && !x.r.URL.Query().Has("after_id") {
			r.body = jsonscan.Splice(r.body, []jsonscan.Edit{data.Append(modelEntries(own))})
		}
		return x.answerJSON(http.StatusOK, string(r.body))
	}
	return x.answerJSON(http.StatusOK, `{"object":"list","data":[`+modelEntries(x.Planner.Models(name))+`],"has_more":false}`)
}

// modelEntries have the members that OpenAI's SDKs read, and Anthropic's.
func modelEntries(models []string) string {
	entries := make([]string, len(models))
	for i, model := range models {
		entries[i] = fmt.Sprintf(`{"id":%s,"object":"model","created":0,"owned_by":"sluice","type":"model","display_name":%[1]s,"created_at":"1970-01-01T00:00:00Z"}`, jsonscan.Quote(model))
	}
	return strings.Join(entries, ",")
}
