package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// serve stands in for the models and failures that the tests' real Ollama cannot show.
func serve(t *testing.T, handle func(w http.ResponseWriter, path string, body gjson.Result)) *Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		handle(w, r.URL.Path, gjson.ParseBytes(body))
	}))
	t.Cleanup(server.Close)
	return &Client{BaseURL: server.URL + "/v1/", Ollama: true}
}

func answering(t *testing.T, answer string) *Client {
	return serve(t, func(w http.ResponseWriter, _ string, _ gjson.Result) { fmt.Fprint(w, answer) })
}

func chat(content, more string) []byte {
	quoted, _ := json.Marshal(content)
	return fmt.Appendf(nil, `{"stream":false,"messages":[{"role":"user","content":%s}]%s}`, quoted, more)
}

func TestCloudModelsAreRefused(t *testing.T) {
	for name, want := range map[string]bool{
		"glm:cloud": true, "gpt-oss:120b-CLOUD": true, "glm:Cloud": true, "host:5000/a/b:cloud": true,
		"qwen3:4b": false, "cloud": false, "word-cloud": false, "a:cloudy": false, "": false,
	} {
		if CloudName(name) != want {
			t.Errorf("CloudName(%q) = %v", name, !want)
		}
	}
	c := answering(t, `{"remote_host":"https://cloud.example","capabilities":["completion"]}`)
	if _, err := c.Ask(t.Context(), "alias", "", "private", nil); !errors.Is(err, ErrCloud) {
		t.Errorf("an alias: %v", err)
	}
	c.Ollama = false
	if _, err := c.Ask(t.Context(), "glm:cloud", "", "private", nil); !errors.Is(err, ErrCloud) {
		t.Errorf("through the compatible API: %v", err)
	}
}

func TestServerFaults(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	_, err := (&Client{BaseURL: stopped.URL, Ollama: true}).Check(t.Context(), "m")
	if !errors.Is(err, ErrUnreachable) || !strings.Contains(err.Error(), "ollama serve") {
		t.Errorf("stopped: %v", err)
	}
	if _, err := answering(t, `{"ok":true}`).Check(t.Context(), "m"); err == nil {
		t.Error("some other server passed for Ollama")
	}
	c := serve(t, func(w http.ResponseWriter, path string, body gjson.Result) {
		if path == "/elsewhere" {
			t.Error("followed a redirect")
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(http.StatusTemporaryRedirect)
		fmt.Fprint(w, body.Raw)
	})
	c.Ollama = false
	if _, err := c.Ask(t.Context(), "m", "", "private", nil); err == nil || strings.Contains(err.Error(), "private") {
		t.Errorf("redirected: %v", err)
	}
}

func TestFit(t *testing.T) {
	c := answering(t, `{"capabilities":["thinking"],"model_info":{"general.architecture":"q","q.context_length":40960}}`)
	for _, step := range []struct{ digits, want int64 }{{10, 8192}, {9000, 16384}, {10, 16384}, {50000, 40960}} {
		out, err := c.Fit(t.Context(), "m", chat(strings.Repeat("7", int(step.digits)), `,"think":"high","options":{"seed":3}`))
		want := fmt.Sprintf(`["m",{"num_ctx":%d,"seed":3},false,false,true]`, step.want)
		if got := gjson.GetBytes(out, "[model,options,truncate,shift,think]").Raw; got != want {
			t.Errorf("%d digits: %s, %v; want %s", step.digits, got, err, want)
		}
	}
	c.MaxContext = 4096
	if out, _ := c.Fit(t.Context(), "m", chat("hi", "")); gjson.GetBytes(out, "options.num_ctx").Int() != 4096 {
		t.Errorf("above MaxContext: %s", out)
	}
	for request, want := range map[string]error{
		string(chat(strings.Repeat("word ", 5000), "")):    ErrTooLong,
		string(chat("hi", `,"tools":[{}]`)):                ErrUnable,
		`{"messages":[{"role":"user","images":["AAAA"]}]}`: ErrUnable,
	} {
		if _, err := c.Fit(t.Context(), "m", []byte(request)); !errors.Is(err, want) {
			t.Errorf("%.70s: %v, want %v", request, err, want)
		}
	}
}

func TestAskCompatibleServer(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, path string, body gjson.Result) {
		got := path + body.Get("[temperature,max_tokens,response_format.json_schema.schema]").Raw
		if got != `/v1/chat/completions[0,1024,{"type":"object"}]` {
			t.Errorf("got %s", got)
		}
		fmt.Fprintf(w, `{"choices":[{"finish_reason":%s,"message":{"content":%s}}]}`,
			body.Get("messages.0.content").Raw, body.Get("messages.1.content").Raw)
	})
	c.Ollama = false
	for _, tc := range [][3]string{{"stop", " {}\n", "{}"}, {"length", "{}", ""}, {"stop", "Sure!", ""}} {
		got, err := c.Ask(t.Context(), "m", tc[0], tc[1], json.RawMessage(`{"type":"object"}`))
		if string(got) != tc[2] || (err != nil) != (tc[2] == "") {
			t.Errorf("%q: %s, %v", tc, got, err)
		}
	}
}

func TestPull(t *testing.T) {
	const layers = `{"status":"pulling manifest"}
{"digest":"a","total":100,"completed":40}
{"digest":"a","total":100,"completed":100}
{"digest":"b","total":10}
`
	var seen []int64
	err := answering(t, layers+`{"status":"success"}`).Pull(t.Context(), "m", func(done, total int64) {
		seen = append(seen, done, total)
	})
	if err != nil || !slices.Equal(seen, []int64{40, 100, 100, 100, 100, 110}) {
		t.Errorf("%v, %v", seen, err)
	}
	for end, want := range map[string]string{"": "broke off", `{"error":"disk full"}`: "disk full"} {
		if err := answering(t, layers+end).Pull(t.Context(), "m", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}
