package proxy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/router"
)

const tiers = `
routing:
  tiers:
    SIMPLE: [anthropic/claude-haiku-4-5, openai/gpt-4o-mini]
    MEDIUM: openai/gpt-4.1-mini
    COMPLEX: openai/gpt-4.1
    REASONING: openai/o3
`

func model(resp response) string { return resp.Header.Get("X-Sluice-Model") }

func TestCeilingPinningAndRewriteModes(t *testing.T) {
	for _, c := range []struct{ setting, named, tier, want string }{
		{"", "gpt-4o", "SIMPLE", "openai/gpt-4o-mini"}, // anthropic has no key
		{"", "gpt-4o-2024-08-06", "MEDIUM", "openai/gpt-4.1-mini"},
		{"", "gpt-4o-mini", "COMPLEX", "openai/gpt-4o-mini"},
		{"", "gpt-4o-mini-2024-07-18", "SIMPLE", "openai/gpt-4o-mini-2024-07-18"},
		{"", "mystery", "SIMPLE", "openai/mystery"},
		{"", "openai/gpt-4o", "SIMPLE", "openai/gpt-4o"},
		{"", "meta/llama", "SIMPLE", "openai/meta/llama"},
		{"", "auto", "RESEARCH", "openai/o3"},
		{"  rewrite: always", "gpt-4o-mini", "COMPLEX", "openai/gpt-4.1"},
		{"  rewrite: auto", "gpt-4o", "SIMPLE", "openai/gpt-4o"},
		{"  shadow: true", "gpt-4o", "SIMPLE", "openai/gpt-4o"},
		{"prices: {openai/mystery: {input: 9, output: 9}}", "mystery", "SIMPLE", "openai/gpt-4o-mini"},
		{"providers: {anthropic: {api_key: own}}", "gpt-4o", "SIMPLE", "anthropic/claude-haiku-4-5"},
	} {
		r := newRig(t, tiers+c.setting)
		resp := r.chat(c.named, "hello", "X-Sluice-Tier", c.tier)
		equal(t, fmt.Sprint(c), model(resp), c.want)
		equal(t, "answer", resp.get("choices.0.message.content").Str, "hello")
		equal(t, "shadow", resp.Header.Get("X-Sluice-Shadow") != "", strings.Contains(c.setting, "shadow"))
		lacks(t, r.cloudSaw(), "X-Sluice")
		lacks(t, r.anthropic.Recording(), "client-key")
	}
}

func TestARewriteNeverBreaksARequest(t *testing.T) {
	r := newRig(t, tiers+"prices: {openai/gpt-4.1-mini: {context: 100, abilities: []}}")
	ask := func(tier string, body obj) string {
		if body["messages"] == nil {
			body["messages"] = list{user("hello")}
		}
		r.post(chatPath, body, "X-Sluice-Tier", tier)
		return last(t, r.openai).Get(`{model,max_tokens,max_completion_tokens,temperature,stop,reasoning_effort}`).Raw
	}
	equal(t, "to a reasoning model", ask("REASONING", obj{"model": "gpt-4o", "max_tokens": 9000, "temperature": 0.2, "stop": "x"}), `{"model":"o3","max_completion_tokens":9000}`)
	equal(t, "no room to think", ask("REASONING", obj{"model": "gpt-4o", "max_tokens": 9}), `{"model":"gpt-4o","max_tokens":9}`)
	equal(t, "from one", ask("SIMPLE", obj{"model": "o3", "reasoning_effort": "low"}), `{"model":"gpt-4o-mini"}`)
	equal(t, "logprobs", ask("REASONING", obj{"model": "gpt-4o", "logprobs": true}), `{"model":"gpt-4o"}`)
	equal(t, "output limit", ask("SIMPLE", obj{"model": "o3", "max_completion_tokens": 50000}), `{"model":"o3","max_completion_tokens":50000}`)
	equal(t, "context", ask("MEDIUM", obj{"model": "gpt-4o", "messages": list{user(strings.Repeat("word ", 200))}}), `{"model":"gpt-4o"}`)
	equal(t, "tools", ask("MEDIUM", obj{"model": "gpt-4o", "tools": list{obj{"type": "function", "function": obj{"name": "f"}}}}), `{"model":"gpt-4o"}`)

	r.openai.Override = func(w http.ResponseWriter, req *http.Request, got fakecloud.Request) bool {
		return got.Get("model").Str != "gpt-4o" && raw(403, "application/json", fixed(`{"error":{}}`))(w, req, got)
	}
	equal(t, "no access to the cheaper model", ask("SIMPLE", obj{"model": "gpt-4o"}), `{"model":"gpt-4o"}`)
}

func TestALongConversationStaysOnItsWarmModel(t *testing.T) {
	r := newRig(t, `
routing: {tiers: {SIMPLE: openai/gpt-4.1-mini}}
prices: {openai/big: {input: 1, output: 2, cached_input: 0.1}}`)
	design := "Design a distributed, multi-region payment system with exactly-once semantics, and compare the architectures' trade-offs."
	ask := func(answer string) string {
		return model(r.post(chatPath, obj{"model": "big", "messages": list{user(design), assistant(answer), user("What is the capital of France?")}}))
	}
	equal(t, "short", ask("Use a ledger."), "openai/gpt-4.1-mini")
	equal(t, "long", ask(strings.Repeat("Use a ledger. ", 5000)), "openai/big")
}

func TestAPriceFileAsAnEditorSavesIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "prices.json")
	prices := `{"dear": {"litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-4, "output_cost_per_token": 1e-4}}`
	if err := os.WriteFile(file, []byte("\ufeff"+prices+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, "price_file: "+encode(file))
	equal(t, "model", model(r.chat("dear", "What is the capital of France?")), "openai/gpt-6-luna")
}

func TestAutoStaysWithTheModelThatSigned(t *testing.T) {
	r := newRig(t, "routing: {tiers: {SIMPLE: anthropic/small, MEDIUM: anthropic/large, REASONING: anthropic/large}}")
	model := func(answer list) string {
		messages := list{user("Prove that there are infinitely many primes of the form 4k+3."), obj{"role": "assistant", "content": answer}, user("What is the capital of France?")}
		return r.post("/v1/messages", obj{"model": "auto", "max_tokens": 100, "messages": messages}).Header.Get("X-Sluice-Model")
	}
	text := obj{"type": "text", "text": "Suppose not."}
	equal(t, "unsigned", model(list{text}), "anthropic/small")
	equal(t, "signed", model(list{obj{"type": "thinking", "thinking": "Hm.", "signature": "EqQBCkYIARgC"}, text}), "anthropic/large")
}

func TestASignedToolLoopStaysOnItsWarmModel(t *testing.T) {
	r := newRig(t, "routing: {tiers: {MEDIUM: anthropic/claude-haiku-4-5, REASONING: anthropic/claude-opus-4-5}}")
	messages := list{user("Prove that there are infinitely many primes of the form 4k+3."), assistant(strings.Repeat("Suppose not. ", 12000)), user("What is the capital of France?")}
	ask := func() string {
		return model(r.post("/v1/messages", obj{"model": "auto", "max_tokens": 100, "tools": list{obj{"name": "f"}}, "messages": messages}))
	}
	equal(t, "the turn's start", ask(), "anthropic/claude-opus-4-5")
	messages = append(messages,
		obj{"role": "assistant", "content": list{obj{"type": "thinking", "thinking": "Hm.", "signature": "EqQBCkYIARgC"}, obj{"type": "tool_use", "id": "c", "name": "f", "input": obj{}}}},
		obj{"role": "user", "content": list{obj{"type": "tool_result", "tool_use_id": "c", "content": "Paris"}}})
	equal(t, "within it", ask(), "anthropic/claude-opus-4-5")
	messages = append(messages, assistant("Paris."), user("Thanks."))
	equal(t, "after it", ask(), "anthropic/claude-opus-4-5")
}

func TestCustomRouters(t *testing.T) {
	lowers := router.Func(func(context.Context, *router.Request) (router.Decision, error) {
		return router.Decision{Level: router.S1}, nil
	})
	panics := router.Func(func(_ context.Context, req *router.Request) (router.Decision, error) {
		if req.Header("X-Panic") != "" {
			panic(req.Texts[0].Value)
		}
		return router.Decision{}, nil
	})
	r := newRig(t, `
routers:
  - {name: long, when: "chars > 20", model: openai/gpt-4.1, weight: 40}
  - {name: team, when: 'headers["x-team"] == "ml"', model: openai/o3, weight: 90}
  - {name: legal, when: 'text contains "lawsuit"', level: S3}
  - {name: cards, when: 'level == "S2" && "CARD" in kinds', block: true, weight: 60}
`, router.Step{Name: "lowers", Weight: 100, Router: lowers}, router.Step{Name: "panics", Router: panics})
	long := "tell me about the sea and the sky"
	equal(t, "short", model(r.chat("m", "hi")), "openai/m")
	equal(t, "long", r.chat("m", long).Header.Get("X-Sluice-Reason"), "long")
	equal(t, "heaviest", model(r.chat("m", long, "X-Team", "ml")), "openai/o3")
	equal(t, "raised", model(r.chat("m", long+" lawsuit", "X-Team", "ml")), "home/small")
	equal(t, "S3 stays", model(r.chat("m", password, "X-Team", "ml")), "home/small")
	equal(t, "blocked", r.chat("m", card).StatusCode, http.StatusForbidden)
	failed := r.chat("m", "unspeakable", "X-Panic", "1")
	equal(t, "fails closed", failed.StatusCode, http.StatusServiceUnavailable)
	lacks(t, r.cloudSaw()+failed.body, "lawsuit", "Tr0ub4dor", "CARD", "unspeakable")
}

func TestJudge(t *testing.T) {
	r := newRig(t, tiers+"  judge: model")
	verdict := `{"tier":"REASONING"}`
	r.home.Script = func(fakecloud.Request) fakecloud.Reply { return fakecloud.Reply{Text: verdict} }
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { equal(t, "judged", model(r.chat("auto", "hello")), "openai/o3") })
	}
	all.Wait()
	equal(t, "calls for one prompt", len(r.home.Requests()), 1)

	verdict = `{"tier":"BANANA"}`
	for _, text := range []string{"hi", "hi there", "good morning"} {
		equal(t, "left to the classifier", model(r.chat("auto", text)), "openai/gpt-4o-mini")
	}
	equal(t, "calls once it talked nonsense", len(r.home.Requests()), 2)
}

func TestModelDetector(t *testing.T) {
	r := newRig(t, "privacy: {checkpoints: {user_message: [rules, model]}}")
	r.home.Script = func(req fakecloud.Request) fakecloud.Reply {
		text := fakecloud.Echo(req).Text
		if strings.Contains(text, "confuse") {
			return fakecloud.Reply{Text: "{}"}
		}
		verdict, _ := json.Marshal(obj{"private": strings.Contains(text, "diary"), "values": list{obj{"kind": "PERSON", "text": "zorblax"}, obj{"kind": "EMAIL", "text": "made up"}}})
		return fakecloud.Reply{Text: string(verdict)}
	}
	text := strings.Repeat("and so on ", 1000) + "zorblax " + email
	resp := r.chat("m", text)
	equal(t, "answer", resp.get("choices.0.message.content").Str, text)
	equal(t, "redactions", resp.Header.Get("X-Sluice-Redactions"), "2")
	equal(t, "private", r.chat("m", "my diary").Header.Get("X-Sluice-Level"), "S3")
	equal(t, "fails closed", r.chat("m", "confuse").StatusCode, http.StatusServiceUnavailable)
	lacks(t, r.cloudSaw(), "zorblax", email, "diary", "confuse")
}

func TestFailover(t *testing.T) {
	r := newRig(t, tiers+"providers: {anthropic: {api_key: own}}")
	r.anthropic.Override = raw(529, "application/json", fixed(`{"error":{"message":"overloaded"}}`))
	for range 5 {
		equal(t, "next in the list", model(r.chat("auto", "hello")), "openai/gpt-4o-mini")
	}
	equal(t, "tries at a provider that keeps failing", len(r.anthropic.Requests()), 3)

	r.openai.Override = func(w http.ResponseWriter, req *http.Request, got fakecloud.Request) bool {
		w.Header().Set("Retry-After", "60")
		return got.Get("model").Str != "gpt-4o" && raw(429, "application/json", fixed(`{"error": "slow down"}`))(w, req, got)
	}
	resp := r.chat("auto", "hello")
	equal(t, "the provider's own error", fmt.Sprint(resp.StatusCode, resp.body, resp.Header.Get("Retry-After")), `429{"error": "slow down"}60`)
	before := len(r.openai.Requests())
	equal(t, "the named model comes last", model(r.chat("gpt-4o", "hello")), "openai/gpt-4o")
	equal(t, "calls while one is paused", len(r.openai.Requests())-before, 1)

	r.home.Override = raw(500, "application/json", fixed("{}"))
	equal(t, "S3", r.chat("gpt-4o", password).StatusCode, http.StatusInternalServerError)
	lacks(t, r.cloudSaw(), "Tr0ub4dor")

	r.openai.Override = func(w http.ResponseWriter, req *http.Request, _ fakecloud.Request) bool {
		http.Redirect(w, req, "/elsewhere", http.StatusTemporaryRedirect)
		return true
	}
	equal(t, "redirect", r.chat("m", "hi").get("error.code").Str, "upstream_redirect")
}

func TestAcrossDialects(t *testing.T) {
	eachWay(t, func(t *testing.T, ask func(*rig, string) (response, string, string)) {
		r := newRig(t, "default_provider: other\nproviders: {other: {base_url: $OPENAI, apis: [chat]}}")
		_, said, _ := ask(r, "mail "+email)
		equal(t, "answer", said, "mail "+email)
		equal(t, "path", last(t, r.openai).Path, chatPath)
		lacks(t, r.cloudSaw(), email)
	})
}

func TestProvidersGetTheirOwnCredentials(t *testing.T) {
	r := newRig(t, `
providers:
  azure: {base_url: "$OPENAI?api-version=preview", kind: azure, api_key: azure-key, headers: {X-Region: eu}}
  keyless: {base_url: $OPENAI}`)
	r.chat("azure/gpt-4o", "hi", "OpenAI-Organization", "org-1")
	r.chat("keyless/x", "hi", "X-Api-Key", "client-key")
	holds(t, r.cloudSaw(), "Api-Key: azure-key", "X-Region: eu", "completions?api-version=preview")
	lacks(t, r.cloudSaw(), "client-key", "org-1")
}

func TestAnAnswerThatIsToBeStoredStaysWithItsProvider(t *testing.T) {
	r := newRig(t, tiers+"providers: {anthropic: {api_key: own}}")
	for store, want := range map[bool]string{true: "openai/gpt-4o-mini", false: "anthropic/claude-haiku-4-5"} {
		equal(t, "model", model(r.post("/v1/responses", obj{"model": "gpt-4o", "input": "hello", "store": store})), want)
	}
}
