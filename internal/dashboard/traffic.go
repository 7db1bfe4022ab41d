package dashboard

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice-proxy/sluice/internal/telemetry"
)

const (
	recentKept = 100
	bars       = 60
)

var (
	levels = []string{"S1", "S2", "S3"}
	tiers  = []string{"SIMPLE", "MEDIUM", "COMPLEX", "RESEARCH", "REASONING"}
	// spans are the charts' time spans, and steps the seconds that one bar covers in each.
	spans = [...]string{"10m", "1h", "24h"}
	steps = [len(spans)]int64{10, 60, 24 * 60}
)

// A bar counts the requests of one step. Each array's first place is for those with no level, or no tier.
type bar struct {
	Start  int64  `json:"start"` // in Unix seconds
	Levels [4]int `json:"levels"`
	Tiers  [6]int `json:"tiers"`
}

// lastCall is how the latest request to a provider went.
type lastCall struct {
	Time   time.Time `json:"time"`
	Status int       `json:"status"`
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
	level, tier := slices.Index(levels, r.Level)+1, slices.Index(tiers, r.Tier)+1
	t.mu.Lock()
	defer t.mu.Unlock()
	entry := &t.recent[t.sums.Requests%recentKept]
	*entry = r.Entry()
	t.sums.Add(entry)
	for kind, n := range r.Findings {
		t.kinds[kind] += n
	}
	if provider, _, ok := strings.Cut(r.Model, "/"); ok {
		t.calls[provider] = lastCall{end, r.Status}
	}
	for span, step := range steps {
		n := end.Unix() / step
		b := &t.charts[span][n%bars]
		if b.Start != n*step {
			*b = bar{Start: n * step}
		}
		b.Levels[level]++
		b.Tiers[tier]++
	}
}

type trafficView struct {
	Sums   telemetry.Sums    `json:"sums"`
	Kinds  map[string]int    `json:"kinds"`
	Step   int64             `json:"step"`
	Bars   []bar             `json:"bars"`   // the oldest first
	Recent []telemetry.Entry `json:"recent"` // the newest first
	calls  map[string]lastCall
}

func (t *traffic) view(span int, now time.Time) trafficView {
	t.mu.Lock()
	defer t.mu.Unlock()
	v := trafficView{Sums: t.sums, Kinds: maps.Clone(t.kinds), Step: steps[span], Recent: []telemetry.Entry{}, calls: maps.Clone(t.calls)}
	for i := range min(t.sums.Requests, recentKept) {
		v.Recent = append(v.Recent, t.recent[(t.sums.Requests-1-i)%recentKept])
	}
	last := now.Unix() / v.Step
	for n := max(last-bars+1, 0); n <= last; n++ {
		b := t.charts[span][n%bars]
		if b.Start != n*v.Step {
			b = bar{Start: n * v.Step}
		}
		v.Bars = append(v.Bars, b)
	}
	return v
}
