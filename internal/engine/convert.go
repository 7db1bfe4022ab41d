package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/router"
)

// hideInFiles replaces each file that holds a value: a document by its text with markers, an image by one that is painted over.
func (j *Job) hideInFiles(ctx context.Context) error {
	if j.Decision.Level == router.S3 || j.Decision.Block { // no cloud gets the request
		return nil
	}
	markers := j.Draft.Markers
	for i := range j.Request.Files {
		f, d := &j.Request.Files[i], &j.documents[i]
		hidden := j.hidden[f.Text]
		if f.Plain || len(hidden) == 0 || j.withheld[f.Text] != nil || j.Draft.Withheld[j.Request.Texts[f.Text].Turn] {
			continue
		}
		var edits []jsonscan.Edit
		var err error
		if d.Format == extract.Image && !f.Pasted {
			edits, err = j.paint(ctx, f, d, hidden)
		} else {
			edits, err = f.AsText(withNotice(j.Vault.Redact(d.Text, hidden), d), markers)
		}
		if err != nil {
			return err
		}
		// It goes first, so that it wins over a marker for the very same bytes.
		j.Draft.Markers, j.converted = append(edits, j.Draft.Markers...), j.converted+1
	}
	return nil
}

func (j *Job) paint(ctx context.Context, f *dialect.File, d *extract.Document, hidden []detect.Finding) ([]jsonscan.Edit, error) {
	var patches []extract.Patch
	var markers []string
	for _, found := range hidden {
		marker := j.Vault.Marker(found.Kind, d.Text[found.Start:found.End])
		if covering := d.Cover(found.Start, found.End, marker); len(covering) > 0 { // a value in the metadata has no place
			patches, markers = append(patches, covering...), append(markers, marker)
		}
	}
	data, err := f.Data()
	if err == nil {
		data, err = j.engine.files.Paint(ctx, data, patches)
	}
	if err != nil {
		return nil, fileFailure(ctx, err)
	}
	caption := ""
	if len(markers) > 0 { // over a short value, a marker is too small for a model to copy exactly
		caption = "The black boxes in this image read, in order: " + strings.Join(markers, " ")
	}
	return f.AsImage(data, caption), nil
}

// withNotice tells a model that it has not been given the whole file.
func withNotice(text string, d *extract.Document) string {
	if d.Unread == "" {
		return text
	}
	return text + "\n[Some or all of this file is missing here, because " + d.Unread + ".]\n"
}

// convertForLocal gives local models each file's text, since they take no documents.
func convertForLocal(_ context.Context, j *Job) error {
	if len(j.documents) == 0 || !j.Request.Dialect.Converses() || !slices.ContainsFunc(j.Plan.Targets, func(t plan.Target) bool { return t.Local }) {
		return nil
	}
	for i := range j.Request.Files {
		f, d := &j.Request.Files[i], &j.documents[i]
		var edits []jsonscan.Edit
		var err error
		switch {
		case j.Draft.Withheld[j.Request.Texts[f.Text].Turn], j.withheld[f.Text] != nil, d.Text == "" && (f.InImagePart() || f.Pasted):
			continue
		case f.Pasted:
			edits, err = f.AsText(withNotice(d.Text, d), nil)
		case f.InPart():
			edits, err = f.AsTextPart(withNotice(d.Text, d), nil)
		default:
			continue
		}
		if err != nil {
			return err
		}
		if d.Format == extract.Image && f.InImagePart() {
			j.Draft.ImagesAsText = append(j.Draft.ImagesAsText, edits...)
		} else {
			j.Draft.FilesAsText = append(j.Draft.FilesAsText, edits...)
		}
	}
	return nil
}

// Converted returns how many files a model gets in another form than they came in.
func (j *Job) Converted(t plan.Target) int {
	if t.Local {
		return len(j.Draft.LocalFiles(t))
	}
	return j.converted
}
