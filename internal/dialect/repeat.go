package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// providerExtras are members that have a provider search, use further models, or answer later.
var providerExtras = [...]string{"plugins", "search_parameters", "enable_search", "models", "fallbacks", "background"}

// IsRepeatable reports whether the request can be put to a second model with no effect but its price, and
// whether both answers can then be judged from text alone.
func (r *Request) IsRepeatable() bool {
	n := r.Needs
	if !r.Dialect.Converses() || r.Dialect.Server.ReadAnswer == nil || r.Unread || r.State != "" || r.choices > 1 || strings.HasSuffix(r.Model, ":online") ||
		n.Hosted || n.Images || n.Audio || n.Files || len(r.Files) > 0 || len(r.BeyondText()) > 0 {
		return false
	}
	for _, name := range providerExtras {
		if v := r.Root.Get(name); v.Exists() && v.Raw() != "false" {
			return false
		}
	}
	// Only a plain function is certain to be left for the client to run.
	return !slices.ContainsFunc(r.Definitions, func(t Tool) bool {
		kind := t.Value.Get("type").Str()
		return kind != "" && kind != "function"
	})
}

// Repeat returns a copy of the request that its provider does not store. If the request sets no limit on the
// answer's tokens, the copy has maxOutput.
func (r *Request) Repeat(maxOutput int) (*Request, error) {
	var edits []jsonscan.Edit
	if r.Stored || r.Root.Get("store").True() {
		edits = append(edits, r.Root.Set("store", "false"))
		if r.Root.Get("metadata").Exists() { // OpenAI takes it only for a stored chat
			edits = append(edits, r.Root.Set("metadata", "null"))
		}
	}
	if r.Needs.MaxOutput <= 0 {
		name := "max_tokens" // Adapt renames it for a model that wants another name
		if r.Dialect.Conversation == "input" {
			name = "max_output_tokens"
		}
		edits = append(edits, r.Root.Set(name, strconv.Itoa(maxOutput)))
	}
	body, err := jsonscan.Splice(r.body, edits)
	if err != nil {
		return nil, err
	}
	return r.Dialect.Parse("", body, nil)
}

// ReadWhole reads an answer that is no stream, as a provider's reply holds it. Its markers stay as they are.
// t is nil if the provider speaks the dialect.
func (d *Dialect) ReadWhole(t *Translation, body []byte) (*translate.Answer, error) {
	a, err := d.Server.Read(new(translate.Request), body)
	if err == nil && t != nil && t.usage != nil {
		a.Usage = *t.usage
	}
	return a, err
}

// ReadEvents is [Dialect.ReadWhole] for all of a provider's stream.
func (d *Dialect) ReadEvents(t *Translation, events []byte) (*translate.Answer, error) {
	if t == nil {
		t = &Translation{client: d, server: d, request: new(translate.Request)}
	}
	reader := t.newTranslator()
	_, err := reader.push(events)
	if _, err = reader.close(err); err == nil && reader.in.Failed() {
		err = translate.ErrCut
	}
	return reader.out.Answer, err
}
