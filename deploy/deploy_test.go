//go:build unix

// Package deploy_test runs the manifests' commands, configs, environments and probes as
// processes. Only addresses and mounted folders are replaced.
package deploy_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func TestSluiceContainers(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "sluice")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../cmd/sluice").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, l := range layouts(t) {
		t.Run(l.name, func(t *testing.T) { testSluice(t, l, binary) })
	}
	t.Run("helm with a company's values", func(t *testing.T) { testCompanyValues(t, binary) })
}

func testSluice(t *testing.T, l layout, binary string) {
	cloud := new(fakecloud.Cloud)
	openai, ollama := httptest.NewServer(cloud), httptest.NewServer(http.NotFoundHandler())
	defer openai.Close()
	defer ollama.Close()
	port, adminPort, mount := freePort(t), freePort(t), t.TempDir()
	here := strings.NewReplacer(":8402", ":"+port, ":8403", ":"+adminPort, "/etc/sluice", mount, "/sluice ", binary+" ",
		"http://ollama:11434", ollama.URL, "http://sluice-ollama:11434", ollama.URL, "http://127.0.0.1:11434", ollama.URL)
	c := l.sluice
	c.env = append(c.env, "SLUICE_PROVIDERS__OPENAI__BASE_URL="+openai.URL+"/v1")
	settings := here.Replace(read(t, l.config))
	publish(t, mount, settings)
	server := c.start(t, here)
	c.awaitProbes(t, here)

	ask := func(key string) (int, string) {
		return call(t, http.MethodPost, "http://127.0.0.1:"+port+"/v1/chat/completions", key,
			`{"model":"gpt-4o","messages":[{"role":"user","content":"Mail ana@ruiz.example about Bluebird"}]}`)
	}
	// This Ollama has no model yet, and the cloud still answers.
	if status, answer := ask(secret["APP_KEY"]); status != http.StatusOK || !strings.Contains(answer, "ana@ruiz.example") {
		t.Fatalf("got %d %s", status, answer)
	}
	if seen := cloud.Recording(); strings.Contains(seen, "ana@ruiz.example") || !strings.Contains(seen, "[REDACTED:EMAIL:") {
		t.Errorf("the cloud saw %s", seen)
	}
	if status, _ := ask("wrong"); (status == http.StatusUnauthorized) != (l.name == "shared" || l.name == "helm") {
		t.Errorf("a key that sluice does not know gets status %d", status)
	}
	if status, _ := call(t, http.MethodGet, "http://127.0.0.1:"+adminPort+"/metrics", "", ""); status != http.StatusOK {
		t.Errorf("/metrics answers with status %d", status)
	}

	publish(t, mount, settings+"privacy: {custom: {PROJECT: {keywords: [Bluebird]}}}\n")
	await(t, "the reload", func() bool {
		ask(secret["APP_KEY"])
		return strings.Contains(cloud.Recording(), "[REDACTED:PROJECT:")
	})
	// A refused edit must not get a healthy container restarted.
	publish(t, mount, "routing: [")
	c.awaitProbes(t, here)

	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
	if l.name == "helm" {
		verify := c.command(t, []string{"/sluice", "audit", "verify", "-"}, here)
		verify.Stdin = server.Stdout.(*bytes.Buffer)
		publish(t, mount, settings)
		if out, err := verify.CombinedOutput(); err != nil {
			t.Errorf("standard output is no audit log: %s", out)
		}
	}
	for _, p := range c.probes {
		if c.passes(t, p, here) {
			t.Errorf("probe %v passes with sluice stopped", p)
		}
	}
}

func TestManifestsAgreeWithConfigs(t *testing.T) {
	for _, l := range layouts(t) {
		c, err := config.Load(config.Sources{File: l.config, Env: l.sluice.env})
		if err != nil {
			t.Fatal(err)
		}
		if need := time.Duration(c.Limits.ShutdownGrace); l.grace <= need {
			t.Errorf("%s: sluice gets %v to stop, and may need %v", l.name, l.grace, need)
		}
		if pulled := "ollama/" + l.ollama.getenv("MODEL"); pulled != c.Local.Model {
			t.Errorf("%s pulls %s, but local.model is %s", l.name, pulled, c.Local.Model)
		}
		if l.ollama.getenv("OLLAMA_NO_CLOUD") != "1" || c.Routing.Judge != "hybrid" {
			t.Errorf("%s: want OLLAMA_NO_CLOUD=1 and the hybrid judge", l.name)
		}
		if l.name != "compose" && string(c.Redact.Key) != secret["MARKER_KEY"] {
			t.Errorf("%s: the marker key is not the Secret's", l.name)
		}
	}
}

func TestOllamaIsReadyWhileThePullFails(t *testing.T) {
	if _, err := exec.LookPath("ollama"); os.Getenv("CI") != "true" && (err != nil || os.Getenv("SLUICETEST_OLLAMA") == "") {
		t.Skip("put ollama on PATH and set SLUICETEST_OLLAMA")
	}
	for _, l := range layouts(t) {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			var pulls atomic.Int64
			registry := httptest.NewUnstartedServer(http.NotFoundHandler())
			registry.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				if state == http.StateNew {
					pulls.Add(1)
				}
			}
			registry.Start()
			t.Cleanup(registry.Close)
			here := strings.NewReplacer(":11434", ":"+freePort(t), "/data", t.TempDir(),
				l.ollama.getenv("MODEL"), registry.Listener.Addr().String()+"/library/absent")
			l.ollama.start(t, here)
			await(t, "a second try at the pull", func() bool { return pulls.Load() > 1 })
			l.ollama.awaitProbes(t, here)
		})
	}
}

func (c container) command(t *testing.T, args []string, here *strings.Replacer) *exec.Cmd {
	replaced := func(list []string) (out []string) {
		for _, s := range list {
			out = append(out, strings.TrimSuffix(here.Replace(s+" "), " "))
		}
		return out
	}
	args = replaced(args)
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir}, replaced(c.env)...)
	return cmd
}

func (c container) start(t *testing.T, here *strings.Replacer) *exec.Cmd {
	cmd := c.command(t, c.args, here)
	cmd.Stdout, cmd.Stderr = new(bytes.Buffer), t.Output()
	// As in a container, what it started ends with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	return cmd
}

func (c container) awaitProbes(t *testing.T, here *strings.Replacer) {
	for _, p := range c.probes {
		await(t, fmt.Sprint("probe ", p), func() bool { return c.passes(t, p, here) })
	}
}

func (c container) passes(t *testing.T, p probe, here *strings.Replacer) bool {
	if p.url == "" {
		return c.command(t, p.args, here).Run() == nil
	}
	status, _ := call(t, http.MethodGet, here.Replace(p.url), "", "")
	return status == http.StatusOK
}

// publish updates a mounted ConfigMap as the kubelet does, by swapping a link.
func publish(t *testing.T, mount, content string) {
	version := t.TempDir()
	must(t, os.WriteFile(filepath.Join(version, "sluice.yaml"), []byte(content), 0o400))
	must(t, os.Symlink(version, filepath.Join(mount, "..data_tmp")))
	must(t, os.Rename(filepath.Join(mount, "..data_tmp"), filepath.Join(mount, "..data")))
	if err := os.Symlink("..data/sluice.yaml", filepath.Join(mount, "sluice.yaml")); !os.IsExist(err) {
		must(t, err)
	}
}

func call(t *testing.T, method, url, key, body string) (int, string) {
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	req.Header.Set("Authorization", "Bearer "+key)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	must(t, err)
	return resp.StatusCode, string(answer)
}

var portsTried atomic.Int64

// freePort returns a port for another process to listen on, and never the same one twice. It lies
// below those that the system hands out, so that no other test gets it in the meantime.
func freePort(t *testing.T) string {
	for range 100 {
		port := fmt.Sprint(20000 + (int64(os.Getpid())*100+portsTried.Add(1))%10000)
		if listener, err := net.Listen("tcp", ":"+port); err == nil {
			must(t, listener.Close())
			return port
		}
	}
	t.Fatal("found no free port")
	return ""
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("gave up waiting for ", what)
		}
	}
}
