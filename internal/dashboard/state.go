package dashboard

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/refusal"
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

type stateView struct {
	Started     time.Time      `json:"started"`
	Shadow      bool           `json:"shadow"`
	ReloadError string         `json:"reload_error,omitempty"`
	Providers   []providerView `json:"providers"`
	trafficView
}

func (d *Dashboard) state(r *http.Request) (any, error) {
	span := slices.Index(spans[:], cmp.Or(r.URL.Query().Get("span"), spans[0]))
	if span < 0 {
		return nil, refusal.BadRequest("invalid_request", "span must be 10m, 1h or 24h")
	}
	e := d.proxy.Engine()
	v := stateView{Started: d.started, Shadow: e.Config.Routing.Shadow, trafficView: d.traffic.view(span, time.Now())}
	if err := d.proxy.ReloadError(); err != nil {
		v.ReloadError = err.Error()
	}
	for _, name := range slices.Sorted(maps.Keys(e.Providers)) {
		p := e.Providers[name]
		shown := providerView{Name: name, Local: p.Local, HasKey: p.HasKey(), Failing: p.Failing()}
		if last, ok := v.calls[name]; ok {
			shown.Last = &last
		}
		if model, ok := strings.CutPrefix(e.Config.Local.Model, name+"/"); ok {
			shown.Problem = localProblem(r.Context(), p.Models, model)
		}
		v.Providers = append(v.Providers, shown)
	}
	return v, nil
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
