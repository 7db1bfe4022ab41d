package upstream

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
)

// A Request is a client's request, ready to be encoded for any model.
type Request struct {
	*dialect.Request
	Draft Draft
	// HTTP gives the method, the address and the headers that the client sent.
	HTTP *http.Request
	// Default names the provider that the client believes it is calling.
	Default string
	// Credential stands for the client's key. OwnKey says that it is one of sluice's, which no provider gets.
	Credential string
	OwnKey     bool
	// Reserve is asked for the memory of a large answer that is read whole.
	Reserve func(bytes int64) error
}

// A Draft holds the changes to a request's body that do not depend on its model.
type Draft struct {
	// Edits and Notes, which join the system prompt, are for every model.
	Edits []jsonscan.Edit
	Notes []string
	// Withheld are the turns that become a placeholder.
	Withheld map[int]bool
	// Markers and the Hint that explains them are for the cloud only.
	Markers []jsonscan.Edit
	Hint    string
	// FilesAsText is for local models only, and ImagesAsText for those of them without vision.
	FilesAsText, ImagesAsText []jsonscan.Edit
}

// Note returns what is added to the system prompt for a model.
func (d *Draft) Note(t plan.Target) string {
	if t.Local || d.Hint == "" {
		return strings.Join(d.Notes, "\n\n")
	}
	return strings.Join(append(slices.Clip(d.Notes), d.Hint), "\n\n")
}

// defaultAnswer is the limit for a provider that demands one. Anthropic refuses far more without a stream.
const defaultAnswer = 16384

// encode returns the body for one model in one dialect, in pieces. If that is not
// the client's own, it also returns the translation of the answer.
func (r *Request) encode(p *Provider, t plan.Target, to *dialect.Dialect) ([][]byte, *dialect.Translation, error) {
	quirks := dialect.Quirks{Rejects: t.Facts.Rejects, NoReasoning: !t.Facts.Reasoning && !t.Local, MaxOutput: t.Facts.MaxOutput, Imitation: !p.IsOpenAI()}
	edits := r.edits(t)
	if to == r.Dialect {
		if to.AskForUsage != nil && !p.NoStreamUsage {
			edits = append(edits, to.AskForUsage(r.Request)...)
		}
		if t.Moved {
			edits = append(edits, to.Adapt(r.Root, quirks)...)
		}
		pieces, err := r.Splice(edits)
		return pieces, nil, err
	}

	pieces, err := r.Splice(edits)
	if err != nil {
		return nil, nil, err
	}
	body, translation, err := dialect.Translate(r.Dialect, to, bytes.Join(pieces, nil), min(t.Facts.MaxOutput, defaultAnswer))
	if err != nil {
		return nil, nil, err
	}
	root, err := jsonscan.ParseLenient(body)
	if err != nil {
		return nil, nil, err
	}
	if p.NoStreamUsage {
		quirks.Rejects = append(slices.Clip(quirks.Rejects), "stream_options")
	}
	pieces, err = jsonscan.Pieces(body, to.Adapt(root, quirks))
	return pieces, translation, err
}

// edits lists the draft's edits for a model. Of two with the same range the first
// wins, so the model's name comes first, and cuts come before markers.
func (r *Request) edits(t plan.Target) []jsonscan.Edit {
	d := &r.Draft
	edits := make([]jsonscan.Edit, 0, len(d.Edits)+len(d.Markers)+4)
	if t.Model != r.Model && !r.Dialect.FreeForm {
		edits = append(edits, r.Root.Set("model", jsonscan.Quote(t.Model)))
	}
	edits = append(append(edits, d.Edits...), r.Prune(d.Withheld, !t.Local)...)
	if !t.Local {
		edits = append(edits, d.Markers...)
	} else {
		edits = append(edits, d.LocalFiles(t)...)
	}
	if note := d.Note(t); note != "" && r.Dialect.AddNote != nil {
		edits = append(edits, r.Dialect.AddNote(r.Request, note))
	}
	return edits
}
