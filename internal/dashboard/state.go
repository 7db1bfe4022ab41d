package dashboard

import (
	"cmp"
	"context"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/telemetry"
)

type providerView struct {
	Name    string    `json:"name"`
	Local   bool      `json:"local"`
	HasKey  bool      `json:"has_key"`
	Failing bool      `json:"failing"`
	Last    *lastCall `json:"last"`
	// Problem says why Ollama cannot run local.model now.
	Problem string `json:"problem,omitempty"`
}

type teamView struct {
	Name     string         `json:"name"`
	Observes bool           `json:"observes"`
	Sums     telemetry.Sums `json:"sums"`
}

type stateView struct {
	BaseURL string `json:"base_url"`
	// NeedsKey says that clients must show one of sluice's own keys or tokens.
	NeedsKey bool `json:"needs_key"`
	// Config changes with the configuration, and so tells a page that what it shows is out of date.
	Config string `json:"config"`
	// Observes says that the top level protects nothing. Each team has a mode of its own.
	Observes bool       `json:"observes"`
	Teams    []teamView `json:"teams"`
	// Routers are the names of all teams' routers, without which a page cannot take a reason apart.
	Routers []string `json:"routers"`
	// Requests counts those of all teams, whichever the traffic is shown for.
	Requests    int             `json:"requests"`
	Started     time.Time       `json:"started"`
	Shadow      bool            `json:"shadow"`
	ReloadError string          `json:"reload_error,omitempty"`
	Providers   []providerView  `json:"providers"`
	BelowFloor  []store.Subject `json:"below_floor,omitempty"`
	trafficView
}

func (d *Dashboard) state(r *http.Request) (any, error) {
	span := slices.Index(spans[:], cmp.Or(r.URL.Query().Get("span"), spans[0]))
	if span < 0 {
		return nil, refusal.BadRequest("invalid_request", "span must be 10m, 1h or 24h")
	}
	e := d.proxy.Engine()
	total, calls := d.traffic.totals()
	v := stateView{
		BaseURL: d.baseURL(r), NeedsKey: e.Config.Auth.Required(), Config: e.Config.Hash(), Observes: e.Config.Privacy.Observes(),
		Teams: []teamView{}, Requests: total.Requests, Started: d.started, Shadow: e.Config.Routing.Shadow,
		Routers: e.Config.RouterNames(),
	}
	traffic := &d.traffic
	for _, name := range e.Config.TeamNames() {
		settings := e.Team(name).Config
		sums, _ := d.trafficOf(name).totals()
		v.Teams = append(v.Teams, teamView{name, settings.Privacy.Observes(), sums})
		if name == r.URL.Query().Get("team") {
			traffic, v.Shadow = d.trafficOf(name), settings.Routing.Shadow
		}
	}
	v.BelowFloor = d.proxy.BelowFloor()
	v.trafficView = traffic.view(span, time.Now())
	if err := d.proxy.ReloadError(); err != nil {
		v.ReloadError = err.Error()
	}
	for _, name := range slices.Sorted(maps.Keys(e.Providers)) {
		p := e.Providers[name]
		shown := providerView{Name: name, Local: p.Local, HasKey: p.HasKey(), Failing: p.Failing()}
		if last, ok := calls[name]; ok {
			shown.Last = &last
		}
		if model, ok := strings.CutPrefix(e.Config.Local.Model, name+"/"); ok {
			shown.Problem = localProblem(r.Context(), p.Models, model)
		}
		v.Providers = append(v.Providers, shown)
	}
	return v, nil
}

// baseURL is the proxy's address for an app on the machine that asks.
func (d *Dashboard) baseURL(r *http.Request) string {
	c := d.proxy.Engine().Config
	host, port, _ := net.SplitHostPort(*cmp.Or(d.address.Load(), &c.Listen)) // the configuration has been checked
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = (&url.URL{Host: r.Host}).Hostname()
	}
	scheme := "http"
	if c.TLS.CertFile != "" {
		scheme = "https"
	}
	return scheme + "://" + net.JoinHostPort(host, port) + "/v1"
}

// localProblem probes the local model. S3 requests may be rare, so traffic alone would not show that it is down.
func localProblem(ctx context.Context, server *local.Client, model string) string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := server.Check(ctx, model); err != nil {
		return err.Error()
	}
	return ""
}
