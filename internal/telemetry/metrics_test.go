package telemetry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func scrape(o *Observer) string {
	w := httptest.NewRecorder()
	o.Metrics().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func wantMetrics(t *testing.T, o *Observer, lines ...string) {
	t.Helper()
	got := scrape(o)
	for _, line := range lines {
		if !strings.Contains(got, "\n"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestMetrics(t *testing.T) {
	o, _ := newTestObserver()
	o.Observe(fullRecord())
	noBaseline := fullRecord()
	noBaseline.Baseline, noBaseline.ShadowCost = nil, nil
	o.Observe(noBaseline)
	const model = `model="openai/gpt-4o-mini"`
	wantMetrics(t, o,
		`sluice_requests_total{level="S2",`+model+`,route="/v1/chat/completions",status="200",tier="SIMPLE"} 2`,
		`sluice_added_delay_seconds_bucket{le="5e-05"} 0`, `sluice_added_delay_seconds_bucket{le="0.0001"} 2`,
		`sluice_time_to_first_token_seconds_sum{`+model+`,stream="true"} 0.6`,
		`sluice_findings_total{kind="EMAIL"} 4`, `sluice_redactions_total 6`,
		`sluice_tokens_total{`+model+`,type="cached"} 400`, `sluice_tokens_total{`+model+`,type="output"} 200`,
		`sluice_cost_dollars_total{`+model+`} 0.5`,
		`sluice_baseline_dollars_total{`+model+`} 2`, `sluice_baseline_actual_dollars_total{`+model+`} 0.25`,
		`sluice_shadow_dollars_total{`+model+`} 0.125`, `sluice_shadow_actual_dollars_total{`+model+`} 0.25`,
		`sluice_findings_cache_lookups_total{result="hit"} 8`, `sluice_failovers_total{`+model+`} 2`,
		`sluice_governor_actions_total{action="command_blocked",rule="reverse_shell"} 2`)
}

func TestUnlistedModelIsOtherAndItsCostUnknown(t *testing.T) {
	o, _ := newTestObserver()
	r := fullRecord()
	r.Model, r.Unlisted, r.Cost = "openai/house-model", true, nil
	o.Observe(r)
	wantMetrics(t, o, `sluice_cost_unknown_total{model="other"} 1`)
	if got := scrape(o); strings.Contains(got, "house-model") || strings.Contains(got, "dollars") {
		t.Errorf("the model or a price shows:\n%s", got)
	}
}

func TestLabelsAreBounded(t *testing.T) {
	o, _ := newTestObserver()
	for i := range 3 * maxLabels {
		r := fullRecord()
		r.Model, r.Findings = fmt.Sprintf("openai/gpt-4o-%08d", i), map[string]int{fmt.Sprint("K\xff", i): 1}
		r.Tokens.Output, r.Cost = -1, new(-1.0)
		o.Observe(r)
	}
	for _, name := range []string{"sluice_requests_total{", "sluice_findings_total{"} {
		if n := strings.Count(scrape(o), name); n != maxLabels+1 {
			t.Errorf("%s has %d series", name, n)
		}
	}
}

func TestWhatIsNotBilledIsNotOfUnknownCost(t *testing.T) {
	o, _ := newTestObserver()
	o.Observe(&Record{Route: freeRoute, Status: http.StatusOK, Model: "anthropic/claude-haiku-4-5"})
	o.Observe(&Record{Route: "/v1/messages", Status: http.StatusTooManyRequests, Model: "anthropic/claude-haiku-4-5"})
	if strings.Contains(scrape(o), "cost_unknown") {
		t.Error("they count as unknown")
	}
}

func TestMetricsByTeam(t *testing.T) {
	o, _ := newTestObserver()
	hr, sales := fullRecord(), fullRecord()
	hr.Team, sales.Team, sales.Observed = "hr", "sales", true
	o.Observe(hr)
	o.Observe(sales)
	wantMetrics(t, o,
		`sluice_team_requests_total{level="S2",status="200",team="hr"} 1`, `sluice_team_tokens_total{team="hr",type="input"} 1000`,
		`sluice_team_cost_dollars_total{model="openai/gpt-4o-mini",team="sales"} 0.25`, `sluice_team_redactions_total{team="hr"} 3`,
		`sluice_observed_requests_total{team="sales",would="hide"} 1`, `sluice_redactions_total 3`,
		`sluice_governor_actions_total{action="command_blocked",rule="reverse_shell"} 1`)
}
