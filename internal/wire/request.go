// Package wire reads a request body in any dialect: every text in it, with the
// place it came from, and the facts that routing needs. It scans by default and
// skips only a short list of structural, binary and signed fields.
package wire

import (
	"errors"
	"fmt"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A Dialect is the API that a request speaks.
type Dialect string

// The dialects. Other is any route whose layout sluice does not know.
const (
	Chat        Dialect = "chat"
	Responses   Dialect = "responses"
	Messages    Dialect = "messages"
	Completions Dialect = "completions"
	Embeddings  Dialect = "embeddings"
	Other       Dialect = "other"
)

// Converses reports whether the dialect has a conversation with tools.
func (d Dialect) Converses() bool { return d == Chat || d == Responses || d == Messages }

// Generates reports whether the dialect asks a model to write.
func (d Dialect) Generates() bool { return d.Converses() || d == Completions }

// A Request is a parsed body. Its strings share the body's memory.
type Request struct {
	router.Request // what routers see

	Dialect Dialect
	Root    jsonscan.Value

	Stream     bool
	JSONOutput bool // the answer's text will be JSON
	Needs      Needs
	// State names the field by which the request leans on state at its provider.
	State string
	// SignedTurn is the first turn with a signed or encrypted block, or 0.
	SignedTurn int
	// Remote says that earlier turns live at the provider and are not in the body.
	Remote bool

	Messages    []Message
	Calls       []*Call
	Definitions []Tool

	body     []byte
	places   []place // one for each of Texts
	thoughts []thought
	// A body that is not plain JSON text is read through a JSON stand-in.
	original []byte
	encode   func(standIn []byte) ([]byte, error)
}

// A thought is a block of reasoning that no provider signed, and the list that holds it.
type thought struct{ block, list jsonscan.Value }

// Needs are what a model must be able to do to serve a request.
type Needs struct {
	Images, Audio, Files, Schema bool
	// Thinking asks for signed or encrypted reasoning, which ties the next request to its model.
	Thinking bool
	// Hosted asks for a tool that the provider runs, which few models have.
	Hosted    bool
	MaxOutput int
}

// A Message is one entry of the conversation.
type Message struct {
	Value jsonscan.Value
	Turn  int
}

// A Call is a tool call in the conversation's history.
type Call struct {
	router.Call
	Turn int
	// Results are the indexes in Texts of what the tool returned.
	Results []int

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

// Parse reads a JSON body. Its errors are for the client and quote none of it.
func Parse(dialect Dialect, body []byte) (*Request, error) {
	root, err := jsonscan.Parse(body)
	if err != nil {
		return nil, fmt.Errorf("the request body cannot be read: %w", err)
	}
	if err := check(dialect, root); err != nil {
		return nil, err
	}
	if edit, ok, err := decodeTokens(dialect, root); err != nil {
		return nil, err
	} else if ok {
		r, err := Parse(dialect, jsonscan.Splice(body, []jsonscan.Edit{edit}))
		if err == nil {
			r.original = body
		}
		return r, err
	}

	r := &Request{Dialect: dialect, Root: root, body: body}
	r.readSettings()
	messages := min(r.list().Len(), 4096)
	texts := messages + messages/2 + root.Get("tools").Len() + 1 // an agent's every other message has a call too
	r.Messages, r.Texts, r.places = make([]Message, 0, messages), make([]router.Text, 0, texts), make([]place, 0, texts)
	w := walker{Request: r}
	w.root(root)
	return r, w.err
}

func check(dialect Dialect, root jsonscan.Value) error {
	if dialect == Other {
		return nil
	}
	if root.Kind() != jsonscan.Object {
		return errors.New("the request body must be a JSON object")
	}
	if model := root.Get("model"); model.Exists() && (model.Kind() != jsonscan.String || len(model.Raw()) > 256) {
		return errors.New(`"model" must be a model's name`)
	}
	if dialect != Chat && dialect != Messages {
		return nil
	}
	messages := root.Get("messages")
	if messages.Kind() != jsonscan.Array || messages.First().Kind() == jsonscan.Absent {
		return errors.New(`"messages" must be a list of at least one message`)
	}
	for message := range messages.All() {
		if message.Kind() != jsonscan.Object {
			return errors.New(`each entry of "messages" must be an object with a role and content`)
		}
	}
	return nil
}

func (r *Request) readSettings() {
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
		case "prompt":
			if r.Dialect == Responses {
				r.State, r.Remote = key, true
			}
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

// Stored reports whether the provider is to keep the answer, for a later request to continue.
func (r *Request) Stored() bool {
	return r.Dialect == Responses && r.Root.Get("store").Raw() != "false"
}

// Splice returns the body with the edits applied, in pieces, so that a large
// body is not copied. With no edits it is the client's own bytes.
func (r *Request) Splice(edits []jsonscan.Edit) ([][]byte, error) {
	switch {
	case len(edits) == 0 && r.original != nil:
		return [][]byte{r.original}, nil
	case r.encode != nil:
		body, err := r.encode(jsonscan.Splice(r.body, edits))
		return [][]byte{body}, err
	}
	return jsonscan.Pieces(r.body, edits), nil
}
