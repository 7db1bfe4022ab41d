package local

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Info is what Ollama says about a model. Other servers say nothing, and have the zero Info.
type Info struct {
	Context                 int // in tokens; 0 is unknown
	Tools, Images, Thinking bool

	thinkLevels bool // think may be low, medium or high, and not only true or false
}

// infoLifetime is short because a name can be pointed at a cloud model at any time.
const infoLifetime = 5 * time.Second

type recent[T any] struct {
	value T
	at    time.Time
}

// CloudName reports whether model is named as one of Ollama's cloud-hosted models.
func CloudName(model string) bool {
	colon := strings.LastIndex(model, ":")
	tag := strings.ToLower(strings.TrimSpace(model[colon+1:]))
	return colon >= 0 && (tag == "cloud" || strings.HasSuffix(tag, "-cloud"))
}

func cloudError(model string) error {
	return fmt.Errorf("model %q %w, so it may not see private text; name a model that runs locally", model, ErrCloud)
}

// Check makes sure that model is installed and runs locally. With a server other than Ollama it checks only the name.
func (c *Client) Check(ctx context.Context, model string) (Info, error) {
	if CloudName(model) {
		return Info{}, cloudError(model)
	}
	if !c.Ollama {
		return Info{}, nil
	}
	c.mu.Lock()
	cached := c.infos[model]
	c.mu.Unlock()
	if time.Since(cached.at) < infoLifetime {
		return cached.value, nil
	}

	show, err := c.call(ctx, c.nativeURL("show"), model, map[string]string{"model": model})
	if err != nil {
		return Info{}, err
	}
	if show.Get("remote_host").Str != "" || show.Get("remote_model").Str != "" {
		return Info{}, cloudError(model)
	}
	if !show.Get("model_info").Exists() && !show.Get("capabilities").Exists() {
		return Info{}, errors.New("the local model server does not answer as Ollama does; check the provider's base_url and kind")
	}
	info := readInfo(show)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.infos == nil {
		c.infos = map[string]recent[Info]{}
	}
	c.infos[model] = recent[Info]{info, time.Now()}
	return info, nil
}

// DefaultModel answers private requests unless the configuration names another. formerDefault, which
// always thinks, was the default before it.
const DefaultModel, formerDefault = "qwen3:4b-instruct", "qwen3:4b"

// Installed returns model, or the former default if that is installed and model is the default and is not.
func (c *Client) Installed(ctx context.Context, model string) string {
	if model != DefaultModel || !c.Ollama {
		return model
	}
	if _, err := c.Check(ctx, model); !errors.Is(err, ErrNotInstalled) {
		return model
	}
	if _, err := c.Check(ctx, formerDefault); err != nil {
		return model
	}
	return formerDefault
}

func readInfo(show gjson.Result) Info {
	facts := show.Get("model_info").Map()
	architecture := facts["general.architecture"].Str
	can := func(capability string) bool { return show.Get(`capabilities.#(=="` + capability + `")`).Exists() }
	return Info{
		Context: int(facts[architecture+".context_length"].Int()),
		Tools:   can("tools"), Images: can("vision"), Thinking: can("thinking"),
		thinkLevels: architecture == "gptoss" || architecture == "gpt-oss",
	}
}
