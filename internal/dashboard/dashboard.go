// Package dashboard serves the admin listener's web page and its API.
package dashboard

import (
	"embed"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/telemetry"
)

//go:embed static
var static embed.FS

// Proxy is the running proxy, as the dashboard needs it.
type Proxy interface {
	// Engine returns the engine of the current configuration.
	Engine() *engine.Engine
	// Library returns long-term memory, or nil if that is off.
	Library() *memory.Library
	// Sources returns the layers that the configuration is read from.
	Sources() config.Sources
	// Try checks that the proxy could run with this content in its config file.
	Try(content []byte) error
	Reload() error
	// ReloadError says why the latest reload failed, if it did.
	ReloadError() error
	// BelowFloor lists the cheap models that are below trials.quality_floor.
	BelowFloor() []store.Subject
}

// A Dashboard shows a proxy's traffic and edits its rules.
type Dashboard struct {
	proxy   Proxy
	file    string
	started time.Time
	traffic traffic
	teams   sync.Map // each team's own *traffic, by name
	editing sync.Mutex
	address atomic.Pointer[string] // of the proxy's listener
}

// New returns the dashboard of a proxy whose config file is file, or "" for none.
func New(proxy Proxy, file string) *Dashboard {
	return &Dashboard{proxy: proxy, file: file, started: time.Now()}
}

// ListensAt tells the dashboard the proxy's address, which differs from the configured one where that has port 0.
func (d *Dashboard) ListensAt(address string) { d.address.Store(&address) }

// Observe takes in a finished request.
func (d *Dashboard) Observe(r *telemetry.Record) {
	d.traffic.add(r)
	if r.Team != "" {
		d.trafficOf(r.Team).add(r)
	}
}

func (d *Dashboard) trafficOf(team string) *traffic {
	t, ok := d.teams.Load(team)
	if !ok {
		t, _ = d.teams.LoadOrStore(team, new(traffic))
	}
	return t.(*traffic)
}

// engineFor returns a team's engine and its name as configured. For no team it returns the top level's engine.
func (d *Dashboard) engineFor(team string) (e *engine.Engine, name string, err error) {
	if e = d.proxy.Engine(); team == "" {
		return e, "", nil
	}
	if name, err = e.Config.TeamOf(team); err != nil {
		return nil, "", refusal.BadRequest("invalid_request", "%v", err)
	}
	return e.Team(name), name, nil
}

// Routes returns the page, its API and /metrics.
func (d *Dashboard) Routes(metrics http.Handler) *chi.Mux {
	mux := chi.NewRouter()
	mux.Use(confine)
	mux.NotFound(d.notFound)
	mux.With(d.guard(checkHost)).Method(http.MethodGet, "/metrics", metrics)

	page := mux.With(d.guard(checkHost), d.guard(checkReach))
	page.Get("/", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, static, "static/index.html") })
	page.Get("/static/{file}", serveStatic)

	api := page.With(d.guard(checkOrigin), d.guard(checkToken))
	api.Get("/api/state", answer(d.state))
	api.Get("/api/config", answer(d.config))
	api.Post("/api/check", answer(d.check))
	api.Post("/api/check-file", d.checkFile)
	api.Get("/api/models", answer(d.models))
	api.Post("/api/allow", answer(d.allow))
	api.Get("/api/sections", answer(d.sections))
	api.Post("/api/sections/{name}/validate", answer(func(r *http.Request) (any, error) { return d.edit(r, false) }))
	api.Put("/api/sections/{name}", answer(func(r *http.Request) (any, error) { return d.edit(r, true) }))
	d.memoryRoutes(api)
	return mux
}

// Types are named here because Windows' registry often has a wrong one for scripts.
var staticTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := chi.URLParam(r, "file")
	kind := staticTypes[path.Ext(name)]
	if kind == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind)
	http.ServeFileFS(w, r, static, "static/"+name)
}

// notFound helps those who take the dashboard's address for the proxy's.
func (d *Dashboard) notFound(w http.ResponseWriter, r *http.Request) {
	refuse(w, refusal.New(http.StatusNotFound, "not_found", "this is sluice's dashboard; an app's base URL is %s", d.baseURL(r)))
}

func answer(serve func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		if body, err := serve(r); err != nil {
			refuse(w, err)
		} else {
			writeJSON(w, http.StatusOK, body)
		}
	}
}

func refuse(w http.ResponseWriter, err error) {
	refused := refusal.New(http.StatusInternalServerError, "internal_error", "%v", err)
	errors.As(err, &refused)
	if refused.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, refused.Status, map[string]any{"error": map[string]string{"code": refused.Code, "message": refused.Message}})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has left needs no answer
}

const maxBody = 1 << 20

type textBody struct {
	Text *string `json:"text"`
	// Was is the text that an edit started from.
	Was *string `json:"was"`
	trial
}

func readText(r *http.Request) (body textBody, err error) {
	err = json.NewDecoder(r.Body).Decode(&body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return body, refusal.New(http.StatusRequestEntityTooLarge, "too_large", "the dashboard takes up to 1 MiB; use sluice check for more")
	}
	if err != nil || body.Text == nil {
		return body, refusal.BadRequest("invalid_request", `send JSON such as {"text": "..."}`)
	}
	return body, nil
}

func (d *Dashboard) config(*http.Request) (any, error) {
	text, err := d.proxy.Engine().Config.YAML()
	return map[string]string{"file": d.file, "yaml": string(text)}, err
}
