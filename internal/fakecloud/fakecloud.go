// Package fakecloud is a provider for the demo and for tests. It records every
// byte that it receives, and answers with the user's last words. It refuses with a 400
// what the provider that it plays documents as an error; see rules.go.
package fakecloud

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/completions"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// A Cloud serves chat completions, Responses, Messages, completions and embeddings.
type Cloud struct {
	// Provider is whose rules hold for chat completions: openai, deepseek, gemini, groq, mistral or
	// openrouter. Any other has only the common rules. Empty goes by the model's name.
	Provider string
	// Thinks lets the models reason and sign as the real ones do, and spend a small limit on that.
	Thinks bool
	// Script, if set, chooses each answer in place of Echo.
	Script func(Request) Reply
	// Override, if set, may answer a request itself, and reports whether it did.
	Override func(http.ResponseWriter, *http.Request, Request) bool

	mu         sync.Mutex
	requests   []Request
	rejections []string
}

// A Request is what the cloud received.
type Request struct {
	Path     string
	Header   http.Header
	Body     []byte
	head     []byte
	provider string
}

// Get looks a gjson path up in the body.
func (r Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Tools returns the tools that the request offers, wherever its dialect puts them.
func (r Request) Tools() []gjson.Result {
	return append(r.Get("tools").Array(), r.Get(`input.#(type=="additional_tools")#.tools|@flatten`).Array()...)
}

// A Reply is a model's answer.
type Reply struct {
	Text  string
	Calls []Call
	// Piece is how many characters go into each event of a stream. 0 means 5.
	Piece int

	thinks bool
}

// A Call is a tool call with JSON arguments. A custom tool takes {"input": TEXT}.
type Call struct{ Name, Arguments string }

// Requests returns what has been received so far.
func (c *Cloud) Requests() []Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// Recording returns every byte received so far: request lines, headers and bodies.
func (c *Cloud) Recording() string {
	var all strings.Builder
	for _, r := range c.Requests() {
		all.Write(r.head)
		all.Write(r.Body)
	}
	return all.String()
}

// Echo replies with the user's last words.
func Echo(r Request) Reply {
	said := r.Get("prompt")
	for _, key := range []string{"messages", "input"} {
		if list := r.Get(key); list.Type == gjson.String {
			said = list
		} else if users := list.Get(`#(role=="user")#.content`).Array(); len(users) > 0 {
			said = users[len(users)-1]
		}
	}
	if !said.IsArray() {
		return Reply{Text: said.String()}
	}
	var text strings.Builder
	for _, part := range said.Array() {
		text.WriteString(part.Get("text").Str)
	}
	return Reply{Text: text.String()}
}

var dialects = map[string]*dialect.Dialect{
	chat.Dialect.Path: chat.Dialect, responses.Dialect.Path: responses.Dialect, messages.Dialect.Path: messages.Dialect, completions.Dialect.Path: completions.Dialect,
}

func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	head, _ := httputil.DumpRequest(r, false) // it fails only on a body
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	received := Request{Path: r.URL.Path, Header: r.Header.Clone(), Body: body, head: head}
	received.provider = c.provider(received)
	c.mu.Lock()
	c.requests = append(c.requests, received)
	c.mu.Unlock()
	if c.Override != nil && c.Override(w, r, received) {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if complaint := c.complaint(received); complaint != "" {
		w.WriteHeader(http.StatusBadRequest)
		_, err = fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, jsonscan.Quote(complaint))
	} else if d, ok := dialects[r.URL.Path]; ok {
		err = c.generate(w, d, received)
	} else if r.URL.Path == "/api/chat" {
		_, err = io.WriteString(w, c.reply(received).ollama(received))
	} else {
		_, err = io.WriteString(w, otherRoute(received))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func otherRoute(r Request) string {
	switch r.Path {
	case "/v1/models":
		return `{"object":"list","data":[{"id":"echo","object":"model","created":0,"owned_by":"fakecloud"}]}`
	case "/api/show":
		return `{"capabilities":["completion","tools"]}`
	case "/v1/messages/count_tokens":
		return fmt.Sprintf(`{"input_tokens":%d}`, len(r.Body)/4)
	case "/v1/embeddings":
		vectors := make([]string, len(r.Get("input").Array()))
		for i := range vectors {
			vectors[i] = fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":[0.6,0.8]}`, i)
		}
		return fmt.Sprintf(`{"object":"list","model":%s,"data":[%s],"usage":{"prompt_tokens":8,"total_tokens":8}}`, jsonscan.Quote(r.Get("model").Str), strings.Join(vectors, ","))
	}
	return `{"object":"received"}`
}

func (c *Cloud) reply(r Request) Reply {
	script := c.Script
	if script == nil {
		script = Echo
	}
	reply := script(r)
	if reply.thinks = c.Thinks && r.thinks(); reply.thinks && r.outOfRoom() {
		return Reply{thinks: true}
	}
	return reply
}

// generate writes the reply as a chat completion, and translates that into the request's dialect.
func (c *Cloud) generate(w http.ResponseWriter, d *dialect.Dialect, r Request) error {
	reply, stream := c.reply(r), r.Get("stream").Bool()
	answer := reply.chat(r, stream, d != chat.Dialect || r.Get("stream_options.include_usage").Bool() || r.provider == "mistral")
	if d != chat.Dialect {
		shape := map[*dialect.Dialect]string{
			responses.Dialect: `"input":"-","tools":` + ownTools(r), completions.Dialect: `"prompt":"-"`, messages.Dialect: `"messages":[{"role":"user","content":"-"}]`,
		}[d]
		_, translation, err := dialect.Translate(d, chat.Dialect, fmt.Appendf(nil, `{"model":%s,"stream":%t,%s}`, jsonscan.Quote(r.Get("model").Str), stream, shape), new(dialect.Target))
		if err != nil {
			return err
		}
		if stream {
			answer, err = (&dialect.Answer{Dialect: d, Translation: translation}).NewStream().Push(answer)
		} else {
			answer, err = translation.Whole(answer)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		answer = bytes.ReplaceAll(answer, []byte(responses.IDPrefix), []byte("resp_")) // as if it were stored
		if reply.thinks {
			answer = bytes.ReplaceAll(answer, []byte(`"signature":"sluice"`), fmt.Appendf(nil, `"signature":%q`, r.signatureAt(int(r.Get("messages.#").Int()))))
		}
	}
	if stream {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	for event := range bytes.SplitAfterSeq(answer, []byte("\n\n")) {
		if _, err := w.Write(event); err != nil || stream && http.NewResponseController(w).Flush() != nil {
			break // the client has left
		}
	}
	return nil
}

// ownTools lists the tools whose calls have a shape of their own in a Responses answer.
func ownTools(r Request) string {
	var own []string
	for _, tool := range r.Tools() {
		if kind := tool.Get("type").Str; kind == "custom" || kind == "namespace" {
			own = append(own, tool.Raw)
		}
	}
	return "[" + strings.Join(own, ",") + "]"
}
