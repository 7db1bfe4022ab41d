package proxy

import (
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/completions"
	"github.com/sluice-proxy/sluice/internal/dialect/embeddings"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// dialects are the APIs that clients can speak, each at its own path.
var dialects = []*dialect.Dialect{chat.Dialect, responses.Dialect, messages.Dialect, completions.Dialect, embeddings.Dialect}

func (s *Server) newRoutes() *chi.Mux {
	mux := chi.NewRouter()
	mux.Use(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, withPlainPath(mux, r)) })
	})
	post := func(pattern string, d *dialect.Dialect, serve func(*exchange) error) {
		mux.Post(pattern, s.handler(pattern, d, serve))
	}
	// Other methods on the paths below land here too, and are scanned like any other route.
	mux.Handle("/v1/*", s.handler("/v1/*", nil, (*exchange).proxy))
	for _, d := range dialects {
		post(d.Path, d, (*exchange).proxy)
	}
	post("/v1/messages/count_tokens", messages.Dialect, (*exchange).countTokens)
	mux.Get("/v1/models", s.handler("/v1/models", nil, (*exchange).listModels))
	mux.Get("/v1/models/*", s.handler("/v1/*", nil, (*exchange).describeModel))
	mux.Handle("/v1/sluice/*", s.handler("/v1/sluice/*", nil, notFound))
	post("/v1/sluice/mcp", nil, (*exchange).serveMCP)
	mux.Get("/v1/sluice/mcp", s.handler("/v1/sluice/mcp", nil, (*exchange).serveMCP)) // clients expect a 405 from a server that has no stream
	post("/v1/sluice/check", chat.Dialect, (*exchange).check)

	// No probe depends on a provider: a sidecar that is not ready takes its whole pod out of service.
	for pattern, probe := range map[string]http.HandlerFunc{"/": alive, "/healthz": alive, "/readyz": s.ready} {
		mux.Get(pattern, probe)
		mux.Head(pattern, probe)
	}
	mux.NotFound(s.handler("unknown", nil, notFound))
	mux.MethodNotAllowed(s.handler("unknown", nil, notFound))
	return mux
}

// withPlainPath gives a request its dialect's route, although its path has escaped letters, or spare
// slashes from a base_url that ends in one. Other paths stay as they are.
func withPlainPath(mux *chi.Mux, r *http.Request) *http.Request {
	clean := path.Clean(r.URL.Path)
	if clean == r.URL.Path && r.URL.RawPath == "" || strings.Contains(r.URL.Path, "..") || mux.Find(chi.NewRouteContext(), r.Method, clean) != clean {
		return r
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = clean, ""
	return r
}

func alive(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, `{"status":"ok"}`)
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if s.draining.Load() {
		writeJSON(w, http.StatusServiceUnavailable, `{"status":"stopping"}`)
		return
	}
	if s.ledger.StoreIsDown() { // every replica would fail this probe together, and most requests are still served
		writeJSON(w, http.StatusOK, `{"status":"ok","store":"down"}`)
		return
	}
	alive(w, r)
}

func notFound(*exchange) error {
	return refusal.New(http.StatusNotFound, "not_found", "sluice has no such route; check the method, and that base_url ends in /v1 (for Anthropic's SDKs, that it does not)")
}

// checkRoute refuses what cannot be passed on as a scanned request.
func checkRoute(r *http.Request) error {
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return refusal.New(http.StatusUpgradeRequired, "websocket_unsupported", "sluice cannot scan a WebSocket; use HTTP")
	}
	if strings.Contains(r.URL.Path, "..") && slices.Contains(strings.Split(r.URL.Path, "/"), "..") || r.Method == http.MethodTrace {
		return notFound(nil)
	}
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body+"\n") // a client that has left needs no answer
}
