package dialect

import (
	"slices"
	"strconv"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// Quirks say how a model differs from the one that a request was written for.
type Quirks struct {
	Rejects     []string // parameters
	NoReasoning bool
	MaxOutput   int  // 0 if unknown
	Imitation   bool // its server only imitates the API's maker
}

// Adapt returns the edits that fit a body to a model.
func (d *Dialect) Adapt(body jsonscan.Value, q Quirks) (edits []jsonscan.Edit) {
	var drop []string
	var from, to string // the name of the limit on output that the model rejects, and the one it takes
	if q.Imitation && d.Portable != nil {
		edits, drop = d.Portable(body)
		from, to = "max_completion_tokens", "max_tokens"
	}
	for _, name := range q.Rejects {
		if name == "max_tokens" {
			from, to = "max_tokens", "max_completion_tokens"
		} else {
			drop = append(drop, name)
		}
	}
	if q.NoReasoning {
		drop = append(drop, "reasoning_effort", "reasoning", "thinking", "verbosity")
		edits = slices.Concat(edits, body.Get("text").Delete("verbosity"), body.Get("output_config").Delete("effort"),
			body.Get("include").Remove(func(v jsonscan.Value) bool { return v.Str() == "reasoning.encrypted_content" }))
	}
	if limit := body.Get(from); from != "" && limit.Kind() != jsonscan.Absent {
		if body.Get(to).Exists() || !limit.Exists() {
			drop = append(drop, from)
		} else {
			drop, edits = append(drop, to), append(edits, limit.Name().Replace(strconv.Quote(to)))
		}
	}
	for _, name := range [...]string{"max_tokens", "max_completion_tokens", "max_output_tokens"} {
		if limit := body.Get(name); q.MaxOutput > 0 && limit.Int() > q.MaxOutput {
			edits = append(edits, limit.Replace(strconv.Itoa(q.MaxOutput)))
		}
	}
	return append(edits, body.Delete(drop...)...)
}
