//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func awaitAuditLines(t *testing.T, path string, n int) []string {
	t.Helper()
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		content, _ := os.ReadFile(path) // it may not be there yet
		if lines := strings.SplitAfter(string(content), "\n"); len(lines) > n {
			return lines[:n]
		}
	}
	t.Fatalf("%s never had %d lines", path, n)
	return nil
}

func TestEvidenceSurvivesAKillAndARotation(t *testing.T) {
	dir := t.TempDir()
	log, payloads := filepath.Join(dir, "audit.jsonl"), filepath.Join(dir, "sent")
	with := setup{set: settings{
		"redact.key": "test", "audit.path": log, "audit.payloads": payloads,
		"providers.refusing": map[string]any{"api_key": "k", "base_url": serve(t, http.NotFoundHandler()) + "/v1"},
		"providers.absent":   map[string]any{"api_key": "k", "base_url": stopped() + "/v1"},
		"routing.tiers":      map[string]any{"SIMPLE": []string{"absent/m", "refusing/m", "openai/gpt-4o-mini"}},
	}}
	s := start(t, with)
	run := func(args ...string) (string, bool) {
		out, err := command(t, nil, binary, append(args, "--config", s.config)...).CombinedOutput()
		return string(out), err == nil
	}
	verify := func(passes bool, want string, files ...string) {
		t.Helper()
		if out, ok := run(append([]string{"audit", "verify"}, files...)...); ok != passes || !strings.Contains(out, want) {
			t.Errorf("verifying %v: %s", files, out)
		}
	}

	s.expect(t, "auto", personal, http.StatusOK)
	s.expect(t, "auto", private, http.StatusServiceUnavailable)
	lines := awaitAuditLines(t, log, 2)
	if got := gjson.Get(lines[0], "[sent.#.provider,sent.#.status]").Raw; got != `[["refusing","openai"],[404,200]]` || gjson.Get(lines[1], "sent").Exists() {
		t.Errorf("the lines are %s", lines)
	}
	payload := filepath.Join(payloads, gjson.Get(lines[0], "sent.1.payload").Str)
	if kept := string(must(os.ReadFile(payload))); kept != string(s.Requests()[0].Body) || len(must(os.ReadDir(payloads))) != 2 {
		t.Errorf("kept %s, among %v", kept, must(os.ReadDir(payloads)))
	}
	if file, folder := must(os.Stat(payload)).Mode().Perm(), must(os.Stat(payloads)).Mode().Perm(); file != 0o600 || folder != 0o700 {
		t.Errorf("the modes are %v and %v", file, folder)
	}
	hash, _ := run("audit", "hash", payload)
	printed, _ := run("config")
	holds(t, "the line", lines[0], `"hash":"`+strings.TrimSpace(hash), fmt.Sprintf(`"config":"%.8x"`, sha256.Sum256([]byte(printed))))

	_ = s.Process.Kill() // exitCode notices if it stays
	s.exitCode(t)
	writeFile(t, log, strings.Join(lines, "")+lines[0][:90])
	s = start(t, with)
	s.expect(t, "gpt-4o", harmless, http.StatusOK)
	awaitAuditLines(t, log, 4)
	if err := os.Rename(log, log+".1"); err != nil {
		t.Fatal(err)
	}
	s.expect(t, "gpt-4o", harmless, http.StatusOK)
	s.expect(t, "gpt-4o", harmless, http.StatusOK)
	_ = s.Process.Signal(os.Interrupt) // likewise
	s.exitCode(t)

	verify(true, "Lines: 5.", log+".1", log)
	verify(true, "unfinished: 1.", log+".1")
	verify(true, "were not checked: 3.", log)
	verify(false, "line 2 was removed", writeFile(t, filepath.Join(t.TempDir(), "copy"), awaitAuditLines(t, log, 2)[0]))
	writeFile(t, payload, "{}")
	verify(false, "line 1 names the payload", log+".1")

	home := t.TempDir()
	out, _ := command(t, []string{"HOME=" + home}, binary, "audit", "verify", log).CombinedOutput()
	if holds(t, "without a key, the output", string(out), "there is no key"); len(must(os.ReadDir(home))) > 0 {
		t.Error("verifying made a key")
	}
}
