package dashboard

import (
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/router"
)

const (
	recentKept = 100
	bars       = 60
)

var (
	// spans are the charts' time spans, and steps the seconds that one bar covers in each.
	spans = [...]string{"10m", "1h", "24h"}
	steps = [len(spans)]int64{10, 60, 24 * 60}
)

// A bar counts the requests of one step by the name of their level and tier, which is "" for none.
type bar struct {
	Start  int64          `json:"start"` // in Unix seconds
	Levels map[string]int `json:"levels"`
	Tiers  map[string]int `json:"tiers"`
}

func newBar(start int64) bar { return bar{start, map[string]int{}, map[string]int{}} }

// lastCall is how the latest request to a provider went.
type lastCall struct {
	Time   time.Time `json:"time"`
	Status int       `json:"status"`
	// Error is the code of what went wrong after the status, such as a stream that was cut.
	Error string `json:"error,omitempty"`
}

// traffic is what this process has served, in a fixed amount of memory.
type traffic struct {
	mu     sync.Mutex
	sums   telemetry.Sums
	kinds  map[string]int
	calls  map[string]lastCall // by provider
	recent [recentKept]telemetry.Entry
	charts [len(spans)][bars]bar
}

func (t *traffic) add(r *telemetry.Record) {
	end := r.Time.Add(r.Duration)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kinds == nil {
		t.kinds, t.calls = map[string]int{}, map[string]lastCall{}
	}
	if r.Trial != nil {
		t.sums.Add(new(r.Entry()))
		return
	}
	entry := &t.recent[t.sums.Requests%recentKept]
	*entry = r.Entry()
	t.sums.Add(entry)
	for kind, n := range r.Findings {
		t.kinds[kind] += n
	}
	for _, attempt := range r.Sent { // failover hides a refused key from the client, but it must show here
		if attempt.Status != 0 {
			t.calls[attempt.Provider] = lastCall{Time: end, Status: attempt.Status}
		}
	}
	if provider, _, ok := strings.Cut(r.Model, "/"); ok && r.Error != "" {
		t.calls[provider] = lastCall{end, r.Status, r.Error}
	}
	for span, step := range steps {
		n := end.Unix() / step
		b := &t.charts[span][n%bars]
		if b.Start != n*step || b.Levels == nil {
			*b = newBar(n * step)
		}
		b.Levels[r.Level]++
		b.Tiers[r.Tier]++
	}
}

func (t *traffic) totals() (telemetry.Sums, map[string]lastCall) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sums, maps.Clone(t.calls)
}

type trafficView struct {
	Sums   telemetry.Sums    `json:"sums"`
	Kinds  map[string]int    `json:"kinds"`
	Tiers  []router.Tier     `json:"tiers"` // the cheapest first
	Step   int64             `json:"step"`
	Bars   []bar             `json:"bars"`   // the oldest first
	Recent []telemetry.Entry `json:"recent"` // the newest first
}

func (t *traffic) view(span int, now time.Time) trafficView {
	t.mu.Lock()
	defer t.mu.Unlock()
	v := trafficView{
		Sums: t.sums, Kinds: map[string]int{}, Tiers: router.Tiers(),
		Step: steps[span], Recent: []telemetry.Entry{},
	}
	maps.Copy(v.Kinds, t.kinds)
	for i := range min(t.sums.Requests, recentKept) {
		v.Recent = append(v.Recent, t.recent[(t.sums.Requests-1-i)%recentKept])
	}
	last := now.Unix() / v.Step
	for n := max(last-bars+1, 0); n <= last; n++ {
		b := newBar(n * v.Step)
		if kept := t.charts[span][n%bars]; kept.Start == b.Start {
			maps.Copy(b.Levels, kept.Levels)
			maps.Copy(b.Tiers, kept.Tiers)
		}
		v.Bars = append(v.Bars, b)
	}
	return v
}
