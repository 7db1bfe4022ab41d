package proxy_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/proxy"
)

// hello returns a request of one message, with more members.
func hello(model string, more obj) obj {
	body := obj{"model": model, "messages": list{user("hello")}}
	maps.Copy(body, more)
	return body
}

var oneTool = list{obj{"type": "function", "function": obj{"name": "f"}}}

func TestToolsReachResponsesOnlyWhereChatRejectsThem(t *testing.T) {
	w := newWorld(t, "openai", "")
	for _, c := range []struct {
		body obj
		want string
	}{
		{hello("auto", obj{"tools": oneTool}), "/v1/responses"},
		{hello("openai/gpt-6.2-sol", obj{"tools": oneTool}), "/v1/responses"},
		{hello("openai/gpt-5.4", obj{"tools": oneTool, "reasoning_effort": "low"}), "/v1/responses"},
		{hello("openai/gpt-5.5-pro", nil), "/v1/responses"},
		{hello("openai/gpt-6-luna", obj{"tools": oneTool, "reasoning_effort": "none"}), chatPath},
		{hello("openai/gpt-5.4", obj{"tools": oneTool}), chatPath},
		{hello("openai/gpt-6.2-sol", nil), chatPath},
	} {
		equal(t, "answer", w.post(chatPath, c.body).get("choices.0.message.content").Str, "hello")
		equal(t, encode(c.body), last(t, w.clouds["openai"]).Path, c.want)
	}
	w.noneRejected()
}

func TestThinkingNeverUsesUpASmallLimitAndStaysOff(t *testing.T) {
	off := obj{"type": "disabled"}
	for _, c := range []struct {
		preset, yaml, path, tier string
		body                     obj
		model, sent              string
	}{
		{"", "", chatPath, "SIMPLE", hello("gpt-4o", obj{"max_tokens": 20}), "openai/gpt-6-luna", `{"reasoning_effort":"none"}`},
		{"", "", chatPath, "SIMPLE", hello("gpt-4o", nil), "openai/gpt-6-luna", `{"reasoning_effort":"none"}`},
		{"", "", chatPath, "SIMPLE", hello("gpt-4o", obj{"stop": "x"}), "openai/gpt-4o", `{}`},
		{"openai", "", chatPath, "COMPLEX", hello("gpt-4o", obj{"max_tokens": 20}), "openai/gpt-4o", `{}`},
		{"openai", "", chatPath, "COMPLEX", hello("auto", obj{"max_tokens": 20}), "openai/gpt-6.1-terra", `{"reasoning_effort":"none"}`},
		{"openai", "", chatPath, "COMPLEX", hello("gpt-5.5", obj{"reasoning_effort": "none"}), "openai/gpt-5.5", `{"reasoning_effort":"none"}`},
		{"openai", "", chatPath, "COMPLEX", hello("auto", obj{"reasoning_effort": "minimal"}), "openai/gpt-6.2-sol", `{"reasoning_effort":"low"}`},
		{"anthropic", "", "/v1/messages", "SIMPLE", hello("claude-opus-4-8", obj{"max_tokens": 20}), "anthropic/claude-haiku-5-5", `{"thinking":{"type":"disabled"}}`},
		{"anthropic", "", "/v1/messages", "MEDIUM", hello("claude-opus-4-8", obj{"max_tokens": 9000, "thinking": off}), "anthropic/claude-opus-4-8", `{"thinking":{"type":"disabled"}}`},
		{"anthropic", "", chatPath, "MEDIUM", hello("auto", obj{"tools": oneTool, "tool_choice": "required"}), "anthropic/claude-haiku-5-5", `{}`},
		{"", onlyModel("deepseek", "deepseek-v4-pro"), "/v1/messages", "SIMPLE", hello("auto", obj{"max_tokens": 9000, "thinking": off}), "deepseek/deepseek-v4-pro", `{"thinking":{"type":"disabled"}}`},
	} {
		w := newWorld(t, c.preset, c.yaml)
		resp := w.post(c.path, c.body, "X-Sluice-Tier", c.tier)
		equal(t, encode(c.body), model(resp), c.model)
		provider, _, _ := strings.Cut(model(resp), "/")
		equal(t, encode(c.body), last(t, w.clouds[provider]).Get("{reasoning_effort,thinking}").Raw, c.sent)
		holds(t, resp.body, "hello")
		w.noneRejected()
	}
}

func TestNoRequestMovesToARetiredModel(t *testing.T) {
	r := newRig(t, `
routing: {tiers: {SIMPLE: [openai/gpt-5-chat, openai/mine, openai/gpt-6-luna]}}
routers: [{when: 'text contains "redirect"', model: openai/mine}]
prices: {openai/mine: {input: 0, output: 0, retires: 2020-01-01}}`)
	for _, named := range []string{"auto", "gpt-4o"} {
		equal(t, named, model(r.chat(named, "hello", "X-Sluice-Tier", "SIMPLE")), "openai/gpt-6-luna")
	}
	equal(t, "a router's", model(r.chat("m", "redirect me")), "openai/m")
	equal(t, "asked for", model(r.chat("openai/mine", "hello")), "openai/mine")
}

func TestEveryKindOfTokenIsPriced(t *testing.T) {
	for _, c := range []struct {
		path, model, usage string
		dollars            float64
	}{
		{"/v1/messages", "anthropic/claude-opus-5-6", `"input_tokens":0,"cache_creation_input_tokens":3000000,"cache_creation":{"ephemeral_1h_input_tokens":1000000}`, 2*5 + 8},
		{chatPath, "anthropic/claude-opus-5-5", `"input_tokens":0,"cache_creation_input_tokens":1000000,"cache_creation":{"ephemeral_1h_input_tokens":1000000}`, 8},
		{chatPath, "openai/gpt-6.2-sol", `"prompt_tokens":1000000,"prompt_tokens_details":{"cache_write_tokens":1000000}`, 2.5},
		{chatPath, "gemini/gemini-4-neon", `"prompt_tokens":0,"completion_tokens":1000000,"total_tokens":3000000`, 3 * 15},
		{"/v1/embeddings", "openai/text-embedding-3-small", `"prompt_tokens":1000000,"total_tokens":1000000`, 0.02},
		{chatPath, "work/gpt-6-luna", `"prompt_tokens":1000000`, 0.1},
		{chatPath, "openrouter/deepseek/deepseek-v4-flash", `"prompt_tokens":1000000`, 0.09},
		{chatPath, "openrouter/any/model", `"prompt_tokens":1,"cost":0.25`, 0.25},
		{chatPath, "gemini/gemini-4-neon", `"prompt_tokens":1000000,"cost":99`, 3},
	} {
		cloud := httptest.NewServer(&fakecloud.Cloud{Override: raw(200, "application/json", fixed(`{"content":[],"choices":[],"usage":{`+c.usage+`}}`))})
		t.Cleanup(cloud.Close)
		var cost *float64
		server, err := proxy.New(proxy.Options{Env: []string{}, Log: io.Discard, OnRecord: func(r proxy.Record) { cost = r.Cost }, Config: fmt.Appendf(nil, `
redact: {key: k}
providers: {openai: {base_url: %s}, anthropic: {base_url: %[1]s}, gemini: {base_url: %[1]s}, openrouter: {base_url: %[1]s}, work: {kind: azure, base_url: %[1]s}}`, cloud.URL)})
		if err != nil {
			t.Fatal(err)
		}
		server.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, c.path, strings.NewReader(encode(hello(c.model, obj{"max_tokens": 9})))))
		if cost == nil || math.Abs(*cost-c.dollars) > 1e-9 {
			t.Errorf("%s, %s: %s, want %v", c.model, c.usage, encode(cost), c.dollars)
		}
	}
}

func TestAPrivateTurnKeepsAnAppWorking(t *testing.T) {
	w := newWorld(t, "", "")
	private := func(path string, more obj) (response, fakecloud.Request) {
		resp := w.post(path, hello("m", more), "X-Sluice-Level", "S3")
		equal(t, encode(more), resp.StatusCode, http.StatusOK)
		return resp, last(t, w.clouds["ollama"])
	}
	resp, _ := private(chatPath, obj{"transforms": list{"middle-out"}, "provider": obj{"sort": "price"}, "chat_template_kwargs": obj{"enable_thinking": false}, "thinking": obj{"type": "disabled"}})
	equal(t, "omitted", resp.Header.Get("X-Sluice-Omitted"), "provider, transforms")

	_, sent := private("/v1/messages", obj{"max_tokens": 9, "tools": list{
		obj{"type": "bash_20250124", "name": "bash"}, obj{"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"}, obj{"type": "memory_20250818", "name": "memory"},
		obj{"name": "f", "input_schema": obj{"type": "object", "properties": obj{"any": true, "never": false, "deep": obj{"properties": obj{"x": true}, "additionalProperties": false}}}},
	}})
	equal(t, "tools", sent.Get("tools.#.function.parameters.properties.command.type").Raw, `["string","string","string"]`)
	equal(t, "schema", sent.Get("tools.3.function.parameters.properties").Raw, `{"any":{},"deep":{"additionalProperties":false,"properties":{"x":{}}}}`)
}

func TestTheFormerDefaultLocalModelServesWhileItAloneIsInstalled(t *testing.T) {
	w := newWorld(t, "", "")
	w.clouds["ollama"].Override = func(rw http.ResponseWriter, r *http.Request, got fakecloud.Request) bool {
		return got.Get("model").Str != "qwen3:4b" && raw(404, "application/json", fixed(`{"error":"not found"}`))(rw, r, got)
	}
	equal(t, "only the former", model(w.chat("m", password)), "ollama/qwen3:4b")
	equal(t, "both", model(newWorld(t, "", "").chat("m", password)), "ollama/qwen3:4b-instruct")
}

func TestChatReachesClaudeWithWhatMatters(t *testing.T) {
	w := newWorld(t, "", "")
	cached, budget := obj{"type": "ephemeral", "ttl": "1h"}, obj{"type": "enabled", "budget_tokens": 2000}
	for _, c := range []struct {
		body       obj
		path, want string
	}{
		{hello("anthropic/claude-haiku-4-5", obj{"thinking": budget, "temperature": 0.2}), "[thinking,temperature]", `[{"budget_tokens":2000,"type":"enabled"}]`},
		{hello("anthropic/claude-opus-5-5", obj{"thinking": budget, "tools": oneTool}), "[thinking,output_config]", `[{"type":"adaptive"},{"effort":"low"}]`},
		{hello("anthropic/claude-opus-5-5", obj{"tools": oneTool, "tool_choice": "required"}), "tool_choice", `{"type":"auto"}`},
		{
			hello("anthropic/claude-opus-5-5", obj{"messages": append(list{obj{"role": "system", "content": list{obj{"type": "text", "text": "Long.", "cache_control": cached}}}, user("hi")}, toolRound("c", "f", nil, "ok")...)}),
			"[system.0.cache_control.ttl,cache_control]", `["1h"]`,
		},
		{
			hello("anthropic/claude-opus-5-5", obj{"messages": list{user("hi"), toolRound("c", "f", nil, "")[0], user("never mind"), toolRound("d", "f", nil, "stray")[1]}}),
			"messages.2.content.#.type", `["tool_result","text","text","text"]`,
		},
		{
			hello("anthropic/claude-opus-5-5", obj{"tools": list{obj{"type": "function", "function": obj{"name": "f", "parameters": obj{"$defs": obj{"b": obj{"properties": obj{"kind": obj{"const": "b"}}, "required": list{"kind"}}}, "anyOf": list{
				obj{"properties": obj{"kind": obj{"const": "a"}, "x": obj{}}, "required": list{"kind", "x"}}, obj{"$ref": "#/$defs/b"},
			}}}}}}),
			"tools.0.input_schema.[type,properties,required]", `["object",{"kind":{"anyOf":[{"const":"a"},{"const":"b"}]},"x":{}},["kind"]]`,
		},
	} {
		equal(t, "status", w.post(chatPath, c.body).StatusCode, http.StatusOK)
		equal(t, c.path, last(t, w.clouds["anthropic"]).Get(c.path).Raw, c.want)
	}
	w.noneRejected()
}

func TestAResponsesBodyPostedToChatGetsAChatAnswer(t *testing.T) {
	r := newRig(t, "")
	body := obj{"model": "m", "instructions": "Be brief.", "input": list{user("mail " + email)}, "tools": list{obj{"type": "function", "name": "f"}}}
	equal(t, "whole", r.post(chatPath, body).get("choices.0.message.content").Str, "mail "+email)
	equal(t, "sent", last(t, r.openai).Get("tools.0.function.name").Str, "f")
	body["stream"] = true
	equal(t, "streamed", r.post(chatPath, body).joined("choices.0.delta.content"), "mail "+email)
	lacks(t, r.cloudSaw(), email)
}

func TestAliases(t *testing.T) {
	r := newRig(t, "aliases: {fast: openai/gpt-6.2-astra, gpt-4o: home/big}")
	equal(t, "not moved for cost", model(r.chat("fast", "hello")), "openai/gpt-6.2-astra")
	equal(t, "sent", last(t, r.openai).Get("model").Str, "gpt-6.2-astra")
	equal(t, "in a real name's place", model(r.chat("gpt-4o", "hello")), "home/big")
	equal(t, "private", model(r.chat("fast", password)), "home/small")
	holds(t, r.do(http.MethodGet, "/v1/models", "").body, `"id":"fast"`)
}

func TestKeysRotateOn429(t *testing.T) {
	r := newRig(t, "providers: {openai: {api_keys: [one, two, three]}}")
	limited := "Bearer one"
	r.openai.Override = func(w http.ResponseWriter, req *http.Request, got fakecloud.Request) bool {
		return strings.HasPrefix(got.Header.Get("Authorization"), limited) && raw(429, "application/json", fixed("{}"))(w, req, got)
	}
	for range 2 {
		equal(t, "status", r.chat("m", "hi").StatusCode, http.StatusOK)
	}
	limited = "Bearer"
	equal(t, "with every key limited", r.chat("m", "hi").StatusCode, http.StatusTooManyRequests)
	var used []string
	for _, got := range r.openai.Requests() {
		used = append(used, strings.TrimPrefix(got.Header.Get("Authorization"), "Bearer "))
	}
	equal(t, "keys", strings.Join(used, " "), "one two two two three one")
}

func TestASignInPassesWhileSluiceChecksItsOwnKey(t *testing.T) {
	r := newRig(t, "auth: {keys: [door-key]}")
	equal(t, "no key", r.chat("m", "hi").StatusCode, http.StatusUnauthorized)
	equal(t, "a wrong key", r.chat("m", "hi", "X-Sluice-Key", "guess").StatusCode, http.StatusUnauthorized)
	r.chat("m", "hi", "X-Sluice-Key", "door-key")
	equal(t, "the provider's", last(t, r.openai).Header.Get("Authorization"), "Bearer client-key")
	for _, also := range [][2]string{{"Authorization", "Bearer door-key"}, {"X-Api-Key", "door-key"}, {"Api-Key", "door-key"}} {
		equal(t, also[0], r.chat("m", "hi", "X-Sluice-Key", "door-key", also[0], also[1]).StatusCode, http.StatusOK)
	}
	lacks(t, r.cloudSaw(), "door-key")
}

// under serves a cloud whose routes stand under other paths, and returns its address.
func under(t *testing.T, cloud *fakecloud.Cloud, route func(*http.Request) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = route(r)
		cloud.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestBedrock(t *testing.T) {
	cloud := new(fakecloud.Cloud)
	url := under(t, cloud, func(r *http.Request) string {
		return strings.NewReplacer("/openai", "", "/anthropic", "").Replace(r.URL.Path)
	})
	r := newRig(t, fmt.Sprintf(`
providers:
  signed: {kind: bedrock, base_url: %s/openai/v1, region: eu-west-1, access_key_id: AKID, secret_access_key: hush, session_token: session}
  keyed: {kind: bedrock, base_url: %[1]s/anthropic/v1, api_key: bedrock-key}`, url))
	holds(t, r.post(chatPath, hello("signed/openai.gpt-6-sol", obj{"tools": oneTool})).body, "hello")
	equal(t, "route", last(t, cloud).Path, "/v1/responses")
	holds(t, cloud.Recording(), "AWS4-HMAC-SHA256 Credential=AKID/", "/eu-west-1/bedrock-mantle/aws4_request", "X-Amz-Security-Token: session")
	holds(t, r.chat("keyed/anthropic.claude-opus-5-5", "hello").body, "hello")
	equal(t, "route", last(t, cloud).Path, "/v1/messages")
	holds(t, cloud.Recording(), "X-Api-Key: bedrock-key")
	lacks(t, cloud.Recording(), "hush", "client-key")
}

func TestVertex(t *testing.T) {
	var issued atomic.Int32
	google := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		issued.Add(1)
		equal(t, "parts of the signed assertion", strings.Count(r.FormValue("assertion"), "."), 2)
		fmt.Fprint(w, `{"access_token":"short-lived","token_type":"Bearer","expires_in":3600}`)
	}))
	defer google.Close()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "account.json")
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	if err := os.WriteFile(file, []byte(encode(obj{"type": "service_account", "client_email": "a@b.example", "private_key": string(private), "token_uri": google.URL})), 0o600); err != nil {
		t.Fatal(err)
	}
	const project = "/v1/projects/p/locations/global"
	cloud := new(fakecloud.Cloud)
	url := under(t, cloud, func(r *http.Request) string {
		return map[string]string{
			project + "/endpoints/openapi/chat/completions":                           chatPath,
			project + "/publishers/anthropic/models/claude-opus-5-5:streamRawPredict": "/v1/messages",
		}[r.URL.Path]
	})
	r := newRig(t, fmt.Sprintf(`
providers:
  gem: {kind: vertex, base_url: %s/endpoints/openapi, credentials_file: %s}
  claude: {kind: vertex, base_url: %[1]s/publishers/anthropic, credentials_file: %s}`, url+project, encode(file)))
	for range 2 {
		holds(t, r.chat("gem/google/gemini-3.8-flash", "hello").body, "hello")
	}
	equal(t, "tokens issued", issued.Load(), 1)
	equal(t, "Claude", r.post(chatPath, hello("claude/claude-opus-5-5", obj{"stream": true})).joined("choices.0.delta.content"), "hello")
	equal(t, "its body", last(t, cloud).Get("{model,anthropic_version}").Raw, `{"anthropic_version":"vertex-2023-10-16"}`)
	equal(t, "requests with the token", strings.Count(cloud.Recording(), "Bearer short-lived"), 3)
}
