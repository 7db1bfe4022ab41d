package upstream

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/catalog"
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
	// Sending, if not nil, is called with each body just before it leaves. It returns a function that then gets
	// the provider's status, which is 0 for no answer, and whether the body may have left.
	Sending func(t plan.Target, body [][]byte) (done func(status int, left bool))

	// unbound says that a provider has rejected the conversation's signed thinking, so that all of it is left out.
	unbound bool
}

// A Draft holds the changes to a request's body that do not depend on its model.
type Draft struct {
	// Untouched says that there are none at all: the named model gets the client's own bytes, if its provider speaks the dialect.
	Untouched bool
	// Edits and Notes, which join the system prompt, are for every model.
	Edits []jsonscan.Edit
	Notes []string
	// Withheld are the turns that become a placeholder.
	Withheld map[int]bool
	// Remarks are notes within the conversation, for every model.
	Remarks []dialect.Remark
	// Markers and the Hint that explains them are for the cloud only. A Hint whose Message is -1 joins the system prompt.
	Markers []jsonscan.Edit
	Hint    dialect.Remark
	// FilesAsText is for local models only, and ImagesAsText for those of them without vision.
	FilesAsText, ImagesAsText []jsonscan.Edit
	// LocalNotes are the notes from memory, for local models only. The cloud's are among Markers.
	LocalNotes []jsonscan.Edit
	// Outdated lists the messages that answered a request which began otherwise than this one does.
	Outdated []Span
}

// A Span is the messages from From up to, but not including, To.
type Span struct{ From, To int }

func (d *Draft) changesAnything() bool {
	return len(d.Edits)+len(d.Notes)+len(d.Withheld)+len(d.Remarks)+len(d.Markers)+len(d.LocalNotes) > 0
}

// Note returns what is added to the system prompt for a model.
func (d *Draft) Note(t plan.Target) string {
	if t.Local || d.Hint.Text == "" || d.Hint.Message >= 0 {
		return strings.Join(d.Notes, "\n\n")
	}
	return strings.Join(append(slices.Clip(d.Notes), d.Hint.Text), "\n\n")
}

// defaultAnswer is the limit for a provider that demands one. Anthropic refuses far more without a stream.
const defaultAnswer = 16384

// encode returns the body for one model in one dialect, in pieces. If that is not
// the client's own, it also returns the translation of the answer.
func (r *Request) encode(p *Provider, t plan.Target, to *dialect.Dialect) ([][]byte, *dialect.Translation, error) {
	if r.Draft.Untouched && to == r.Dialect && !t.Moved || r.Unread {
		if t.Model == r.Model || r.Dialect.FreeForm || r.Unread {
			return [][]byte{r.AsSent()}, nil, nil
		}
		pieces, err := r.Splice([]jsonscan.Edit{r.Root.Set("model", jsonscan.Quote(t.Model))}) // no provider knows an alias or a prefix of sluice's
		return pieces, nil, err
	}
	target := &dialect.Target{Model: t.Facts, Local: t.Local, Imitation: !p.IsOpenAI(), NoThinking: t.NoThinking, DefaultMaxTokens: min(t.Facts.MaxOutput, defaultAnswer)}
	if target.Name = t.Name(); p.NoStreamUsage && to != r.Dialect {
		target.Rejects = append(slices.Clip(target.Rejects), "stream_options")
	}
	edits := r.edits(t, target, to != r.Dialect)
	if to == r.Dialect {
		if to.AskForUsage != nil && !p.NoStreamUsage && !slices.Contains(target.Rejects, "stream_options") {
			edits = append(edits, to.AskForUsage(r.Request)...)
		}
		if t.Moved {
			edits = append(edits, to.Adapt(r.Root, target)...)
		}
	}
	pieces, err := r.Splice(edits)
	if err != nil || to == r.Dialect && !to.Mends(target) {
		return pieces, nil, err
	}
	if to == r.Dialect {
		body, err := to.Mend(bytes.Join(pieces, nil), target)
		return [][]byte{body}, nil, err
	}
	body, translation, err := dialect.Translate(r.Dialect, to, bytes.Join(pieces, nil), target)
	return [][]byte{body}, translation, err
}

// edits lists the draft's edits for a model. Of two with the same range the first
// wins, so the model's name comes first, and cuts come before markers.
func (r *Request) edits(t plan.Target, target *dialect.Target, translated bool) []jsonscan.Edit {
	d := &r.Draft
	edits := make([]jsonscan.Edit, 0, len(d.Edits)+len(d.Markers)+4)
	if t.Model != r.Model && !r.Dialect.FreeForm {
		edits = append(edits, r.Root.Set("model", jsonscan.Quote(t.Model)))
	}
	edits = append(append(edits, d.Edits...), r.Prune(d.Withheld, func(thought dialect.Thought) bool { return r.drops(thought, target, translated) })...)
	if !t.Local {
		edits = append(edits, d.Markers...)
		if d.Hint.Text != "" && d.Hint.Message >= 0 {
			edits = append(edits, r.AddRemark(d.Hint, target))
		}
	} else {
		edits = append(append(edits, d.LocalFiles(t)...), d.LocalNotes...)
	}
	for _, remark := range d.Remarks {
		edits = append(edits, r.AddRemark(remark, target))
	}
	if note := d.Note(t); note != "" && r.Dialect.AddNote != nil {
		edits = append(edits, r.Dialect.AddNote(r.Request, note))
	}
	return edits
}

// drops reports whether a model must not get a block of reasoning.
func (r *Request) drops(thought dialect.Thought, t *dialect.Target, translated bool) bool {
	switch {
	case t.Local:
		return false
	case thought.Own: // it may be the local model's, so it goes back only to the cloud model that wrote it
		return !translated || thought.Signer != t.Name
	case r.unbound:
		return true
	}
	return t.Has(catalog.BindsThinking) && slices.ContainsFunc(r.Draft.Outdated, func(s Span) bool { return s.From <= thought.Message && thought.Message < s.To })
}
