package dashboard

import (
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/store"
)

const recordsPerPage = 50

func (d *Dashboard) memoryRoutes(api chi.Router) {
	api.Get("/api/memory", answer(func(r *http.Request) (any, error) {
		library, err := d.library()
		if err != nil {
			return map[string]string{"unavailable": err.Error()}, nil //nolint:nilerr // the page says so calmly
		}
		spaces, err := library.Spaces(r.Context())
		return map[string]any{"spaces": spaces}, err
	}))
	api.Get("/api/memory/records", d.inSpace(memoryRecords))
	api.Get("/api/memory/recalls", d.inSpace(memoryRecalls))
	api.Delete("/api/memory/records", d.inSpace(func(r *http.Request, view memory.View) (any, error) {
		id := r.URL.Query().Get("id")
		count, err := view.Forget(r.Context(), func(record memory.Record) bool { return record.ID == id })
		return map[string]int{"forgotten": count}, err
	}))
}

// library asks for a token even on loopback, where the rest of the dashboard does not: only these pages show users' text.
func (d *Dashboard) library() (*memory.Library, error) {
	switch c, library := d.proxy.Engine().Config, d.proxy.Library(); {
	case library == nil || !c.Memory.Enabled:
		return nil, refusal.New(http.StatusNotFound, "not_found", "Memory is off. To turn it on, set memory.enabled and store.url.")
	case c.Admin.Token == "":
		return nil, refusal.New(http.StatusForbidden, "dashboard_off", "This page shows what users wrote, so it stays closed until admin.token is set.")
	default:
		return library, nil
	}
}

func (d *Dashboard) inSpace(serve func(*http.Request, memory.View) (any, error)) http.HandlerFunc {
	return answer(func(r *http.Request) (any, error) {
		library, err := d.library()
		if err != nil {
			return nil, err
		}
		q, e := r.URL.Query(), d.proxy.Engine()
		if team := e.Team(q.Get("team")); team != nil { // a team that is gone may have left records
			e = team
		}
		const patience = 30 * time.Second
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		at := memory.Address{Team: q.Get("team"), Client: q.Get("client"), User: q.Get("user"), Name: q.Get("name")}
		return serve(r.WithContext(ctx), library.Open(at, e.MemoryTools(engine.Reader{})).Full())
	})
}

type shownRecord struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"`
	Time    time.Time `json:"time"`
	Level   string    `json:"level"`
	Text    string    `json:"text"`
	Sources []string  `json:"sources,omitempty"`
	// Why and Shared say why the record was found for a question.
	Why    *store.Match `json:"why,omitempty"`
	Shared []string     `json:"shared,omitempty"`
}

func showRecord(r memory.Record) shownRecord {
	return shownRecord{ID: r.ID, Kind: r.Kind, Time: r.Time, Level: r.Level.String(), Text: r.Text, Sources: r.Sources}
}

func showHits(question string, hits []memory.Hit) []shownRecord {
	shown := make([]shownRecord, len(hits))
	for i, hit := range hits {
		shown[i] = showRecord(hit.Record)
		shown[i].Why, shown[i].Shared = &hit.Why, memory.SharedWords(question, hit.Text)
	}
	return shown
}

func memoryRecords(r *http.Request, view memory.View) (any, error) {
	if question := r.URL.Query().Get("q"); question != "" {
		hits, err := view.Search(r.Context(), question, recordsPerPage)
		return map[string]any{"records": showHits(question, hits)}, err
	}
	records, err := view.Timeline(r.Context(), r.URL.Query().Get("before"), recordsPerPage)
	shown := make([]shownRecord, len(records))
	for i, record := range records {
		shown[i] = showRecord(record)
	}
	return map[string]any{"records": shown, "more": len(shown) == recordsPerPage}, err
}

func memoryRecalls(r *http.Request, view memory.View) (any, error) {
	const latest = 20
	recalls, err := view.Recalls(r.Context(), latest)
	shown := make([]map[string]any, len(recalls))
	for i, recall := range recalls {
		shown[i] = map[string]any{"turn": showRecord(recall.Turn), "notes": showHits(recall.Turn.Text, recall.Notes)}
	}
	return map[string]any{"recalls": shown}, err
}
