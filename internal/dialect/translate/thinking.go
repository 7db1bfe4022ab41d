package translate

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/catalog"
)

// thinkingFields are the top-level fields with which the clients of one server or another set reasoning.
const thinkingFields = "reasoning_effort reasoning thinking think enable_thinking"

// readThinking reads whether and how hard the model is to think, in any server's spelling.
func (r *Request) readThinking(root gjson.Result) {
	r.Budget = First(root, "thinking.budget_tokens", "reasoning.max_tokens").Int()
	switch {
	case r.Budget >= 16384:
		r.Effort = "high"
	case r.Budget >= 4096:
		r.Effort = "medium"
	case r.Budget > 0:
		r.Effort = "low"
	}
	r.Effort = cmp.Or(First(root, "reasoning_effort", "reasoning.effort", "output_config.effort", "chat_template_kwargs.reasoning_effort", "think").Str, r.Effort)
	kind := root.Get("thinking.type").Str
	on := First(root, "reasoning.enabled", "think", "enable_thinking", "chat_template_kwargs.enable_thinking", "chat_template_kwargs.thinking")
	r.NoThinking = kind == "disabled" || on.Type == gjson.False
	r.Thinking = !r.NoThinking && (kind != "" || r.Budget > 0 || on.Type == gjson.True)
}

// WantedEffort is Effort, or "none" if the client turned thinking off.
func (r *Request) WantedEffort() string {
	if r.NoThinking {
		return catalog.NoEffort
	}
	return r.Effort
}
