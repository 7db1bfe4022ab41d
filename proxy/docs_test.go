package proxy_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/sluice-proxy/sluice/proxy"
)

func TestTheDocsConfigExamplesRun(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	examples := 0
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for i, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(text, -1) {
			examples++
			file := filepath.Join(t.TempDir(), "sluice.yaml")
			if err := os.WriteFile(file, block[1], 0o600); err != nil {
				t.Fatal(err)
			}
			env := []string{"SLUICE_REDACT__KEY=k"}
			for _, name := range regexp.MustCompile(`key_env: (\w+)`).FindAllSubmatch(block[1], -1) {
				env = append(env, fmt.Sprintf("%s=a-key", name[1]))
			}
			if _, err := proxy.New(proxy.Options{ConfigFile: file, Env: env, Log: io.Discard}); err != nil {
				t.Errorf("%s, example %d: %v", page, i+1, err)
			}
		}
	}
	equal(t, "examples were found", examples > 0, true)
}
