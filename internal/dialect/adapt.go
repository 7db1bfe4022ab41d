package dialect

import (
	"slices"
	"strconv"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// A Target is the model that a request is written for.
type Target = translate.Target

// Adapt returns the edits that fit a body's parameters to a model that it was not written for.
func (d *Dialect) Adapt(body jsonscan.Value, t *Target) (edits []jsonscan.Edit) {
	var drop []string
	var from, to string // the name of the limit on output that the model rejects, and the one it takes
	if t.Imitation && d.Portable != nil {
		edits, drop = d.Portable(body)
		from, to = "max_completion_tokens", "max_tokens"
	}
	for _, name := range t.Rejects {
		if name == "max_tokens" {
			from, to = "max_tokens", "max_completion_tokens"
		} else {
			drop = append(drop, name)
		}
	}
	switch {
	case !t.Reasoning && !t.Local:
		drop = append(drop, "reasoning_effort", "reasoning", "thinking", "verbosity")
		edits = slices.Concat(edits, body.Get("text").Delete("verbosity"), body.Get("output_config").Delete("effort"),
			body.Get("include").Remove(func(v jsonscan.Value) bool { return v.Str() == "reasoning.encrypted_content" }))
	case d.SetEffort != nil:
		wanted := effortIn(body)
		if t.NoThinking {
			wanted = catalog.NoEffort
		}
		set, unwanted := d.SetEffort(body, wanted, t)
		edits, drop = append(edits, set...), append(drop, unwanted...)
	}
	if limit := body.Get(from); from != "" && limit.Kind() != jsonscan.Absent {
		if body.Get(to).Exists() || !limit.Exists() {
			drop = append(drop, from)
		} else {
			drop, edits = append(drop, to), append(edits, limit.Name().Replace(strconv.Quote(to)))
		}
	}
	for _, name := range [...]string{"max_tokens", "max_completion_tokens", "max_output_tokens"} {
		if limit := body.Get(name); t.MaxOutput > 0 && limit.Int() > t.MaxOutput {
			edits = append(edits, limit.Replace(strconv.Itoa(t.MaxOutput)))
		}
	}
	return append(edits, body.Delete(drop...)...)
}

// historyQuirks are those that [Dialect.MendHistory] deals with.
const historyQuirks = catalog.ReasoningReturns | catalog.SignsCalls | catalog.PlainMessages | catalog.StrictTurns

// Mends reports whether the model has rules for a conversation's history that [Dialect.Mend] must see to.
func (d *Dialect) Mends(t *Target) bool { return d.MendHistory != nil && t.Has(historyQuirks) }

// Mend returns a finished body with a history that the model accepts. Even the model that
// the client named needs this, since another may have answered an earlier turn.
func (d *Dialect) Mend(body []byte, t *Target) ([]byte, error) {
	if !d.Mends(t) {
		return body, nil
	}
	return rewritten(body, func(root jsonscan.Value) []jsonscan.Edit { return d.MendHistory(root, t) })
}

func rewritten(body []byte, edits func(root jsonscan.Value) []jsonscan.Edit) ([]byte, error) {
	root, err := jsonscan.ParseLenient(body)
	if err != nil {
		return nil, err
	}
	return jsonscan.Splice(body, edits(root))
}
