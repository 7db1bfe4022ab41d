package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/store/storetest"
)

// answerCost is the price of the 1,000 tokens in and 1,000 out that a company's provider reports for each answer.
const answerCost = 0.0125

// A company is replicas that share a store and a provider. Each team's key is its name.
type company struct {
	t        *testing.T
	storeURL string
	setup    setup
	replicas []*sluice
	answers  sync.Map // by team: how many the provider has billed
}

func newCompany(t *testing.T, storeURL string, replicas int, teams map[string]settings) *company {
	c := &company{t: t, storeURL: storeURL}
	objects := new(fakecloud.Objects)
	cloud := &fakecloud.Cloud{Override: func(w http.ResponseWriter, r *http.Request, received fakecloud.Request) bool {
		if objects.Serve(w, r, received) {
			return true
		}
		c.counter(received.Get("messages.0.content").Str).Add(1)
		time.Sleep(50 * time.Millisecond) // so that many requests are under way at once
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Done."}}],"usage":{"prompt_tokens":1000,"completion_tokens":1000}}`)
		return true
	}}
	var keys []settings
	for name := range teams {
		keys = append(keys, settings{"key": name, "team": name})
	}
	c.setup = setup{cloud: cloud, set: settings{
		"store.url": storeURL, "teams": teams, "auth.keys": keys,
		"routing.rewrite": "auto", "prices.openai/m": settings{"input": 2.5, "output": 10},
	}}
	for range replicas { // they start together, on an empty database
		c.replicas = append(c.replicas, spawn(t, c.setup))
	}
	for _, s := range c.replicas {
		s.url = s.await(t, `"base_url":"([^"]+)/v1"`)[1]
	}
	return c
}

func (c *company) counter(team string) *atomic.Int64 {
	n, _ := c.answers.LoadOrStore(team, new(atomic.Int64))
	return n.(*atomic.Int64)
}

func (c *company) billed(team string) float64 { return float64(c.counter(team).Load()) * answerCost }

func (c *company) do(replica int, team, method, path, body string) (int, gjson.Result) {
	s := c.replicas[replica%len(c.replicas)]
	req := must(http.NewRequest(method, s.url+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+team)
	resp, err := s.client.Do(req)
	if err != nil {
		c.t.Error(err)
		return 0, gjson.Result{}
	}
	defer resp.Body.Close()
	return resp.StatusCode, gjson.ParseBytes(must(io.ReadAll(resp.Body)))
}

// ask sends a chat request, which must be answered or meet a limit, and reports whether it was answered.
func (c *company) ask(replica int, team string) bool {
	status, body := c.do(replica, team, "POST", "/v1/chat/completions", `{"model":"m","messages":[{"role":"user","content":"`+team+`"}]}`)
	if status != http.StatusOK && status != http.StatusTooManyRequests {
		c.t.Errorf("status %d: %s", status, body)
	}
	return status == http.StatusOK
}

// askUntilRefused gives up well past any budget here, so that a limit that does not hold fails quickly.
func (c *company) askUntilRefused(replica int, team string) {
	for range 300 {
		if !c.ask(replica, team) {
			return
		}
	}
}

func atOnce(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

// checkSpent fails unless a team has spent its budget, and at most one request more for each replica.
func (c *company) checkSpent(team string, budget float64) {
	c.t.Helper()
	spent := c.billed(team)
	c.t.Logf("%s spent $%.4f of $%g: %.1f%% over, or %.1f requests", team, spent, budget, 100*(spent/budget-1), (spent-budget)/answerCost)
	if spent < budget-1e-9 || spent > budget+float64(len(c.replicas))*answerCost+1e-9 {
		c.t.Errorf("%s spent $%g of $%g", team, spent, budget)
	}
}

// awaitStored waits until the store has all that a team was billed today, and no more.
func (c *company) awaitStored(team string) {
	c.t.Helper()
	s := must(store.Open(config.Store{URL: config.Secret(c.storeURL)}))
	defer s.Close()
	var stored float64
	const query = `SELECT COALESCE(SUM(amount), 0) FROM sluice_usage WHERE account = $1 AND LENGTH(period) = 10`
	for end := time.Now().Add(patience / 8); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if err := must(s.DB(c.t.Context())).QueryRow(query, "team:"+team).Scan(&stored); err != nil {
			c.t.Fatal(err)
		} else if fmt.Sprintf("%.6f", stored) == fmt.Sprintf("%.6f", c.billed(team)) {
			return
		}
	}
	c.t.Fatalf("the store has $%g for %s, who was billed $%g", stored, team, c.billed(team))
}

func TestLimitsHoldOnThreeReplicas(t *testing.T) {
	t.Parallel()
	c := newCompany(t, storetest.NewPostgres(t).URL, 3, map[string]settings{
		"burst": {"monthly_budget": 0.10}, "large": {"monthly_budget": 3.005}, "skewed": {"monthly_budget": 0.5}, "tiny": {"monthly_budget": 0.01}, "slow": {"rate_limit": 5},
	})
	for team, budget := range map[string]float64{"burst": 0.10, "large": 3.005} {
		atOnce(500, func(i int) { c.ask(i, team) })
		c.askUntilRefused(0, team) // on a slow machine, some gave up waiting
		c.checkSpent(team, budget)
	}
	c.askUntilRefused(0, "skewed") // one replica gets what the idle ones had leased
	c.checkSpent("skewed", 0.5)
	for i := range 6 {
		c.ask(i, "tiny")
	}
	if spent := c.billed("tiny"); spent != answerCost {
		t.Errorf("one request after the other spent $%g of $0.01", spent)
	}

	began := time.Now()
	atOnce(60, func(i int) { c.ask(i, "slow") })
	if n, most := c.counter("slow").Load(), 5+int64(5*time.Since(began).Minutes()); n < 5 || n > most {
		t.Errorf("%d requests passed a limit of 5 a minute", n)
	}
}

func TestABudgetHoldsWhileTheStoreRestarts(t *testing.T) {
	t.Parallel()
	const budget = 10
	postgres := storetest.NewPostgres(t)
	c := newCompany(t, postgres.URL, 3, map[string]settings{"hr": {"monthly_budget": budget}, "lean": {"monthly_budget": 0.25}, "other": {}})
	_, file := c.do(0, "other", "POST", "/v1/files", "{}")
	filePath := "/v1/files/" + file.Get("id").Str

	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		atOnce(6, func(i int) {
			for {
				select {
				case <-stop:
					return
				case <-time.After(10 * time.Millisecond):
					c.ask(i, "hr")
				}
			}
		})
	}()
	endLoad := sync.OnceFunc(func() { close(stop); <-stopped })
	defer endLoad()
	spendTo := func(dollars float64) {
		for end := time.Now().Add(patience / 4); c.billed("hr") < dollars-1e-9; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(end) {
				t.Fatalf("only $%g was spent, not $%g", c.billed("hr"), dollars)
			}
		}
	}

	spendTo(0.2 * budget)
	postgres.Crash()
	for _, s := range c.replicas {
		s.await(t, "the store is down")
	}
	spendTo(0.5 * budget) // requests are still served
	atOnce(90, func(i int) { c.ask(i, "lean") })
	if spent := c.billed("lean"); spent == 0 || spent > 0.25+3*answerCost {
		t.Errorf("without the store, $%g of $0.25 was spent", spent)
	}
	if status, ready := c.do(1, "", "GET", "/readyz", ""); status != http.StatusOK || ready.Get("store").Str != "down" {
		t.Errorf("/readyz: %d %s", status, ready)
	}
	for method, path := range map[string]string{"GET": filePath, "POST": "/v1/files"} {
		if _, body := c.do(1, "other", method, path, ""); body.Get("error.code").Str != "store_unavailable" {
			t.Errorf("%s %s without the store: %s", method, path, body)
		}
	}
	late := &company{t: t, replicas: []*sluice{start(t, c.setup)}}
	if _, body := late.do(0, "lean", "POST", "/v1/chat/completions", `{"model":"m","messages":[{"role":"user","content":"lean"}]}`); body.Get("error.code").Str != "store_unavailable" || !late.ask(0, "other") {
		t.Errorf("a replica that starts without the store: %s", body)
	}

	postgres.Start()
	for _, s := range c.replicas {
		s.await(t, "the store is back")
	}
	spendTo(budget)
	endLoad()
	c.checkSpent("hr", budget)
	c.awaitStored("hr")
	c.awaitStored("lean")
	for team, want := range map[string]int{"other": http.StatusOK, "lean": http.StatusNotFound} {
		if status, body := c.do(2, team, "GET", filePath, ""); status != want {
			t.Errorf("%s asks another replica for the file: %s", team, body)
		}
	}
}

func TestABudgetSurvivesAKill(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "sqlite:"+filepath.Join(t.TempDir(), "sluice.db"), 1, map[string]settings{"hr": {"monthly_budget": 0.25}})
	for range 10 {
		c.ask(0, "hr")
	}
	began := time.Now()
	c.awaitStored("hr")
	t.Logf("the last request was in the store after %v", time.Since(began))
	if err := c.replicas[0].Process.Kill(); err != nil {
		t.Fatal(err)
	}
	c.replicas[0] = start(t, c.setup)
	c.askUntilRefused(0, "hr")
	c.checkSpent("hr", 0.25)
}
