package proxy_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/proxy"
)

func TestTheDocsConfigExamplesRun(t *testing.T) {
	examples := 0
	for _, page := range docPages() {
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

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	anchorOf := func(title string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	}
	for _, page := range docPages() {
		text, _ := os.ReadFile(page)
		for _, l := range link.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(l[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			content, _ := os.ReadFile(target) // a folder has no headings
			if l[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(content), -1), func(h []string) bool { return anchorOf(h[1]) == l[2] }) {
				t.Errorf("%s: %s has no heading #%s", page, target, l[2])
			}
		}
	}
}

func docPages() []string {
	reference, _ := filepath.Glob("../docs/*.md")
	guides, _ := filepath.Glob("../docs/guides/*.md")
	return slices.Concat(reference, guides, []string{"../README.md"})
}
