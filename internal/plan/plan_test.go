package plan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/completions"
	"github.com/sluice-proxy/sluice/internal/dialect/embeddings"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// The prices are the tests' own, so that they do not age with the catalogue.
const settings = `
local: {model: ollama/small}
routing: {tiers: {SIMPLE: [openai/cheap, anthropic/keyless], COMPLEX: openai/strong}}
prices:
  openai/cheap: {input: 1, output: 1, abilities: [schema]}
  openai/strong: {input: 2, cached_input: 0.1, output: 2}
  anthropic/keyless: {input: 0.5, output: 0.5}
`

func query(t *testing.T, d *dialect.Dialect, body string, decision router.Decision) (*plan.Planner, plan.Query) {
	t.Helper()
	c, err := config.Load(config.Sources{Content: []byte(settings)})
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(c)
	if err != nil {
		t.Fatal(err)
	}
	req, err := d.Parse("", []byte(body), nil)
	if err != nil {
		t.Fatal(err)
	}
	return p, plan.Query{Request: req, Decision: decision, Default: p.DefaultProvider(d.Family)}
}

// outcome returns the plan's models, or the code of its refusal.
func outcome(p *plan.Planner, q plan.Query) string {
	got, err := p.Plan(q)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused.Code
	}
	var names []string
	for _, target := range got.Targets {
		names = append(names, target.Name())
	}
	return strings.Join(names, " ")
}

func TestWhichModelsAreTried(t *testing.T) {
	const hi = `"messages":[{"role":"user","content":"hi"}]}`
	simple, private := router.Decision{Level: router.S1, Tier: router.Simple}, router.Decision{Level: router.S3}
	for _, c := range []struct {
		d        *dialect.Dialect
		body     string
		decision router.Decision
		want     string
	}{
		{chat.Dialect, `{"model":"strong",` + hi, simple, "openai/cheap openai/strong"},
		{chat.Dialect, `{"model":"openai/strong",` + hi, simple, "openai/strong"},
		{chat.Dialect, `{"model":"strong","tools":[{"function":{"name":"f"}}],` + hi, simple, "openai/strong"},
		{chat.Dialect, `{"model":"cheap",` + hi, router.Decision{Tier: router.Complex}, "openai/cheap"},
		{chat.Dialect, `{"model":"auto",` + hi, router.Decision{Tier: router.Medium}, "openai/strong"},
		{chat.Dialect, `{"model":"openai/strong",` + hi, private, "ollama/small"},
		{completions.Dialect, `{"model":"strong","prompt":"hi"}`, simple, "openai/strong"},
		{embeddings.Dialect, `{"model":"strong","input":"hi"}`, simple, "openai/strong"},
		{embeddings.Dialect, `{"model":"strong","input":"hi"}`, private, "blocked"},
		{responses.Dialect, `{"model":"strong","previous_response_id":"resp_1"}`, simple, "openai/strong"},
		{responses.Dialect, `{"model":"strong","previous_response_id":"resp_1"}`, private, "history_unavailable"},
		{responses.Dialect, `{"model":"strong","previous_response_id":"resp_sluice1"}`, simple, "history_unavailable"},
	} {
		if got := outcome(query(t, c.d, c.body, c.decision)); got != c.want {
			t.Errorf("%s %s at %s: %s, want %s", c.d.Name, c.body, c.decision.Level, got, c.want)
		}
	}
}

func TestEarlierTurnsAreAskedForOnlyWhereTheyMatter(t *testing.T) {
	conversation := func(size int) string {
		return `{"model":"strong","messages":[{"role":"user","content":"` + strings.Repeat("word ", size) + `"},{"role":"assistant","content":"ok"},{"role":"user","content":"thanks"}]}`
	}
	estimate := router.Decision{Tier: router.Simple, Confidence: 0.9}
	p, q := query(t, chat.Dialect, conversation(20_000), estimate)
	if turns := p.TurnsToReplay(q); !slices.Equal(turns, []int{1}) {
		t.Fatalf("turns %v", turns)
	}
	for earlier, want := range map[router.Tier]string{router.Complex: "openai/strong openai/cheap", router.Simple: "openai/cheap openai/strong"} {
		if q.Earlier = (map[int]router.Tier{1: earlier}); outcome(p, q) != want {
			t.Errorf("after a %s turn: %s", earlier, outcome(p, q))
		}
	}
	for why, c := range map[string]struct {
		size     int
		decision router.Decision
	}{
		"too short to be cached": {10, estimate},
		"the tier was chosen":    {20_000, router.Decision{Tier: router.Simple}},
		"it stays anyway":        {20_000, router.Decision{Tier: router.Complex, Confidence: 0.9}},
	} {
		if p, q := query(t, chat.Dialect, conversation(c.size), c.decision); p.TurnsToReplay(q) != nil {
			t.Errorf("%s: turns %v", why, p.TurnsToReplay(q))
		}
	}
}
