package proxy

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice-proxy/sluice/internal/memory/mcpserver"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/redact"
)

// serveMCP serves the caller's space as MCP tools. It keeps no session, so any replica can take any call.
func (x *exchange) serveMCP() error {
	if x.library == nil || !x.Config.Memory.Enabled {
		return refusal.New(http.StatusNotFound, "not_found", "memory is off; set memory.enabled and store.url")
	}
	name, err := x.spaceName()
	if err != nil {
		return err
	} else if name == "" {
		return refusal.BadRequest("invalid_header", "name a space in %s", spaceHeader)
	}
	body, err := x.readBody()
	if err != nil {
		return err
	}
	r := x.r.Clone(x.r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	space := x.space(name, strings.TrimSpace(x.r.Header.Get(spaceHeader+"-User")), "")
	server := mcpserver.New(space, func() *redact.Vault { return x.MarkerVault(x.caller.Scope) })
	w := &statusNoter{x.w, http.StatusOK}
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}).ServeHTTP(w, r)
	x.status = w.status
	return nil
}

// A statusNoter keeps another handler's status for the request's record.
type statusNoter struct {
	http.ResponseWriter
	status int
}

func (w *statusNoter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusNoter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
