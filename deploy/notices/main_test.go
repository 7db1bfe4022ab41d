package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoticesCoverCodeAndData(t *testing.T) {
	text, err := notices("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"\nGo\n", "The Go Authors", "\ngithub.com/go-chi/chi/v5 v", "--- NOTICE",
		"mousetrap", // on Windows only
		"PDFium", "tiktoken", "LiteLLM", "GeoNames", "RouteLLM",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	if strings.Contains(text, "chromedp") {
		t.Error("the notices name a module that only tests use")
	}
}

func TestAModuleWithoutALicenceStopsTheRelease(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":             "module app\nrequire later.example/lib v1.0.0\nreplace later.example/lib => ./lib\n",
		"cmd/sluice/main.go": "package main\nimport _ \"later.example/lib\"\nfunc main() {}\n",
		"lib/go.mod":         "module later.example/lib\n",
		"lib/license.go":     "package lib\n",
	} {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := linkedModules(root); err == nil || !strings.Contains(err.Error(), "later.example/lib v1.0.0 has no licence") {
		t.Errorf("got %v", err)
	}
}
