package proxy_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/proxy"
	"github.com/sluice-proxy/sluice/router"
)

// Values that the tests plant.
const (
	email    = "priya.raman@example.org"
	card     = "4111 1111 1111 1111"
	password = "my password is Tr0ub4dor&3x"
)

var (
	token  = "ghp_" + "q7Xk2LmN9pR4sT6vW8yZ1aB3cD5eF0gH2jK4"
	marker = regexp.MustCompile(`\[REDACTED:[A-Z_]+:\w{6}\]`)
)

// The tests name real models, and must not fail on the day that one retires.
func init() { plan.Now = func() time.Time { return time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC) } }

// A rig is the proxy between a test and three recording providers: openai and
// anthropic in the cloud, and home, which is local.
type rig struct {
	t                       *testing.T
	url                     string
	openai, anthropic, home *fakecloud.Cloud
}

// newRig starts one. In yaml, $OPENAI, $ANTHROPIC and $HOME stand for the providers' base URLs.
func newRig(t *testing.T, yaml string, routers ...router.Step) *rig {
	t.Helper()
	r := &rig{t: t, openai: new(fakecloud.Cloud), anthropic: new(fakecloud.Cloud), home: new(fakecloud.Cloud)}
	t.Cleanup(func() {
		if rejected := slices.Concat(r.openai.Rejections(), r.anthropic.Rejections(), r.home.Rejections()); len(rejected) > 0 {
			t.Errorf("a provider would have refused:\n%s", strings.Join(rejected, "\n"))
		}
	})
	serve := func(h http.Handler) string {
		server := httptest.NewServer(h)
		t.Cleanup(server.Close)
		return server.URL
	}
	openai, anthropic, home := serve(r.openai)+"/v1", serve(r.anthropic)+"/v1", serve(r.home)+"/v1"
	file := filepath.Join(t.TempDir(), "sluice.yaml")
	yaml = strings.NewReplacer("$OPENAI", openai, "$ANTHROPIC", anthropic, "$HOME", home).Replace(yaml)
	if err := os.WriteFile(file, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	set := map[string]string{
		"providers.openai.base_url": openai, "providers.anthropic.base_url": anthropic, "providers.ollama": "null",
		"providers.home.base_url": home, "providers.home.local": "true", "redact.key": "test",
	}
	if !strings.Contains(yaml, "local: {model") {
		set["local.model"] = "home/small"
	}
	server, err := proxy.New(proxy.Options{ConfigFile: file, Env: []string{}, Set: set, Routers: routers, Log: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	r.url = serve(server)
	return r
}

type response struct {
	*http.Response
	body string
	err  error // that ended the body
}

func (r response) get(path string) gjson.Result { return gjson.Get(r.body, path) }

// events returns the data of a stream's events.
func (r response) events() []gjson.Result {
	var data []gjson.Result
	for e, err := range sse.Read(strings.NewReader(r.body), &sse.ReadConfig{MaxEventSize: 64 << 20}) {
		if err == nil {
			data = append(data, gjson.Parse(e.Data))
		}
	}
	return data
}

// joined concatenates what a path gives in each event.
func (r response) joined(path string) string {
	var all strings.Builder
	for _, e := range r.events() {
		all.WriteString(e.Get(path).Str)
	}
	return all.String()
}

func (r *rig) do(method, path, body string, header ...string) response {
	r.t.Helper()
	req, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body))
	if err != nil {
		r.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer client-key")
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		r.t.Fatal(err)
	}
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	return response{resp, string(content), err}
}

func (r *rig) post(path string, body any, header ...string) response {
	r.t.Helper()
	text, ok := body.(string)
	if !ok {
		text = encode(body)
	}
	return r.do(http.MethodPost, path, text, header...)
}

const chatPath = "/v1/chat/completions"

func (r *rig) chat(model, text string, header ...string) response {
	r.t.Helper()
	return r.post(chatPath, obj{"model": model, "messages": list{user(text)}}, header...)
}

type (
	obj  = map[string]any
	list = []any
)

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func user(text string) obj      { return obj{"role": "user", "content": text} }
func assistant(text string) obj { return obj{"role": "assistant", "content": text} }

// toolRound is a call and its result in chat completions.
func toolRound(id, name string, arguments obj, result string) list {
	return list{
		obj{"role": "assistant", "tool_calls": list{obj{"id": id, "type": "function", "function": obj{"name": name, "arguments": encode(arguments)}}}},
		obj{"role": "tool", "tool_call_id": id, "content": result},
	}
}

func last(t *testing.T, c *fakecloud.Cloud) fakecloud.Request {
	t.Helper()
	requests := c.Requests()
	if len(requests) == 0 {
		t.Fatal("the provider got no request")
	}
	return requests[len(requests)-1]
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.2000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q stands in %.2000s", part, text)
		}
	}
}

// raw makes a provider answer with the given status, type and body.
func raw(status int, kind string, body func(fakecloud.Request) string) func(http.ResponseWriter, *http.Request, fakecloud.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request, r fakecloud.Request) bool {
		w.Header().Set("Content-Type", kind)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body(r))
		return true
	}
}

func fixed(body string) func(fakecloud.Request) string {
	return func(fakecloud.Request) string { return body }
}

// A dialect says how to ask in one API, and where its answers hold text and calls.
type dialect struct {
	path                    string
	request                 func(text string) obj
	text, delta             string
	arguments, argumentsBit string
}

var dialects = map[string]dialect{
	"chat": {
		chatPath, func(text string) obj { return obj{"model": "m", "messages": list{user(text)}} },
		"choices.0.message.content", "choices.0.delta.content", "choices.0.message.tool_calls.0.function.arguments", "choices.0.delta.tool_calls.0.function.arguments",
	},
	"responses": {
		"/v1/responses", func(text string) obj { return obj{"model": "m", "input": text} },
		`output.#(type=="message").content.0.text`, `[@this].#(type=="response.output_text.delta").delta`,
		`output.#(type=="function_call").arguments`, `[@this].#(type=="response.function_call_arguments.delta").delta`,
	},
	"messages": {
		"/v1/messages", func(text string) obj { return obj{"model": "m", "max_tokens": 99, "messages": list{user(text)}} },
		`content.#(type=="text").text`, "delta.text", `content.#(type=="tool_use").input`, "delta.partial_json",
	},
}

// eachWay runs a test in every dialect, streamed and not. ask returns the answer, its text and its call's arguments.
func eachWay(t *testing.T, test func(t *testing.T, ask func(r *rig, text string) (resp response, said, arguments string))) {
	t.Helper()
	for name, d := range dialects {
		for way, stream := range map[string]bool{"whole": false, "streamed": true} {
			t.Run(name+" "+way, func(t *testing.T) {
				test(t, func(r *rig, text string) (response, string, string) {
					body := d.request(text)
					body["stream"] = stream
					resp := r.post(d.path, body)
					if resp.StatusCode != http.StatusOK || resp.err != nil {
						t.Fatalf("%d, %v: %s", resp.StatusCode, resp.err, resp.body)
					}
					if stream {
						return resp, resp.joined(d.delta), resp.joined(d.argumentsBit)
					}
					return resp, resp.get(d.text).Str, resp.get(d.arguments).String()
				})
			})
		}
	}
}

func (r *rig) script(script func(fakecloud.Request) fakecloud.Reply) {
	r.openai.Script, r.anthropic.Script = script, script
}

func (r *rig) cloudSaw() string { return r.openai.Recording() + r.anthropic.Recording() }
