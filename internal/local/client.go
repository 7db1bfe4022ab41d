// Package local is the client for models on the user's own machines: Ollama, or any chat-completions server.
//
// Its errors say what to run and never hold a prompt's or an answer's text.
package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// The reasons why a local model cannot serve a request, for [errors.Is].
var (
	ErrUnreachable  = errors.New("the local model server does not answer")
	ErrNotInstalled = errors.New("is not installed")
	ErrCloud        = errors.New("runs in Ollama's cloud")
	ErrTooLong      = errors.New("the request is too long for the local model")
	ErrUnable       = errors.New("cannot serve this request")
)

const maxAnswerBytes = 16 << 20

// Client talks to one server. It is safe for concurrent use and must not be copied.
type Client struct {
	BaseURL    string       // the provider's base_url, ending in /v1
	Ollama     bool         // otherwise any chat-completions server, such as vLLM or llama.cpp
	HTTP       *http.Client // nil means one that uses no proxy; redirects are never followed
	Header     http.Header  // sent with every call
	MaxContext int          // the most tokens of context to ask Ollama for; 0 means the model's own limit

	mu    sync.Mutex
	infos map[string]recent[Info]
	sizes map[string]recent[int]
}

// direct ignores HTTPS_PROXY: a private prompt must not pass through one.
var direct = &http.Client{Transport: &http.Transport{}}

// chatURL returns where chat requests go: Ollama's native /api/chat, or else /chat/completions.
func (c *Client) chatURL() string {
	if c.Ollama {
		return c.nativeURL("chat")
	}
	base, query := c.splitURL()
	return base + "/chat/completions" + query
}

func (c *Client) nativeURL(endpoint string) string {
	base, query := c.splitURL()
	return strings.TrimSuffix(base, "/v1") + "/api/" + endpoint + query
}

// splitURL takes the query, with its question mark, off BaseURL, so that a path can go between the two.
func (c *Client) splitURL() (base, query string) {
	base, _, _ = strings.Cut(c.BaseURL, "#")
	if at := strings.IndexByte(base, '?'); at >= 0 {
		base, query = base[:at], base[at:]
	}
	return strings.TrimRight(base, "/"), query
}

func (c *Client) post(ctx context.Context, address string, body any) (*http.Response, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(data))
	if err != nil {
		return nil, errors.New("the local provider's base_url is not a URL")
	}
	if c.Header != nil {
		req.Header = c.Header.Clone()
	}
	req.Header.Set("Content-Type", "application/json")
	client := *direct
	if c.HTTP != nil {
		client = *c.HTTP
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := client.Do(req)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	return resp, nil
}

func (c *Client) unreachable(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%w in time: %w", ErrUnreachable, ctx.Err())
	}
	if failed, ok := errors.AsType[*url.Error](cause); ok { // it quotes the URL, whose query or user may be a key
		cause = failed.Err
	}
	fix := "start it, or correct the provider's base_url"
	if c.Ollama {
		fix = "run: ollama serve"
	}
	return fmt.Errorf("%w (%w); %s", ErrUnreachable, cause, fix)
}

// call posts body and returns the answer if it is JSON with status 200.
func (c *Client) call(ctx context.Context, address, model string, body any) (gjson.Result, error) {
	var none gjson.Result
	resp, err := c.post(ctx, address, body)
	if err != nil {
		return none, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	switch {
	case err != nil:
		return none, c.unreachable(ctx, err)
	case resp.StatusCode == http.StatusOK && json.Valid(data):
		return gjson.ParseBytes(data), nil
	case c.Ollama && resp.StatusCode == http.StatusNotFound && gjson.GetBytes(data, "error").Type == gjson.String:
		return none, fmt.Errorf("local model %q %w; run: ollama pull %s", model, ErrNotInstalled, model)
	case resp.StatusCode != http.StatusOK && Overflowed(data):
		return none, fmt.Errorf("%w %q; %s", ErrTooLong, model, fixTooLong)
	}
	// The body is left out, as servers quote the request in their errors.
	return none, fmt.Errorf("the local model server gave no usable answer for %q (status %d); "+
		"check its log, and the provider's base_url and kind", model, resp.StatusCode)
}
