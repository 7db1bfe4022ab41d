package dialect

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// A Request is a parsed body. Its strings share the body's memory.
type Request struct {
	router.Request // what routers see

	Dialect *Dialect
	Root    jsonscan.Value

	// Unread says that the body could not be parsed. See [Dialect.Unparsed].
	Unread     bool
	Stream     bool
	JSONOutput bool // the answer's text will be JSON
	Needs      Needs
	// State names the field by which the request depends on state at its provider.
	State string
	// SignedTurn is the first turn with a signed or encrypted block, or 0.
	SignedTurn int
	// SignedCalls says that a model signed its tool calls. Signer is that model's name, if the signature holds it.
	SignedCalls bool
	Signer      string
	// Remote says that earlier turns live at the provider and are not in the body.
	Remote bool
	// Unstored says that those turns are an answer of sluice's own writing, which no provider has.
	Unstored bool
	// Stored says that the provider is to keep the answer, for a later request to continue.
	Stored bool
	// EchoedPrompt is the JSON of the system prompt, in a dialect whose answers repeat it.
	EchoedPrompt string

	Messages    []Message
	Calls       []*Call
	Definitions []Tool
	Files       []File
	Thoughts    []Thought

	choices    int
	schemaKeys map[string]bool       // of Definitions, once asked for
	readsFile  map[*router.Call]bool // likewise
	sent, body []byte                // as it came, and the JSON that is scanned
	places     []place               // one for each of Texts
	reserve    func(bytes int64) error
	// A form or a file is scanned as a JSON document that stands in for it. original is what the
	// client sent, and encode turns the edited document back into that form.
	original []byte
	encode   func(standIn []byte) ([]byte, error)
}

// Needs are what a model must be able to do to serve a request.
type Needs struct {
	Images, Audio, Files, Schema bool
	// Thinking asks for signed or encrypted reasoning, which ties the next request to its model.
	Thinking bool
	// Hosted asks for a tool that the provider runs, which few models have.
	Hosted     bool
	ForcedTool bool // the model must call a tool
	MaxOutput  int
	// Effort is the reasoning effort that it asks for, "none" if it turns thinking off, or empty.
	Effort string
}

// A Message is one entry of the conversation.
type Message struct {
	Value jsonscan.Value
	Turn  int
	// Its first earlierParts parts belong to an earlier turn, earlierTurn. See [Request.EndUnansweredTurns].
	earlierParts, earlierTurn int
}

// A Call is a tool call in the conversation's history.
type Call struct {
	router.Call
	Turn, Message int
	// Inputs and Results are the indexes in Texts of its arguments, and of what the tool returned.
	Inputs, Results []int

	answered bool
}

// A Tool is one of the request's tool definitions.
type Tool struct {
	Value jsonscan.Value
	// Name is empty for a tool that the provider defines.
	Name        string
	Description string // as JSON
	Schema      jsonscan.Value
}

// Parse reads a body. reserve, if set, is asked for the memory that a body of very many values
// takes beyond its bytes. Errors are refusals, or reserve's, and quote none of the body.
func (d *Dialect) Parse(contentType string, body []byte, reserve func(bytes int64) error) (r *Request, err error) {
	m := newMeter(len(body), reserve)
	if d.FreeForm {
		r, err = d.parseFreeForm(contentType, body, m)
	} else {
		r, err = d.parseJSON(body, m)
	}
	if m.err != nil {
		return nil, m.err
	} else if err != nil {
		return nil, refusal.BadRequest("invalid_request", "%v", err)
	}
	r.reserve, r.sent = reserve, body
	return r, nil
}

func (d *Dialect) parseJSON(body []byte, m *meter) (*Request, error) {
	root, err := m.parse(body)
	if err != nil {
		return nil, fmt.Errorf("the request body cannot be read: %w", err)
	}
	switch model := root.Get("model"); {
	case d.FreeForm:
	case root.Kind() != jsonscan.Object:
		return nil, errors.New("the request body must be a JSON object")
	case model.Exists() && (model.Kind() != jsonscan.String || len(model.Raw()) > 256):
		return nil, errors.New(`"model" must be a model's name`)
	}
	if edit, ok, err := decodeTokens(root, d.TokenField); err != nil {
		return nil, err
	} else if ok {
		r, err := d.parseJSON(edit.Apply(body), m)
		if err == nil {
			r.original = body
		}
		return r, err
	}

	r := &Request{Dialect: d, Root: root, body: body}
	if r.readSettings(); d.Inspect != nil {
		if err := d.Inspect(r); err != nil {
			return nil, err
		}
	}
	messages := min(r.list().Len(), 4096)
	texts := messages + messages/2 + root.Get("tools").Len() + 1 // an agent's every other message has a call too
	r.Messages, r.Texts, r.places = make([]Message, 0, messages), make([]router.Text, 0, texts), make([]place, 0, texts)
	w := walker{Request: r, meter: m}
	w.root(root)
	return r, w.err
}

// RequireMessages is [Dialect.Inspect] for a dialect whose conversation is a list of objects.
func RequireMessages(r *Request) error {
	if r.list().Kind() != jsonscan.Array || r.list().First().Kind() == jsonscan.Absent {
		return fmt.Errorf("%q must be a list of at least one message", r.Dialect.Conversation)
	}
	for message := range r.list().All() {
		if message.Kind() != jsonscan.Object {
			return fmt.Errorf("each entry of %q must be an object with a role and content", r.Dialect.Conversation)
		}
	}
	return nil
}

func (r *Request) readSettings() {
	r.Needs.Effort = effortIn(r.Root)
	for v := range r.Root.All() {
		if !v.Exists() {
			continue
		}
		switch key := v.Key(); key {
		case "model":
			r.Model = v.Str()
		case "stream":
			r.Stream = v.True()
		case "max_tokens", "max_completion_tokens", "max_output_tokens":
			r.Needs.MaxOutput = v.Int()
		case "response_format", "output_format":
			r.readFormat(v)
		case "text", "output_config":
			r.readFormat(v.Get("format"))
		case "tool_choice":
			choice := cmp.Or(v.Str(), v.Get("mode").Str(), v.Get("allowed_tools").Get("mode").Str(), v.Get("type").Str())
			r.Needs.ForcedTool = choice != "auto" && choice != "none"
		case "audio":
			r.Needs.Audio = true
		case "web_search_options", "mcp_servers":
			r.Needs.Hosted = true
		case "thinking":
			r.Needs.Thinking = v.Get("type").Str() != "disabled"
		case "include":
			for included := range v.All() {
				r.Needs.Thinking = r.Needs.Thinking || included.Str() == "reasoning.encrypted_content"
			}
		case "previous_response_id", "conversation":
			r.State, r.Remote = key, true
		case "container":
			r.State = key
		case "n":
			r.choices = v.Int()
		}
	}
}

func (r *Request) readFormat(format jsonscan.Value) {
	kind := format.Get("type").Str()
	r.Needs.Schema = r.Needs.Schema || kind == "json_schema"
	r.JSONOutput = r.JSONOutput || kind == "json_schema" || kind == "json_object"
}

// Tokens estimates the size of the request's texts.
func (r *Request) Tokens() int {
	const bytesPerToken = 4
	bytes := 0
	for i := range r.Texts {
		bytes += len(r.Texts[i].Value)
	}
	return bytes/bytesPerToken + 1
}

// Splice returns the body with the edits applied, in pieces, so that a large
// body is not copied. With no edits it is the client's own bytes.
func (r *Request) Splice(edits []jsonscan.Edit) ([][]byte, error) {
	switch {
	case len(edits) == 0 && r.original != nil:
		return [][]byte{r.original}, nil
	case r.encode != nil:
		body, err := jsonscan.Splice(r.body, edits)
		if err == nil {
			body, err = r.encode(body)
		}
		return [][]byte{body}, err
	}
	return jsonscan.Pieces(r.body, edits)
}
