package proxy_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// attachments holds the files that testdata/attachments.py writes, by name.
var attachments = sync.OnceValues(func() (map[string]string, error) {
	folder, err := os.MkdirTemp("", "attachments")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if out, err := exec.Command(os.Getenv("SLUICETEST_PYTHON"), "testdata/attachments.py", folder).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	names, err := filepath.Glob(filepath.Join(folder, "*.*"))
	files := map[string]string{}
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[filepath.Base(name)] = string(content)
	}
	return files, err
})

// written returns a file that a real program wrote.
func written(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv("SLUICETEST_PYTHON") == "" && os.Getenv("CI") != "true" {
		t.Skip("needs LibreOffice, Chromium, Tesseract and SLUICETEST_PYTHON; see .ci/run")
	}
	files, err := attachments()
	if err != nil || files[name] == "" {
		t.Fatalf("%s was not written: %v", name, err)
	}
	return files[name]
}

func b64(content string) string { return base64.StdEncoding.EncodeToString([]byte(content)) }

func withParts(parts ...any) obj {
	return obj{"model": "m", "max_tokens": 99, "messages": list{obj{"role": "user", "content": parts}}}
}

// filePart gives every file the same name and type, since only its content may count.
func filePart(content string) obj {
	return obj{"type": "file", "file": obj{"filename": "a.pdf", "file_data": "data:application/pdf;base64," + b64(content)}}
}

func imagePart(content string) obj {
	return obj{"type": "image_url", "image_url": obj{"url": "data:image/png;base64," + b64(content)}}
}

func (r *rig) attach(content string) response {
	r.t.Helper()
	return r.post(chatPath, withParts(filePart(content)))
}

func (r *rig) upload(name, content string) response {
	r.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	succeed(r.t, form.WriteField("purpose", "user_data"))
	file, err := form.CreateFormFile("file", name)
	succeed(r.t, err)
	_, err = file.Write([]byte(content))
	succeed(r.t, err)
	succeed(r.t, form.Close())
	return r.do(http.MethodPost, "/v1/files", body.String(), "Content-Type", form.FormDataContentType())
}

// outcome sums up an answer's status and its headers about files.
func (r response) outcome() string {
	s := fmt.Sprint(r.StatusCode, " ", r.Header.Get("X-Sluice-Level"))
	for _, name := range []string{"Converted", "Unscanned"} {
		if n := r.Header.Get("X-Sluice-" + name); n != "" {
			s += " " + name + "=" + n
		}
	}
	return s
}
