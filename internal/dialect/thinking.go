package dialect

import (
	"cmp"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// effortIn returns the reasoning effort that a body asks for in any server's spelling, or "". Thinking that is turned off is "none".
func effortIn(body jsonscan.Value) (effort string) {
	for v := range body.All() {
		off := false
		switch v.Key() {
		case "reasoning_effort":
			effort = cmp.Or(v.Str(), effort)
		case "reasoning", "output_config":
			effort, off = cmp.Or(v.Get("effort").Str(), effort), v.Get("enabled").Raw() == "false"
		case "thinking":
			off = v.Get("type").Str() == "disabled"
		case "think", "enable_thinking":
			off = v.Raw() == "false"
		case "chat_template_kwargs":
			off = v.Get("enable_thinking").Raw() == "false" || v.Get("thinking").Raw() == "false"
		}
		if off {
			return catalog.NoEffort
		}
	}
	return effort
}

// A Thought is a block of reasoning in a conversation's history.
type Thought struct {
	Message int
	// Own says that no provider signed it. If it is a translation for a model that wants it back, Signer names that model.
	Own    bool
	Signer string

	block, list jsonscan.Value
}
