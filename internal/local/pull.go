package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// Pull has Ollama download model. If progress is not nil, it is told the bytes done and the bytes known of so far.
func (c *Client) Pull(ctx context.Context, model string, progress func(done, total int64)) error {
	if CloudName(model) {
		return cloudError(model)
	}
	if !c.Ollama {
		return errors.New("only Ollama can download a model; install it on the server itself")
	}
	resp, err := c.post(ctx, c.nativeURL("pull"), object{"model": model})
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	type update struct {
		Status, Digest, Error string
		Completed, Total      int64
	}
	layers := map[string]update{}
	var done, total int64
	for lines := json.NewDecoder(resp.Body); ; {
		var u update
		switch err := lines.Decode(&u); {
		case err != nil:
			return fmt.Errorf("the download of %q broke off (%w); run: ollama pull %s", model, err, model)
		case u.Error != "":
			return fmt.Errorf("could not download %q: %s; check the name and Ollama's network", model, u.Error)
		case u.Status == "success":
			return nil
		case u.Total > 0 && progress != nil:
			last := layers[u.Digest]
			layers[u.Digest] = u
			done, total = done+u.Completed-last.Completed, total+u.Total-last.Total
			progress(done, total)
		}
	}
}
