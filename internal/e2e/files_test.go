package e2e

import (
	"encoding/base64"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/demo"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// sharedCache lets the proxy find PDFium compiled, although its home is empty.
func sharedCache() []string { return []string{"XDG_CACHE_HOME=" + must(os.UserCacheDir())} }

func TestClaudeCodeReadsAPDF(t *testing.T) {
	dir := t.TempDir()
	path := writeFile(t, filepath.Join(dir, "letter.pdf"), string(demo.PDF(personal)))
	s := start(t, setup{env: sharedCache(), cloud: inTurn(
		func(fakecloud.Request) fakecloud.Reply { return claudeCode.read(path) },
		func(r fakecloud.Request) fakecloud.Reply {
			return fakecloud.Reply{Text: "Ring " + marker(r, "PHONE") + "."}
		},
	)})
	holds(t, "the agent's output", string(output(t, claudeCode.command(t, s, dir, "Whom should I ring?"))), "Ring "+phone+".")
	lacks(t, "the recording", s.Recording(), email, phone, base64.StdEncoding.EncodeToString([]byte("%PDF-1")))
}

func TestOllamaAnswersAboutAPrivatePDF(t *testing.T) {
	s := start(t, setup{env: sharedCache(), ollama: need(t, "SLUICETEST_OLLAMA")})
	part := `{"type":"file","file":{"filename":"a.pdf","file_data":"` + base64.StdEncoding.EncodeToString(demo.PDF(private)) + `"}}`
	resp := must(s.client.Post(s.url+"/v1/chat/completions", "application/json",
		strings.NewReader(`{"model":"gpt-4o","max_tokens":4,"messages":[{"role":"user","content":[`+part+`]}]}`)))
	defer resp.Body.Close()
	if body := must(io.ReadAll(resp.Body)); resp.StatusCode != http.StatusOK || resp.Header.Get("X-Sluice-Model") != "ollama/smollm2" {
		t.Errorf("status %d, from %s: %s", resp.StatusCode, resp.Header.Get("X-Sluice-Model"), body)
	}
	s.cloudHeardNothing(t)
}
