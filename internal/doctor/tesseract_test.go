package doctor

import (
	"os"
	"os/exec"
	"testing"
)

const noProviders = "providers: {openai: null, anthropic: null, ollama: null, idle: {base_url: 'http://127.0.0.1:1', local: true}}\nlocal: {model: ''}\n"

func TestMissingTesseractIsExplained(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	out, _ := examine(t, Doctor{}, noProviders)
	want(t, out, "note  Tesseract is not on the PATH", "privacy.unscannable (allow)", "apt install tesseract-ocr")
}

func TestTesseractsLanguagesAreChecked(t *testing.T) {
	if _, err := exec.LookPath("tesseract"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("tesseract is not installed")
	}
	out, _ := examine(t, Doctor{}, noProviders)
	want(t, out, "ok    Tesseract, reading eng")
	out, _ = examine(t, Doctor{}, noProviders+"files: {languages: [eng, no_such]}")
	want(t, out, "FAIL  Tesseract lacks no_such", "apt install tesseract-ocr-no-such")
}
