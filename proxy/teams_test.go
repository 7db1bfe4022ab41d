package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func as(key string) []string { return []string{"Authorization", "Bearer " + key} }

func TestATeamsRulesAreLaidOverTheTopLevel(t *testing.T) {
	r := newRig(t, `
privacy: {rules: {keywords: {S3: [nightjar]}}}
teams:
  HR: {privacy: {kinds: {email: S3}}}
  marketing: {privacy: {kinds: {EMAIL: S1}}}
  plain:
auth: {keys: [{key: hr, team: Hr}, {key: marketing, team: marketing}, {key: plain, team: plain}, none]}`)
	long := strings.Repeat("The weather is mild. ", 200) // so that its findings are cached
	for range 2 {
		for key, level := range map[string]string{"hr": "S3", "marketing": "S1", "plain": "S2", "none": "S2"} {
			equal(t, key, r.chat("m", long+"Write to "+email, as(key)...).Header.Get("X-Sluice-Level"), level)
			equal(t, key+" inherits", r.chat("m", "About nightjar", as(key)...).Header.Get("X-Sluice-Level"), "S3")
		}
	}
}

func TestOneTeamsFindingsServeNoOther(t *testing.T) {
	r := newRig(t, `
teams: {lax: {}, strict: {privacy: {rules: {keywords: {S3: [nightjar]}}}}}
auth: {keys: [{key: lax, team: lax}, {key: strict, team: strict}]}`)
	text := strings.Repeat("The weather is mild. ", 200) + "About nightjar."
	for range 5 {
		equal(t, "lax", r.chat("m", text, as("lax")...).Header.Get("X-Sluice-Level"), "S1")
		equal(t, "strict", r.chat("m", text, as("strict")...).Header.Get("X-Sluice-Level"), "S3")
	}
}

func TestATeamSharesItsMarkers(t *testing.T) {
	markerOf := func(r *rig, key string) string {
		r.chat("m", "Write to "+email, as(key)...)
		return marker.FindString(string(last(t, r.openai).Body))
	}
	r := newRig(t, "teams: {a: {}, b: {}}\nauth: {keys: [{key: a1, team: a}, {key: a2, team: a}, {key: b1, team: b}, alone]}")
	equal(t, "two keys of a team", markerOf(r, "a1"), markerOf(r, "a2"))
	if markerOf(r, "a1") == markerOf(r, "b1") {
		t.Error("two teams have the same marker")
	}
	equal(t, "a key without a team keeps the released marker", markerOf(r, "alone"), "[REDACTED:EMAIL:g4adnz]")
}

func TestRoutersSeeTheClientAndTheTeam(t *testing.T) {
	r := newRig(t, `
routers: [{name: interns, when: 'team == "hr" && client == "intern"', block: true}]
teams: {hr: {}, own: {routers: [{when: 'team == "own"', level: S3}]}}
auth: {keys: [{key: a, name: intern, team: hr}, {key: b, name: boss, team: hr}, {key: c, name: intern, team: own}]}`)
	equal(t, "intern", r.chat("m", "Hello", as("a")...).StatusCode, http.StatusForbidden)
	equal(t, "boss", r.chat("m", "Hello", as("b")...).StatusCode, http.StatusOK)
	equal(t, "a team's own router", r.chat("m", "Hello", as("c")...).Header.Get("X-Sluice-Level"), "S3")
}

func TestARouterMayNameATeamInAnyLetterCase(t *testing.T) {
	for _, when := range []string{`team == "HR" && text == "Say \"Hello\""`, `"Hr" == team`, `team in ["Legal", "HR"]`, `team not in ["Sales"]`, `!(team startsWith "Sal" || chars > 99)`} {
		r := newRig(t, "routers: [{when: '"+when+"', block: true}]\nteams: {HR: {}, Sales: {}}\nauth: {keys: [{key: a, team: HR}, {key: b, team: Sales}]}")
		equal(t, when, r.chat("m", `Say "Hello"`, as("a")...).get("error.code").Str, "blocked")
		equal(t, when, r.chat("m", `Say "Hello"`, as("b")...).StatusCode, http.StatusOK)
	}
}

func TestATeamStaysWithinItsModels(t *testing.T) {
	r := newRig(t, `
providers: {anthropic: {api_key: k}, openai: {api_key: k}}
aliases: {fast: openai/gpt-4o-mini, smart: anthropic/claude-sonnet-4-5}
routing: {rewrite: always, tiers: {SIMPLE: [anthropic/claude-haiku-4-5, openai/gpt-4o-mini]}}
routers: [{when: 'text contains "redirect"', model: anthropic/claude-haiku-4-5}]
teams: {hr: {models: ["OpenAI/gpt-4o*"]}, one: {models: smart}}
auth: {keys: [{key: client-key, team: hr}, {key: one, team: one}]}`)
	simple := []string{"X-Sluice-Tier", "SIMPLE"}
	for _, model := range []string{"gpt-4o", "auto", "fast"} {
		equal(t, model, r.chat(model, "Hello", simple...).Header.Get("X-Sluice-Model"), "openai/gpt-4o-mini")
	}
	for _, model := range []string{"gpt-4.1", "smart", "claude-haiku-4-5", "anthropic/openai/gpt-4o", "home/small", ""} {
		equal(t, model, r.chat(model, "Hello", simple...).get("error.code").Str, "model_not_allowed")
	}
	equal(t, "a router's model", r.chat("gpt-4o", "redirect").StatusCode, http.StatusForbidden)
	equal(t, "another route", r.post("/v1/audio/speech", obj{"model": "tts-1", "input": "Hello"}).StatusCode, http.StatusForbidden)
	equal(t, "the provider's choice", r.post("/v1/images/generations", obj{"prompt": "A cat"}).StatusCode, http.StatusForbidden)
	equal(t, "the provider's own fallback", r.post(chatPath, obj{"model": "gpt-4o", "models": list{"o3"}, "messages": list{user("Hello")}}).StatusCode, http.StatusForbidden)
	equal(t, "S3", r.chat("gpt-4o", password).Header.Get("X-Sluice-Model"), "home/small")
	refused := r.post("/v1/messages", dialects["messages"].request("Hello"))
	equal(t, "Anthropic's form", refused.get("type").Str+" "+refused.get("error.type").Str, "error permission_error")

	list := r.do("GET", "/v1/models", "").get("data.#.id").Raw
	holds(t, list, "auto", "fast", "openai/gpt-4o-mini")
	lacks(t, list, "echo", "smart", "claude", "home")
	equal(t, "one model", r.do("GET", "/v1/models/gpt-4.1", "").StatusCode, http.StatusForbidden)
	equal(t, "an allowed one", r.do("GET", "/v1/models/gpt-4o", "").StatusCode, http.StatusOK)

	r.openai.Override = raw(500, "application/json", fixed(`{"error":{"message":"down"}}`))
	equal(t, "failover", r.chat("gpt-4o", "Hello", simple...).StatusCode, 500)
	equal(t, "what Anthropic got", r.anthropic.Recording(), "")
	equal(t, "an alias in the list", r.chat("smart", "Hello", as("one")...).StatusCode, http.StatusOK)
}

func TestAModelWithoutAPriceIsNotFree(t *testing.T) {
	r := newRig(t, `
prices: {openai/priced: {input: 1, output: 1}}
teams: {hr: {monthly_budget: 100}}
auth: {keys: [{key: client-key, team: hr}, {key: alone, daily_budget: 0.00001}]}`)
	equal(t, "a team's budget", r.chat("unheard-of", "Hello").get("error.code").Str, "model_not_priced")
	equal(t, "with a price", r.chat("priced", "Hello").StatusCode, http.StatusOK)
	equal(t, "answered locally", r.chat("unheard-of", password).StatusCode, http.StatusOK)
	equal(t, "a key's budget", r.chat("unheard-of", "Hello", as("alone")...).Header.Get("X-Sluice-Price"), "assumed")
	equal(t, "which it spends", r.chat("unheard-of", "Hello", as("alone")...).get("error.code").Str, "budget_exceeded")
	r.openai.Override = raw(200, "application/json", func(fakecloud.Request) string { return `{"results":[{"flagged":false}]}` })
	equal(t, "a model that is free", r.post("/v1/moderations", `{"model":"omni-moderation-latest","input":"Hello"}`).StatusCode, http.StatusOK)
}

func TestATeamsKeysShareItsLimits(t *testing.T) {
	r := newRig(t, `
teams: {slow: {rate_limit: 2}, poor: {monthly_budget: 0.0000001}}
auth: {keys: [{key: s1, team: slow}, {key: s2, team: slow}, {key: p1, team: poor}, {key: p2, team: poor}]}`)
	r.openai.Override = raw(200, "application/json", func(fakecloud.Request) string { return `{"choices":[{"message":{"content":"No counts."}}]}` })
	for _, key := range []string{"s1", "s1", "p1"} {
		equal(t, key, r.chat("gpt-4o", "Hello", as(key)...).StatusCode, http.StatusOK)
	}
	for name, d := range dialects {
		for key, why := range map[string]string{"s2": "team slow may send 2 requests a minute", "p2": "team poor has spent its monthly budget"} {
			resp := r.post(d.path, d.request("Hello"), as(key)...)
			equal(t, name, resp.Status+" "+resp.get("error.type").Str, "429 Too Many Requests rate_limit_error")
			equal(t, "Retry-After", resp.Header.Get("Retry-After") != "", true)
			holds(t, resp.get("error.message").Str, why)
		}
	}
}

func TestATeamsModelsHoldWhereverAProviderReadsOne(t *testing.T) {
	r := newRig(t, "providers: {openai: {api_key: k}}\nauth: {keys: [{key: client-key, team: a}]}\nteams: {a: {models: [openai/ok]}}\nstore: {url: '"+newMemoryStore(t)+"'}")
	const hello = `"messages":[{"role":"user","content":"Hello"}]`
	for _, c := range [][2]string{
		{chatPath, `{"model":"ok","Model":"NAME",` + hello + `}`},
		{"/v1/responses/compact", `{"MODEL":"NAME","input":"Hello"}`},
		{"/v1/evals", `{"testing_criteria":[{"type":"label_model","model":"NAME"}],"metadata":{"model":"Roadster"}}`},
		{"/v1/fine_tuning/alpha/graders/run", `{"grader":{"type":"score_model","model":"NAME"},"item":{"model":"Roadster"}}`},
		{"/v1/agents", `{"model":{"id":"NAME"}}`},
	} {
		equal(t, c[1], r.post(c[0], strings.Replace(c[1], "NAME", "ok", 1)).StatusCode, http.StatusOK)
		equal(t, c[1], r.post(c[0], strings.Replace(c[1], "NAME", "forbidden", 1)).get("error.code").Str, "model_not_allowed")
	}
	lacks(t, r.cloudSaw(), "forbidden")
}

func TestAPathWithEscapedLettersKeepsItsDialect(t *testing.T) {
	r := newRig(t, "")
	resp := r.post("/v1/chat/%63ompletions", obj{"model": "m", "messages": list{user(password)}})
	equal(t, "the model", resp.Header.Get("X-Sluice-Model"), "home/small")
}

func TestNoCopyOfAClientsKeyReachesAProvider(t *testing.T) {
	r := newRig(t, "providers: {openai: {api_key: k}}\nauth: {keys: [{key: client-key}]}")
	for _, header := range [][]string{nil, {"Authorization", "Bearer for-the-provider", "X-Sluice-Key", "client-key"}} {
		resp := r.post(chatPath+"?key=client-key&api-version=1&api-key=client%2Dkey", obj{"model": "m", "messages": list{user("Hello")}},
			append(header, "X-Auth-Token", "client-key", "Helicone-Auth", "Bearer client-key", "X-Title", "app")...)
		equal(t, "status", resp.StatusCode, http.StatusOK)
	}
	holds(t, r.cloudSaw(), "?api-version=1 ", "X-Title: app")
	lacks(t, r.cloudSaw(), "client-key", "client%2Dkey")
}
