// Package translate holds a request and an answer in a form that belongs to no API.
//
// A dialect's [Client] reads a request into that form and writes the answer from it; a dialect's [Server] does
// the opposite. So each dialect is written once for each side, not once for each pair.
//
// A field that the app would miss in the answer, and that has no counterpart, is an [Unsupported] error. An API's own hints
// (metadata, service tiers, another provider's sealed reasoning) are left out, and so is what [Request.Omitted] names.
package translate

import (
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"
)

// A Client is a dialect as an app speaks it.
type Client struct {
	ReadRequest func(*Request, gjson.Result)
	WriteAnswer func(*Answer) (Object, error)
	NewWriter   func(*Answer, *Events) Writer
}

// A Server is a dialect as a model's server speaks it.
type Server struct {
	WriteRequest func(*Request) Object
	ReadAnswer   func(*Answer, gjson.Result) error
	// ReadEvent reads an event's content. The dialect's stream has dealt with errors, usage and the end.
	ReadEvent func(*Answer, gjson.Result) error
}

// Errors in a provider's answer.
var (
	ErrGarbage = errors.New("the provider's answer is not in the format of its API")
	ErrCut     = errors.New("the provider's answer ended before it was complete")
)

// Convert translates a request's body, and returns with it what is needed to translate the answer.
func Convert(from Client, to Server, body []byte, target *Target) ([]byte, *Request, error) {
	root, ok := parseObject(body)
	if !ok {
		return nil, nil, errors.New("the request is not a JSON object")
	}
	r := &Request{Model: root.Get("model").Str, Stream: root.Get("stream").Bool(), Target: target}
	if target.WantsReasoningBack() {
		r.Signer = target.Name
	}
	from.ReadRequest(r, root)
	r.check()
	r.pairCalls()
	r.fitTools()
	out := to.WriteRequest(r)
	if r.err != nil {
		return nil, nil, r.err
	}
	return Encode(out), r.forAnswer(), nil
}

// Read reads a whole answer to r that came with status 200.
func (s Server) Read(r *Request, body []byte) (*Answer, error) {
	root, ok := parseObject(body)
	if !ok || Present(root.Get("error")) {
		return nil, ErrGarbage
	}
	a := NewAnswer(r)
	return a, s.ReadAnswer(a, root)
}

// Write returns a whole answer in the client's dialect.
func (c Client) Write(a *Answer) ([]byte, error) {
	if !a.Done {
		return nil, ErrCut
	}
	if err := a.settle(); err != nil {
		return nil, err
	}
	out, err := c.WriteAnswer(a)
	return Encode(out), err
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
