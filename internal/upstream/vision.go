package upstream

import (
	"context"
	"slices"
	"time"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
)

// LocalFiles returns the edits that give a local model the text of what it cannot open, one for each file.
func (d *Draft) LocalFiles(t plan.Target) []jsonscan.Edit {
	if t.Facts.Images {
		return d.FilesAsText
	}
	return slices.Concat(d.FilesAsText, d.ImagesAsText)
}

// hasVision reports whether a local model reads images. Only Ollama and the
// catalogue can say no; any other model gets the images that the client sent.
func (p *Provider) hasVision(ctx context.Context, t plan.Target) bool {
	if !p.isOllama() {
		return t.Facts.Images || !t.Known
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.limits.ConnectTimeout))
	defer cancel()
	info, _ := p.Models.Check(ctx, t.Model) // readyLocal asks again, and explains a failure
	return info.Images
}
