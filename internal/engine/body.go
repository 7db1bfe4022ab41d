package engine

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/translate"
	"github.com/sluice-proxy/sluice/internal/wire"
	"github.com/sluice-proxy/sluice/router"
)

// hint holds no example, which a model might copy into its answer.
const hint = "Some values in this conversation were replaced by placeholders in square brackets. Treat each as the real value, " +
	"and wherever that value belongs in your answer or a tool call, copy its placeholder exactly, brackets included. Do not remark on them."

// A draft holds the edits that a request's body may get, whichever model it goes to.
type draft struct {
	markers  []jsonscan.Edit
	governed []jsonscan.Edit
	notes    []string
	withheld map[int]bool // turns
}

// Body returns the request for one model in one format, in pieces. If that is not the
// client's own, it also returns the exchange that translates the answer.
func (j *Job) Body(t plan.Target, format translate.Format) ([][]byte, *translate.Exchange, error) {
	req, p := j.Request, j.engine.Providers[t.Provider]
	native := format == translate.Format(req.Dialect)

	// Of two edits with the same range the first wins: the new model over all, and a cut over a marker.
	edits := make([]jsonscan.Edit, 0, len(j.draft.governed)+len(j.draft.markers)+4)
	if t.Model != req.Model && req.Dialect != wire.Other {
		edits = append(edits, req.Root.Set("model", jsonscan.Quote(t.Model)))
	}
	edits = append(append(edits, j.draft.governed...), req.Prune(j.draft.withheld, !t.Local)...)
	if !t.Local {
		edits = append(edits, j.draft.markers...)
	}
	if note := j.note(t); note != "" {
		edits = append(edits, req.AddNote(note)...)
	}
	if native {
		if !p.NoStreamUsage {
			edits = append(edits, req.AskForUsage()...)
		}
		if t.Moved {
			edits = append(edits, plan.Adapt(req.Root, t, format == translate.Chat && !p.IsOpenAI())...)
		}
	}
	pieces, err := req.Splice(edits)
	if native || err != nil {
		return pieces, nil, err
	}

	exchange, err := translate.New(translate.Format(req.Dialect), format, bytes.Join(pieces, nil), translate.Options{MaxOutput: min(t.Facts.MaxOutput, defaultAnswer)})
	if err != nil {
		return nil, nil, err
	}
	body := exchange.Request
	exchange.Request = nil // the exchange lives as long as the stream
	if format == translate.Ollama {
		return [][]byte{body}, exchange, nil
	}
	root, err := jsonscan.ParseLenient(body)
	if err != nil {
		return nil, nil, err
	}
	if p.NoStreamUsage {
		t.Facts.Rejects = append(slices.Clip(t.Facts.Rejects), "stream_options")
	}
	return jsonscan.Pieces(body, plan.Adapt(root, t, format == translate.Chat && !p.IsOpenAI())), exchange, nil
}

// defaultAnswer is the limit for a provider that demands one. Anthropic refuses far more without a stream.
const defaultAnswer = 16384

// note returns what is added to the system prompt for this model.
func (j *Job) note(t plan.Target) string {
	notes := slices.Clip(j.draft.notes)
	switch {
	case j.Decision.Level == router.S3 && j.engine.guard != "":
		notes = append(notes, j.engine.guard)
	case !t.Local && len(j.draft.markers) > 0 && j.engine.Config.Redact.Hint:
		notes = append(notes, hint)
	}
	return strings.Join(notes, "\n\n")
}
