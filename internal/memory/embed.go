package memory

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/store"
)

// embeddedBytes is how much of a text is embedded. Small models read no more.
const embeddedBytes = 1000

// Embed gives the records that lack one an embedding, if there is a model for that.
func (s *Space) Embed(ctx context.Context) error {
	const batch = 32
	records, err := s.library.store.Records(ctx, s.Address)
	for err == nil && s.tools.Embed != nil {
		var some []Record
		if some, err = records.Unembedded(ctx, s.tools.EmbeddingModel, batch); len(some) == 0 {
			break
		}
		err = s.embedRecords(ctx, some)
	}
	return err
}

func (s *Space) embedRecords(ctx context.Context, records []Record) error {
	texts := make([]string, len(records))
	for i, r := range records {
		texts[i] = ends(r.Text, embeddedBytes/2)
	}
	embeddings, err := s.tools.Embed(ctx, texts)
	if err != nil { // one text that the model refuses must not hold up the rest of its space
		embeddings = make([][]float64, len(records))
		for i, r := range records {
			if embeddings[i], err = s.embedText(ctx, r.Text); err != nil {
				return err
			}
		}
	}
	return s.library.store.ChangeRecords(ctx, s.Address, func(c *store.Change) error {
		for i, r := range records {
			if err := c.SetVector(ctx, r.ID, s.tools.EmbeddingModel, quantise(embeddings[i])); err != nil {
				return err
			}
		}
		return nil
	})
}

// embedText tries less of a text if the model refuses it. Code, or a script that the model does not know,
// can take a token for each byte, and servers do not always cut a text to the model's context themselves.
func (s *Space) embedText(ctx context.Context, text string) ([]float64, error) {
	const fitsAnyModel = 128
	for size := embeddedBytes; ; size = min(size, len(text)) / 2 {
		embeddings, err := s.tools.Embed(ctx, []string{ends(text, size/2)})
		if err == nil {
			return embeddings[0], nil
		}
		if min(size, len(text)) <= fitsAnyModel || ctx.Err() != nil {
			return nil, err
		}
	}
}

// embedQuestion leaves half of the time for the search itself. If the model fails, words and dates still count.
func (v View) embedQuestion(ctx context.Context, text string) vector {
	if v.tools.Embed == nil {
		return vector{}
	}
	if deadline, ok := ctx.Deadline(); ok {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	embedding, err := v.embedText(ctx, text)
	if err != nil {
		v.library.warn("searching memory without embeddings", zap.Error(err))
		return vector{}
	}
	return newVector(quantise(embedding))
}
