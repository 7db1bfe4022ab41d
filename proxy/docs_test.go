package proxy_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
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
				env = append(env, fmt.Sprintf("%s=key-of-%[1]s", name[1]))
			}
			server, err := proxy.New(proxy.Options{ConfigFile: file, Env: env, Log: io.Discard})
			if err == nil {
				err = server.Close()
			}
			if missing, ok := errors.AsType[*fs.PathError](err); ok && strings.Contains(missing.Path, "kubernetes.io") {
				continue // only a pod has that file
			}
			if err != nil {
				t.Errorf("%s, example %d: %v", page, i+1, err)
			}
		}
	}
	equal(t, "examples were found", examples > 0, true)
}
