package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func examine(t *testing.T, d Doctor, yaml string) (string, error) {
	t.Helper()
	c, err := config.Load(config.Sources{File: "sluice.yaml", Content: []byte("redact: {key: k}\n" + yaml)})
	if err != nil {
		t.Fatal(err)
	}
	state := engine.NewProcessState()
	e, err := engine.New(c, state)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	d.Out = &out
	err = d.Examine(t.Context(), e, state)
	return out.String(), err
}

func want(t *testing.T, out string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			t.Errorf("%q is missing from:\n%s", part, out)
		}
	}
}

func TestEachFailureNamesItsFix(t *testing.T) {
	cloud := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer good" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer cloud.Close()
	// It hangs up. A closed port could be taken by another test's server.
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer gone.Close()
	out, err := examine(t, Doctor{}, fmt.Sprintf(`
tls: {cert_file: absent.pem, key_file: absent.pem}
providers:
  openai: {base_url: %s, api_key: good}
  stale: {base_url: %[1]s, api_key: hush}
  keyless: {base_url: %[1]s, api_key_env: MY_KEY}
  ollama: {base_url: %s}
routing: {tiers: {SIMPLE: [keyless/x, openai/novel]}}`, cloud.URL, gone.URL))
	want(t, out, "ok    provider openai", "FAIL  provider stale refuses its key", "set $MY_KEY", "ollama serve", "openai/novel has no known price",
		"set providers.stale.api_key to a valid key", "check tls.cert_file")
	if err == nil || err.Error() != "4 of the checks failed" || strings.Contains(out, "hush") {
		t.Errorf("%v\n%s", err, out)
	}
}

// realOllama returns the part of a configuration that names it.
func realOllama(t *testing.T) string {
	url := os.Getenv("SLUICETEST_OLLAMA")
	if url == "" && os.Getenv("CI") != "true" {
		t.Skip("SLUICETEST_OLLAMA is not set")
	}
	return "providers: {ollama: {base_url: " + url + "/v1}}\n"
}

func TestMemoryIsExamined(t *testing.T) {
	yaml := func(store, model string) string {
		return realOllama(t) + fmt.Sprintf("local: {model: ''}\nstore: {url: %q}\nmemory: {enabled: true, embedding_model: ollama/%s}", "sqlite:"+store, model)
	}
	folder := t.TempDir()
	out, _ := examine(t, Doctor{}, yaml(folder, "absent"))
	want(t, out, "FAIL  memory: nothing is recalled", "FAIL  memory.embedding_model", "ollama pull absent, or: sluice doctor --pull")

	out, err := examine(t, Doctor{}, yaml(folder+"/memory.db", "all-minilm"))
	want(t, out, "ok    provider ollama", "note  memory keeps raw turns only", "ok    ollama/all-minilm, with embeddings of 384 dimensions")
	if err != nil {
		t.Error(err)
	}
}

func TestRealOllama(t *testing.T) {
	out, _ := examine(t, Doctor{}, realOllama(t)+"local: {model: ollama/smollm2, fallbacks: [ollama/absent]}")
	want(t, out, "ok    ollama/smollm2", "ollama pull absent, or: sluice doctor --pull")
}

// A real pull needs Ollama's registry, which is a cloud service, so this server stands for both.
func TestPullShowsProgress(t *testing.T) {
	var pulled atomic.Bool
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/api/pull":
			pulled.Store(true)
			fmt.Fprint(w, `{"status":"pulling","digest":"a","total":2000000,"completed":2000000}`+"\n"+`{"status":"success"}`+"\n")
		case r.URL.Path == "/api/show" && !pulled.Load():
			http.Error(w, `{"error":"not found"}`, http.StatusNotFound)
		default:
			fmt.Fprint(w, `{"capabilities":["tools"]}`)
		}
	}))
	defer ollama.Close()
	var bar strings.Builder
	out, err := examine(t, Doctor{Pull: &bar}, "providers: {ollama: {base_url: "+ollama.URL+"/v1}}")
	want(t, out+bar.String(), "ok    ollama/qwen3:4b-instruct", "pulling qwen3:4b-instruct 100%")
	if err != nil {
		t.Error(err)
	}
}

func TestARetiredModelIsNamed(t *testing.T) {
	out, _ := examine(t, Doctor{}, "providers: {ollama: null}\nlocal: {model: ''}\nrouting: {tiers: {SIMPLE: openai/gpt-5-chat}}")
	want(t, out, "openai/gpt-5-chat was retired on 2026-07-23")
}

func TestLiveRunsAToolLoopOnEachModel(t *testing.T) {
	cloud := &fakecloud.Cloud{Thinks: true, Script: func(r fakecloud.Request) fakecloud.Reply {
		switch {
		case r.Get("model").Str == "lazy":
			return fakecloud.Reply{Text: "No."}
		case strings.Contains(string(r.Body), liveCode):
			return fakecloud.Reply{Text: liveCode}
		}
		return fakecloud.Reply{Calls: []fakecloud.Call{{Name: "get_code", Arguments: `{"reason":"asked"}`}}}
	}}
	server := httptest.NewServer(cloud)
	defer server.Close()
	yaml := fmt.Sprintf(`
local: {model: ''}
providers: {ollama: null, openai: {base_url: %s, api_key: k}, anthropic: {base_url: %[1]s, api_key: k}, other: {base_url: %[1]s, api_key: k}}
routing: {tiers: {SIMPLE: [openai/gpt-6.2-sol, anthropic/claude-opus-5-5, other/deepseek-v4-pro, other/gemini-4-neon, other/lazy]}}`, server.URL+"/v1")
	_, _ = examine(t, Doctor{}, yaml)
	if strings.Contains(cloud.Recording(), "POST") {
		t.Error("a model was called without Live")
	}
	out, err := examine(t, Doctor{Live: true}, yaml)
	want(t, out, "ok    openai/gpt-6.2-sol completed a streamed tool loop, for $0.000", "ok    anthropic/claude-opus-5-5 completed",
		"ok    other/deepseek-v4-pro completed", "ok    other/gemini-4-neon completed", "FAIL  other/lazy, live: it called no tool")
	if err == nil || len(cloud.Rejections()) > 0 {
		t.Errorf("%v, %v", err, cloud.Rejections())
	}
}
