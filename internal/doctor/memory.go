package doctor

import (
	"context"
	"strings"

	"github.com/sluice-proxy/sluice/internal/engine"
)

func (d *Doctor) memory(ctx context.Context, e *engine.Engine, storeWorks bool) {
	c := e.Config
	switch {
	case !c.Memory.Enabled:
		return
	case !storeWorks:
		d.fail("memory: nothing is recalled or remembered until the store works")
	case c.Memory.Distil && c.Local.Model == "":
		d.note("memory keeps raw turns only; to have them distilled into notes, set local.model")
	default:
		d.ok("memory")
	}
	if provider, model, ok := strings.Cut(c.Memory.EmbeddingModel, "/"); ok {
		client := e.Providers[provider].Models
		var vectors [][]float64
		_, err := d.checkOrPull(ctx, client, model)
		if err == nil {
			ctx, cancel := context.WithTimeout(ctx, livePatience) // the model may have to be loaded
			defer cancel()
			vectors, err = client.Embed(ctx, model, []string{"Hello."})
		}
		if err != nil {
			d.fail("memory.embedding_model gives no embeddings, so only words and dates count: %v", err)
		} else {
			d.ok("%s, with embeddings of %d dimensions", c.Memory.EmbeddingModel, len(vectors[0]))
		}
	}
}
