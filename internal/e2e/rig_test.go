package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	nested "github.com/knadh/koanf/maps"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	_ "github.com/sluice-proxy/sluice/proxy" // so that a change in it discards cached results
)

// patience bounds every wait, so that a hang fails. It measures no speed.
const patience = 4 * time.Minute

const (
	email = "ingrid.halvorsen@fjordmail.no"
	phone = "+47 412 34 567"

	harmless = "What is the capital of France?"
	personal = "Write to " + email + " or call " + phone + "."
	password = "Tr0ub4dor-plover"
	private  = "My password is " + password + ". Is it a good one?"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sluice-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "sluice")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = append(build.Args, "-race")
	}
	build.Args = append(build.Args, "../../cmd/sluice")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	// Under nohup or as a background job, what the tests start would inherit ignored signals. A caught one gets its default back.
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	m.Run()
}

// need returns the variable that names a real component.
func need(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not set; run .ci/run", name)
	} else if value == "" {
		t.Skipf("%s is not set", name)
	}
	return value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// stopped returns the URL of a server that has stopped.
func stopped() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL
}

// command prepares a program with an empty home and none of the user's keys. Its
// proxy is a dead end, so it reaches nothing beyond loopback.
func command(t *testing.T, env []string, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	t.Cleanup(cancel)
	deadEnd := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Logf("kept %s from reaching %s", filepath.Base(program), r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	home := t.TempDir()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = 5 * time.Second
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + home, "APPDATA=" + home,
		"HTTP_PROXY=" + deadEnd, "HTTPS_PROXY=" + deadEnd, "NO_PROXY=127.0.0.1,localhost",
	}, env...)
	return cmd
}

// output runs cmd, which must succeed.
func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", cmd.Args[0], err, out, &complaints)
	}
	return out
}

// A process is a server that the test started.
type process struct {
	*exec.Cmd
	log    string // a file
	exited chan struct{}
}

func launch(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &process{cmd, log.Name(), make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		<-p.exited
		if log := p.logged(); t.Failed() {
			t.Logf("the log of %s ends:\n%s", filepath.Base(cmd.Path), log[max(0, len(log)-4000):])
		}
	})
	return p
}

func (p *process) logged() string { return string(must(os.ReadFile(p.log))) }

// await waits for the log to match pattern, and returns the match and its groups.
func (p *process) await(t *testing.T, pattern string) []string {
	t.Helper()
	wanted, timeout := regexp.MustCompile(pattern), time.After(patience)
	for over := false; ; {
		if match := wanted.FindStringSubmatch(p.logged()); match != nil {
			return match
		} else if over {
			t.Fatalf("the log never matched %s", pattern)
		}
		select {
		case <-p.exited:
			over = true
		case <-timeout:
			over = true
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (p *process) exitCode(t *testing.T) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		t.Fatal("the process did not end")
	}
	return p.ProcessState.ExitCode()
}

// settings are config values by dotted key.
type settings map[string]any

// A setup says how a test's proxy differs from the default.
type setup struct {
	cloud  *fakecloud.Cloud // nil: one that echoes
	ollama string           // empty: one that has stopped
	set    settings
	preset string
	env    []string
}

// A sluice is the binary, serving.
type sluice struct {
	*process
	*fakecloud.Cloud
	url    string // without /v1
	config string // the file
	client *http.Client
}

// spawn runs sluice serve, with every built-in provider on loopback.
func spawn(t *testing.T, with setup) *sluice {
	t.Helper()
	s := &sluice{Cloud: with.cloud, client: &http.Client{Transport: &http.Transport{}, Timeout: patience}}
	if s.Cloud == nil {
		s.Cloud = new(fakecloud.Cloud)
	}
	if with.ollama == "" {
		with.ollama = stopped()
	}
	cloud := serve(t, s.Cloud) + "/v1"
	all := settings{
		"listen": "127.0.0.1:0", "admin.listen": "", "local.model": "ollama/smollm2",
		"providers.openai.base_url": cloud, "providers.anthropic.base_url": cloud, "providers.ollama.base_url": with.ollama + "/v1",
	}
	maps.Copy(all, with.set)
	s.config = writeFile(t, filepath.Join(t.TempDir(), "sluice.yaml"), string(must(json.Marshal(nested.Unflatten(all, ".")))))
	s.process = launch(t, command(t, with.env, binary, "serve", "--config", s.config, "--preset", with.preset))
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		if rejected := s.Rejections(); len(rejected) > 0 {
			t.Errorf("a provider would have refused:\n%s", strings.Join(rejected, "\n"))
		}
		lacks(t, "the log", s.logged(), email, phone, password, "DATA RACE", "panic")
	})
	return s
}

// start also waits until it listens.
func start(t *testing.T, with setup) *sluice {
	t.Helper()
	s := spawn(t, with)
	s.url = s.await(t, `"base_url":"([^"]+)/v1"`)[1]
	return s
}

// post sends a chat request for a stream.
func (s *sluice) post(t *testing.T, model, text string) *http.Response {
	t.Helper()
	body := must(json.Marshal(map[string]any{
		"model": model, "stream": true, "max_tokens": 8, "messages": []any{map[string]string{"role": "user", "content": text}},
	}))
	resp, err := s.client.Post(s.url+"/v1/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	return resp
}

// expect posts text, and checks the answer's status and that it holds each part.
func (s *sluice) expect(t *testing.T, model, text string, status int, parts ...string) {
	t.Helper()
	resp := s.post(t, model, text)
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		t.Fatalf("status %d, want %d: %v\n%s", resp.StatusCode, status, err, body)
	}
	holds(t, "the answer", string(body), parts...)
}

func (s *sluice) cloudHeardNothing(t *testing.T) {
	t.Helper()
	if heard := s.Recording(); heard != "" {
		t.Errorf("the cloud received:\n%s", heard)
	}
}

func holds(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, text)
		}
	}
}

func lacks(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%s holds %q:\n%.2000s", what, part, text[max(0, at-200):])
		}
	}
}

// A turn is a model's reply to one request.
type turn = func(fakecloud.Request) fakecloud.Reply

// inTurn answers the requests that offer tools with each turn in order, and then, like any other request, with "Done."
func inTurn(turns ...turn) *fakecloud.Cloud {
	var mu sync.Mutex
	return &fakecloud.Cloud{Script: func(r fakecloud.Request) fakecloud.Reply {
		mu.Lock()
		defer mu.Unlock()
		if len(turns) == 0 || len(r.Tools()) == 0 {
			return fakecloud.Reply{Text: "Done."}
		}
		next := turns[0]
		turns = turns[1:]
		return next(r)
	}}
}

func call(tool string, arguments map[string]any) fakecloud.Reply {
	return fakecloud.Reply{Calls: []fakecloud.Call{{Name: tool, Arguments: string(must(json.Marshal(arguments)))}}}
}

// marker returns the last marker of a kind in a request.
func marker(r fakecloud.Request, kind string) string {
	all := regexp.MustCompile(`\[REDACTED:`+kind+`:\w+\]`).FindAllString(string(r.Body), -1)
	if len(all) == 0 {
		return "(no " + kind + " marker)"
	}
	return all[len(all)-1]
}
