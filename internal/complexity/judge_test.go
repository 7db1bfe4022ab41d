package complexity_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/complexity/labelled"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/presets"
	"github.com/sluice-proxy/sluice/router"
)

func TestJudgeOnARealOllama(t *testing.T) {
	const perTier = 5
	url := os.Getenv("SLUICETEST_OLLAMA")
	if url == "" && os.Getenv("CI") == "true" {
		t.Fatal("SLUICETEST_OLLAMA is not set; start a server with .ci/ollama")
	} else if url == "" {
		t.Skip("SLUICETEST_OLLAMA is not set")
	}
	prompts, err := labelled.Read("testdata/heldout.txt")
	if err != nil {
		t.Fatal(err)
	}
	client := &local.Client{BaseURL: url + "/v1", Ollama: true}
	judge := router.Judge(func(ctx context.Context, system, user string, schema json.RawMessage) (json.RawMessage, error) {
		answer, err := client.Ask(ctx, "smollm2", system, user, schema)
		if err != nil {
			t.Log(err) // the judge fails open, and would hide it
		}
		return answer, err
	}, presets.Prompt("judge"), 2*time.Minute, 1)

	asked, agreed := map[string]int{}, 0
	var delays []time.Duration
	for _, p := range prompts {
		if asked[p.Label]++; asked[p.Label] > perTier {
			continue
		}
		start := time.Now()
		d, err := judge.Route(t.Context(), &router.Request{Turn: 1, Texts: []router.Text{{Value: p.Text, Source: router.UserMessage, Turn: 1}}})
		if err != nil || !slices.Contains(router.Tiers(), d.Tier) {
			t.Fatalf("%q: tier %q, %v", p.Text, d.Tier, err)
		}
		if delays = append(delays, time.Since(start)); string(d.Tier) == p.Label {
			agreed++
		}
	}
	slices.Sort(delays)
	t.Logf("smollm2 agrees on %d of %d prompts; median delay %v, longest %v",
		agreed, len(delays), delays[len(delays)/2].Round(time.Millisecond), delays[len(delays)-1].Round(time.Millisecond))
}
