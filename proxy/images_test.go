package proxy_test

import (
	"encoding/base64"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

// seen is what Tesseract reads in an image, as a model might.
func seen(t *testing.T, picture string) string {
	t.Helper()
	cmd := exec.Command("tesseract", "stdin", "stdout", "--psm", "6")
	cmd.Env, cmd.Stdin = append(cmd.Environ(), "OMP_THREAD_LIMIT=1"), strings.NewReader(picture)
	text, err := cmd.Output()
	succeed(t, err)
	return string(text)
}

func TestValuesInAnImageArePaintedOver(t *testing.T) {
	r := newRig(t, "")
	for name, kind := range map[string]string{"contact.png": "png", "photo.jpg": "jpeg"} {
		resp := r.post(chatPath, withParts(imagePart(written(t, name))))
		equal(t, name, resp.outcome(), "200 S2 Converted=1")
		holds(t, resp.get("choices.0.message.content").Str, "picture@example.org") // the caption's marker, restored
		head, payload, _ := strings.Cut(last(t, r.openai).Get("messages.@reverse.0.content.0.image_url.url").Str, ",")
		equal(t, name, head, "data:image/"+kind+";base64")
		painted, err := base64.StdEncoding.DecodeString(payload)
		succeed(t, err)
		size, _, err := image.DecodeConfig(strings.NewReader(string(painted)))
		succeed(t, err)
		equal(t, "upright width", size.Width, 900)
		lacks(t, string(painted), "harbour", "Acme")
		text := seen(t, string(painted))
		holds(t, text, "send the keys back")
		lacks(t, text, "picture", "example")
	}
	equal(t, "upload", r.upload("a.png", written(t, "contact.png")).outcome(), "200 S2 Converted=1")
	holds(t, string(last(t, r.openai).Body), `filename="a.png"`, "image/png", "IHDR")
	equal(t, "metadata", r.upload("a.jpg", written(t, "signed.jpg")).outcome(), "200 S2 Converted=1")
	lacks(t, r.cloudSaw(), "artist@", "harbour")
}

func TestPicturesInDocumentsAreRead(t *testing.T) {
	r := newRig(t, "")
	for _, name := range []string{"scan.pdf", "pictured.pdf", "pictured.docx"} {
		equal(t, name, r.attach(written(t, name)).outcome(), "200 S2 Converted=1")
		holds(t, string(last(t, r.openai).Body), "Write to [REDACTED:EMAIL:")
	}
}

func TestAnImageThatTesseractCannotVouchForIsUnscanned(t *testing.T) {
	r := newRig(t, "")
	huge := "GIF89a\xff\xff\xff\xff\x00\x00\x00" // only its header, which gives its size
	for why, content := range map[string]string{"legible": written(t, "wordless.png"), "frame": written(t, "animated.gif"), "megapixels": huge} {
		resp := r.post(chatPath, withParts(imagePart(content)))
		equal(t, why, resp.outcome(), "200 S1 Unscanned=1")
		holds(t, resp.Header.Get("X-Sluice-Unscanned-Reason"), why)
	}
	resp := newRig(t, "files: {languages: [eng, missing]}").post(chatPath, withParts(imagePart(written(t, "harmless.png"))))
	equal(t, "a missing language", resp.outcome(), "200 S1 Unscanned=1")
}

func TestAPrivateImageGoesToOllamaAsItCanTakeIt(t *testing.T) {
	picture := written(t, "payslip.png")
	for capability, want := range map[string]string{"vision": b64(picture), "tools": "Net pay: $6,720.00"} {
		var got atomic.Value
		ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); r.URL.Path == "/api/chat" {
				got.Store(string(body))
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"capabilities":["completion","`+capability+`"],"message":{"role":"assistant","content":"ok"},"done":true}`)
		}))
		defer ollama.Close()
		r := newRig(t, "local: {model: lab/m}\nproviders: {lab: {kind: ollama, local: true, base_url: '"+ollama.URL+"/v1'}}")
		resp := r.post(chatPath, withParts(imagePart(picture)))
		if resp.StatusCode != http.StatusOK {
			t.Fatal(resp.body)
		}
		holds(t, got.Load().(string), want)
		equal(t, "as an image", strings.Contains(got.Load().(string), `"images"`), capability == "vision")
		equal(t, "converted", resp.Header.Get("X-Sluice-Converted") == "", capability == "vision")
		equal(t, "the cloud", r.cloudSaw(), "")
	}
}
