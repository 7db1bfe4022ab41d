package proxy_test

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/proxy"
)

// A running proxy is a rig under Server.Run, so that it watches its files and has an admin listener.
type running struct {
	*rig
	server *proxy.Server
	admin  *rig
	file   string
	log    *transcript
	stop   func()
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// prepare builds a proxy between fake providers, and does not run it yet.
func prepare(t *testing.T, options proxy.Options) *running {
	t.Helper()
	r := &running{rig: &rig{t: t, openai: new(fakecloud.Cloud), anthropic: new(fakecloud.Cloud), home: new(fakecloud.Cloud)}, file: options.ConfigFile, log: new(transcript)}
	set := map[string]string{
		"listen": "127.0.0.1:0", "admin.listen": "127.0.0.1:0", "log.level": "debug", "redact.key": "test",
		"providers.ollama": "null", "providers.home.local": "true", "local.model": "home/small",
	}
	for name, cloud := range map[string]*fakecloud.Cloud{"openai": r.openai, "anthropic": r.anthropic, "home": r.home} {
		server := httptest.NewServer(cloud)
		t.Cleanup(server.Close)
		set["providers."+name+".base_url"] = server.URL + "/v1"
	}
	maps.Copy(set, options.Set)
	options.Set, options.Env, options.Log = set, append([]string{}, options.Env...), r.log
	var err error
	if r.server, err = proxy.New(options); err != nil {
		t.Fatal(err)
	}
	r.server.SetSettleTime(600 * time.Millisecond)
	return r
}

func (r *running) run() *running {
	r.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- r.server.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		if err := <-ended; err != nil {
			r.t.Error(err)
		}
	})
	r.t.Cleanup(r.stop)
	r.awaitLog(`"base_url"`)
	r.url = regexp.MustCompile(`"base_url":"([^"]+)/v1"`).FindStringSubmatch(r.log.String())[1]
	if found := regexp.MustCompile(`"admin":"([^"]+)"`).FindStringSubmatch(r.log.String()); found != nil {
		r.admin = &rig{t: r.t, url: found[1]}
	}
	return r
}

func runWith(t *testing.T, yaml string) *running {
	t.Helper()
	return prepare(t, proxy.Options{ConfigFile: putFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), yaml)}).run()
}

func (r *running) await(what string, happened func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s; the log:\n%.3000s", what, r.log)
		}
	}
}

func (r *running) awaitLog(text string) {
	r.t.Helper()
	r.await(text, func() bool { return strings.Contains(r.log.String(), text) })
}

func putFile(t *testing.T, path, content string) string {
	t.Helper()
	succeed(t, os.MkdirAll(filepath.Dir(path), 0o700))
	succeed(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	succeed(t, err)
	return string(content)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRunGoesOnWithoutItsAdminListener(t *testing.T) {
	first := runWith(t, "")
	equal(t, "/healthz", first.admin.do(http.MethodGet, "/healthz", "").StatusCode, http.StatusOK)
	for listen, warned := range map[string]bool{strings.TrimPrefix(first.admin.url, "http://"): true, "": false} {
		r := prepare(t, proxy.Options{Set: map[string]string{"admin.listen": listen}}).run()
		equal(t, "admin listener", r.admin, nil)
		equal(t, "warning", strings.Contains(r.log.String(), "choose another admin.listen"), warned)
		equal(t, "status", r.chat("gpt-4o", "hello").StatusCode, http.StatusOK)
	}
}

func TestRunLetsAStreamFinishAndAuditsIt(t *testing.T) {
	r := runWith(t, "audit: {path: audit.jsonl}")
	said, err := r.streamAround("write to "+email, func() {
		go r.stop()
		r.awaitLog("stopping")
		equal(t, "/readyz", r.do("GET", "/readyz", "").StatusCode, http.StatusServiceUnavailable)
		equal(t, "/healthz", r.do("GET", "/healthz", "").StatusCode, http.StatusOK)
		equal(t, "a new request", r.chat("m", "hi").get("error.code").Str, "shutting_down")
	})
	succeed(t, err)
	equal(t, "answer", said, "write to "+email)
	r.stop()
	holds(t, fileText(t, filepath.Join(filepath.Dir(r.file), "audit.jsonl")), `"status":200,"stream":true,"level":"S2"`)
}

func TestRunAuditsAStreamThatItCuts(t *testing.T) {
	r := runWith(t, "audit: {path: audit.jsonl}\nlimits: {shutdown_grace: 1ms}")
	resp := r.respondAround("a long, long answer", func() {
		r.stop()
		holds(t, fileText(t, filepath.Join(filepath.Dir(r.file), "audit.jsonl")), `"stream":true`, `"error":"shutting_down"`)
	})
	equal(t, "the last event", resp.joined("error.code"), "shutting_down")
	if resp.err == nil {
		t.Error("half an answer looks whole")
	}
}

// streamAround has the cloud echo a text, and calls meanwhile once the client has the stream's start.
func (r *running) streamAround(text string, meanwhile func()) (string, error) {
	r.t.Helper()
	resp := r.respondAround(text, meanwhile)
	return resp.joined("choices.0.delta.content"), resp.err
}

func (r *running) respondAround(text string, meanwhile func()) response {
	r.t.Helper()
	resume := make(chan struct{})
	r.openai.Override = func(w http.ResponseWriter, _ *http.Request, req fakecloud.Request) bool {
		if !req.Get("stream").Bool() {
			return false
		}
		echo := fakecloud.Echo(req).Text
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, chunk(0, obj{"content": echo[:len(echo)-8]}))
		w.(http.Flusher).Flush()
		<-resume
		_, _ = io.WriteString(w, chunk(0, obj{"content": echo[len(echo)-8:]})+"data: [DONE]\n\n")
		return true
	}
	resp, err := http.Post(r.url+chatPath, "application/json", strings.NewReader(encode(streamed(text))))
	succeed(r.t, err)
	defer resp.Body.Close()
	func() {
		defer close(resume)
		meanwhile()
	}()
	body, err := io.ReadAll(resp.Body)
	return response{resp, string(body), err}
}
