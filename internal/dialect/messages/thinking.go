package messages

import (
	"cmp"
	"strconv"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// minBudget is the smallest budget of thinking tokens that Anthropic takes.
const minBudget = 1024

// writeThinking writes what the client asked for, and reports whether that is thinking. setEffort then fits it to the model.
func writeThinking(r *translate.Request, out, config obj) bool {
	if r.WantedEffort() == catalog.NoEffort {
		out["thinking"] = obj{"type": "disabled"}
		return false
	}
	byBudget := r.Target.Has(catalog.ThinkingBudget)
	if !byBudget {
		config.With("effort", r.Effort)
	}
	switch {
	case r.Choice == "required": // Anthropic rejects the two together
		return false
	case !byBudget:
		// An effort alone asks for thinking only where that costs the client no sampling setting and no tool loop.
		if r.Thinking || r.Effort != "" && len(sampling(r)) == 0 && len(r.Tools) == 0 {
			out["thinking"] = obj{"type": "adaptive"}
		}
	case r.Thinking && !r.InToolLoop(): // there these models demand their signed thinking back, which other formats cannot carry
		budget := max(r.Budget, minBudget)
		if r.MaxTokens == 0 {
			out["max_tokens"] = budget + cmp.Or(int64(r.Target.DefaultMaxTokens), defaultLimit)
		} else if budget = min(budget, r.MaxTokens-1); budget < minBudget {
			return false
		}
		out["thinking"] = obj{"type": "enabled", "budget_tokens": budget}
	}
	return out["thinking"] != nil
}

func setEffort(body jsonscan.Value, wanted string, t *dialect.Target) (edits []jsonscan.Edit, drop []string) {
	kind, config := body.Get("thinking").Get("type").Str(), body.Get("output_config")
	switch {
	case t.Has(catalog.ThinkingBudget):
		if kind == "adaptive" {
			drop = []string{"thinking", "context_management"} // which clears thinking, and is rejected without it
		}
		return config.Delete("effort"), drop
	case wanted == catalog.NoEffort && !t.AlwaysThinks():
		return append(config.Delete("effort"), body.Set("thinking", `{"type":"disabled"}`)), nil
	case wanted == catalog.NoEffort:
		drop = []string{"thinking"}
	case kind == "enabled" && t.Efforts != nil:
		edits = append(edits, body.Set("thinking", `{"type":"adaptive"}`))
	}
	switch effort := strconv.Quote(t.Effort(wanted)); {
	case wanted == "":
	case config.Kind() == jsonscan.Object:
		edits = append(edits, config.Set("effort", effort))
	default:
		edits = append(edits, body.Set("output_config", `{"effort":`+effort+`}`))
	}
	return edits, drop
}
