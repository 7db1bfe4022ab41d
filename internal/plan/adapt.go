package plan

import (
	"slices"
	"strconv"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// Hints that OpenAI takes and other servers of its API may reject.
var openAIOnly = []string{"store", "metadata", "service_tier", "prompt_cache_key", "prompt_cache_retention", "safety_identifier", "verbosity"}

// Adapt returns the edits that fit a body, written for another model, to t.
// foreign says that it was written for OpenAI, and t is another maker's server of that API.
func Adapt(body jsonscan.Value, t Target, foreign bool) []jsonscan.Edit {
	var edits []jsonscan.Edit
	isChat := body.Get("messages").Exists()
	drop := slices.DeleteFunc(slices.Clone(t.Facts.Rejects), func(name string) bool { return name == "max_tokens" })
	if !t.Facts.Reasoning && !t.Local {
		drop = append(drop, "reasoning_effort", "reasoning", "thinking", "verbosity")
		edits = append(body.Get("text").Delete("verbosity"), body.Get("output_config").Delete("effort")...)
		edits = append(edits, body.Get("include").Remove(func(v jsonscan.Value) bool { return v.Str() == "reasoning.encrypted_content" })...)
	}
	if foreign && isChat {
		drop = append(drop, openAIOnly...)
		for message := range body.Get("messages").All() {
			if role := message.Get("role"); role.Str() == "developer" {
				edits = append(edits, role.Replace(`"system"`))
			}
		}
	}

	from, to := "", ""
	if slices.Contains(t.Facts.Rejects, "max_tokens") {
		from, to = "max_tokens", "max_completion_tokens"
	} else if foreign && isChat {
		from, to = "max_completion_tokens", "max_tokens"
	}
	if limit := body.Get(from); from != "" && limit.Kind() != jsonscan.Absent {
		if body.Get(to).Exists() || !limit.Exists() {
			drop = append(drop, from)
		} else {
			drop, edits = append(drop, to), append(edits, limit.Name().Replace(strconv.Quote(to)))
		}
	}
	for _, name := range [...]string{"max_tokens", "max_completion_tokens", "max_output_tokens"} {
		if limit := body.Get(name); t.Facts.MaxOutput > 0 && limit.Int() > t.Facts.MaxOutput {
			edits = append(edits, limit.Replace(strconv.Itoa(t.Facts.MaxOutput)))
		}
	}
	return append(edits, body.Delete(drop...)...)
}
