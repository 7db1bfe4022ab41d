// Package translate lets a client of one API use a model that is served on another.
//
// [New] translates a request and returns the [Exchange] that translates its answer, whole or streamed. Nothing here
// does any HTTP. Every client format is read into one request type, from which every upstream format is written; the
// answer returns the same way. Each format therefore has one file per side: *_client.go and *_upstream.go.
//
// A field that would change the answer and has no counterpart is an [Unsupported] error. Only hints (caching,
// metadata, service tiers, another provider's sealed reasoning) are left out, and the tools in [Exchange.Omitted].
package translate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
)

// Format is a wire format.
type Format string

// The formats. Clients speak the first four; upstreams speak Chat, Messages or Ollama.
const (
	Chat        Format = "chat"
	Responses   Format = "responses"
	Messages    Format = "messages"
	Completions Format = "completions"
	Ollama      Format = "ollama" // the native /api/chat, which streams lines of JSON
)

// Reasoning that this package hands to a client is marked, so that it can be told from a provider's own when it comes
// back as history. In Chat it is the reasoning_content field.
const (
	ThinkingSignature = "sluice"    // the signature of a Messages thinking block
	ReasoningIDPrefix = "rs_sluice" // the start of a Responses reasoning item's id
)

// ResponseIDPrefix starts the id of a translated Responses answer, which no provider has stored.
const ResponseIDPrefix = "resp_sluice"

// Options adjust a translation.
type Options struct {
	// MaxOutput is the max_tokens to send where the upstream requires one and the client gave none. Default: 4096.
	MaxOutput int
}

// Exchange is a translated request that awaits its answer.
type Exchange struct {
	// Request is the body to send upstream.
	Request []byte
	// Omitted lists the types of optional tools, such as web_search, that only the client's own provider can run.
	// The model is not offered them.
	Omitted []string

	client   client
	upstream upstream
	request  *request
}

// client is a format as the app speaks it.
type client struct {
	read   func(*request, gjson.Result)
	whole  func(*answer) (obj, error)
	stream func(*answer, *events) streamWriter
}

// upstream is a format as the model's server speaks it.
type upstream struct {
	write func(*request, Options) obj
	whole func(*answer, gjson.Result) error
	event func(*answer, gjson.Result) error
	lines bool // the stream is lines of JSON, not server-sent events
	// doneIsOptional says that a stream which has given its finish reason may just end.
	doneIsOptional bool
}

var clients = map[Format]client{
	Chat:        {readChatRequest, chatAnswer, newChatWriter},
	Responses:   {readResponsesRequest, responsesAnswer, newResponsesWriter},
	Messages:    {readMessagesRequest, messagesAnswer, newMessagesWriter},
	Completions: {readCompletionsRequest, completionsAnswer, newCompletionsWriter},
}

var upstreams = map[Format]upstream{
	Chat:     {write: chatRequest, whole: readChatAnswer, event: readChatChunk, doneIsOptional: true},
	Messages: {write: messagesRequest, whole: readMessagesAnswer, event: readMessagesEvent},
	Ollama:   {write: ollamaRequest, whole: readOllamaChunk, event: readOllamaChunk, lines: true},
}

// New translates body, a request in the client's format, to the upstream's.
func New(client, upstream Format, body []byte, opt Options) (*Exchange, error) {
	x := &Exchange{client: clients[client], upstream: upstreams[upstream]}
	if x.client.read == nil || x.upstream.write == nil || client == upstream {
		return nil, &Unsupported{"a " + string(client) + " request", "call it through the " + string(upstream) + " API"}
	}
	root, ok := parseObject(body)
	if !ok {
		return nil, errors.New("the request is not a JSON object")
	}
	r := &request{model: root.Get("model").Str, stream: root.Get("stream").Bool()}
	x.client.read(r, root)
	r.check()
	out := x.upstream.write(r, opt)
	if r.err != nil {
		return nil, r.err
	}
	x.Request, x.Omitted, x.request = encode(out), r.omitted, r.forAnswer()
	return x, nil
}

var (
	errGarbage = errors.New("the provider's answer is not in the format of its API")
	errCut     = fmt.Errorf("the provider's answer ended before it was complete: %w", io.ErrUnexpectedEOF)
)

// Answer translates a whole answer that came with status 200.
func (x *Exchange) Answer(body []byte) ([]byte, error) {
	root, ok := parseObject(body)
	if !ok {
		return nil, errGarbage
	}
	if present(root.Get("error")) {
		return nil, errors.New("the provider answered with an error under status 200")
	}
	a := newAnswer(x.request)
	if err := x.upstream.whole(a, root); err != nil {
		return nil, err
	}
	if !a.done {
		return nil, errCut
	}
	if err := a.settle(); err != nil {
		return nil, err
	}
	out, err := x.client.whole(a)
	if err != nil {
		return nil, err
	}
	return encode(out), nil
}

// ErrorMessage returns the message in an error body of any of the formats, or "" if it has none.
func ErrorMessage(body []byte) string {
	if !json.Valid(body) {
		return ""
	}
	// After the formats' own come Gemini's list of errors, vLLM's, FastAPI's and MiniMax's.
	for _, path := range []string{
		"error.message", "error", "response.error.message", "0.error.message", "message", "detail", "base_resp.status_msg",
	} {
		if message := gjson.GetBytes(body, path).Str; message != "" {
			return message
		}
	}
	return ""
}
