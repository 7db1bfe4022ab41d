package upstream_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/completions"
	"github.com/sluice-proxy/sluice/internal/dialect/embeddings"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

func providers(t *testing.T, yaml string) upstream.Providers {
	t.Helper()
	c, err := config.Load(config.Sources{Content: []byte(yaml)})
	if err != nil {
		t.Fatal(err)
	}
	all, err := upstream.New(c, nil)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestDialectsInTheOrderToTryThem(t *testing.T) {
	all := providers(t, `providers: {any: {base_url: "http://a.invalid/v1"}, listed: {base_url: "http://b.invalid/v1", apis: [chat, messages]}}`)
	for _, c := range []struct {
		provider string
		own      *dialect.Dialect
		chosen   bool
		want     string
	}{
		{"openai", chat.Dialect, true, "chat"},
		{"openai", messages.Dialect, true, "chat"},
		{"openai", responses.Dialect, false, "responses chat"},
		{"openai", completions.Dialect, false, "chat completions"},
		{"anthropic", responses.Dialect, true, "messages"},
		{"ollama", chat.Dialect, true, "ollama"},
		{"ollama", embeddings.Dialect, true, "embeddings"},
		{"any", responses.Dialect, true, "responses chat"},
		{"any", responses.Dialect, false, "chat responses"},
		{"listed", messages.Dialect, false, "messages"},
		{"listed", responses.Dialect, true, "chat"},
	} {
		var names []string
		for _, d := range all[c.provider].Dialects(c.own, c.chosen) {
			names = append(names, d.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s to %s: %s, want %s", c.own.Name, c.provider, got, c.want)
		}
	}
}

func TestABaseURLGivesItsPathQueryAndLogin(t *testing.T) {
	p := providers(t, `providers: {a: {base_url: "http://me:pass@a.invalid/llm/v1/?version=2"}}`)["a"]
	for path, want := range map[string]string{"/v1/models": "http://a.invalid/llm/v1/models?version=2&x=1", "/api/chat": "http://a.invalid/llm/api/chat?version=2&x=1"} {
		if got := p.URL(path, "x=1").String(); got != want {
			t.Errorf("%s is at %s", path, got)
		}
	}
	header := http.Header{}
	if p.Authorize(header); header.Get("Authorization") != "Basic bWU6cGFzcw==" || !p.HasKey() {
		t.Errorf("headers %v", header)
	}
}

func TestOnlyTheDefaultProviderGetsTheClientsKey(t *testing.T) {
	got := map[string]string{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got[r.URL.Path] = r.Header.Get("Authorization")
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	all := providers(t, fmt.Sprintf("providers: {a: {base_url: %s/a}, b: {base_url: %[1]s/b}, c: {base_url: %[1]s/c, api_key: own}}", server.URL))
	req, _ := embeddings.Dialect.Parse("", []byte(`{"input":"hi"}`), nil)
	client := httptest.NewRequest(http.MethodPost, embeddings.Dialect.Path, nil)
	client.Header.Set("Authorization", "Bearer client")

	reply, attempts, err := all.Send(t.Context(), &upstream.Request{Request: req, HTTP: client, Default: "a"}, []plan.Target{{Provider: "a"}, {Provider: "b"}, {Provider: "c"}})
	if err != nil || reply.Target.Provider != "c" || attempts.Failovers != 2 || !all["a"].Failing() {
		t.Fatalf("%+v, %+v, %v", reply, attempts, err)
	}
	if want := (map[string]string{"/a/embeddings": "Bearer client", "/b/embeddings": "", "/c/embeddings": "Bearer own"}); !maps.Equal(got, want) {
		t.Errorf("keys %v", got)
	}
}
