package engine

import (
	"context"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// The limits for all the files of one request. extract has those for each.
const (
	maxFiles     = 1000
	maxFilesText = 32 << 20
	tooManyFiles = "the request has more than 1,000 files, or 32 MiB of text in them"
)

// Tesseract returns the path of the program that reads pictures, or "" if there is none or it is turned off.
func Tesseract(c config.Files) string {
	if !c.OCR {
		return ""
	}
	path, err := exec.LookPath("tesseract")
	if err != nil {
		return ""
	}
	return path
}

func newFileReader(c config.Files) *extract.Reader {
	return extract.NewReader(extract.Options{Tesseract: Tesseract(c), Languages: c.Languages, Timeout: time.Duration(c.Timeout)})
}

// readFiles puts each file's text among the request's own, to be scanned like them.
func readFiles(ctx context.Context, j *Job) error {
	size := 0
	for i := range j.Request.Files {
		f := &j.Request.Files[i]
		if f.Plain {
			j.documents = append(j.documents, extract.PlainText(j.Request.Texts[f.Text].Value))
			continue
		}
		d := extract.Document{Unread: tooManyFiles}
		if i < maxFiles && size < maxFilesText {
			var err error
			if d, err = j.engine.read(ctx, f); err != nil {
				return err
			}
		}
		j.documents, size = append(j.documents, d), size+len(d.Text)
		if err := j.Request.SetText(f, d.Text, d.Unread == ""); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) read(ctx context.Context, f *dialect.File) (extract.Document, error) {
	data, err := f.Data()
	if err != nil {
		return extract.Document{Unread: extract.Damaged}, nil //nolint:nilerr // privacy.unscannable decides
	}
	d, err := e.files.Read(ctx, data)
	return d, fileFailure(ctx, err)
}

func fileFailure(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return refusal.New(http.StatusServiceUnavailable, "detection_failed", "nothing was sent, because %v", err)
}

// Unscanned counts the files, images and links to either that were not read in full. Those in a withheld turn go nowhere.
func (j *Job) Unscanned() (n int) {
	for i := range j.Request.Texts {
		if t := &j.Request.Texts[i]; t.Opaque && !j.Draft.Withheld[t.Turn] && j.withheld[i] == nil {
			n++
		}
	}
	return n
}

// WhyUnscanned gives the reasons why files were not read in full, each once.
func (j *Job) WhyUnscanned() string {
	var reasons []string
	for _, d := range j.documents {
		if d.Unread != "" && !slices.Contains(reasons, d.Unread) {
			reasons = append(reasons, d.Unread)
		}
	}
	return strings.Join(reasons, "; ")
}
