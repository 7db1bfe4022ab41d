package local

import (
	"context"
	"fmt"
)

// Embed returns model's embedding of each text.
func (c *Client) Embed(ctx context.Context, model string, texts []string) ([][]float64, error) {
	if _, err := c.Check(ctx, model); err != nil {
		return nil, err
	}
	base, query := c.splitURL()
	answer, err := c.call(ctx, base+"/embeddings"+query, model, object{"model": model, "input": texts})
	if err != nil {
		return nil, err
	}
	vectors := make([][]float64, len(texts))
	for n, entry := range answer.Get("data").Array() {
		if index := entry.Get("index"); index.Exists() {
			n = int(index.Int())
		}
		if n < 0 || n >= len(vectors) {
			continue
		}
		for _, number := range entry.Get("embedding").Array() {
			vectors[n] = append(vectors[n], number.Num)
		}
	}
	for _, vector := range vectors {
		if len(vector) == 0 {
			return nil, fmt.Errorf("local model %q did not embed every text; name an embedding model", model)
		}
	}
	return vectors, nil
}
