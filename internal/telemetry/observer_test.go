package telemetry

import (
	"io"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// fullRecord is the first line of testdata/audit-v1.jsonl.
func fullRecord() *Record {
	return &Record{
		Time: time.Date(2026, 3, 2, 0, 59, 59, 250_000_999, time.FixedZone("", 3600)), ID: "a1", Client: "shop", Route: "/v1/chat/completions",
		Status: 200, Stream: true, Level: "S2", Tier: "SIMPLE", Reason: "privacy: email in message 1",
		Findings: map[string]int{"EMAIL": 2, "PERSON": 1}, Redactions: 3, Actions: []string{"command_blocked:reverse_shell"},
		Requested: "openai/gpt-4o", Model: "openai/gpt-4o-mini", Shadow: "openai/gpt-4.1-nano", Failovers: 1,
		Tokens: &usage.Tokens{Input: 1000, Cached: 200, CacheWrite: 50, Output: 100}, Cost: new(0.25), Baseline: new(2.0), ShadowCost: new(0.125),
		Added: 80 * time.Microsecond, FirstToken: 300 * time.Millisecond, Duration: 1500 * time.Millisecond, CacheHits: 4, CacheMisses: 1,
	}
}

func newTestObserver(env ...string) (*Observer, *observer.ObservedLogs) {
	core, logs := observer.New(zap.WarnLevel)
	return NewObserver(zap.New(core), env), logs
}

func auditTo(o *Observer, path string) {
	o.Audit(&config.Config{Audit: config.Audit{Path: path}}, []byte("test"))
}

func BenchmarkObserve(b *testing.B) {
	for _, c := range []struct {
		name, level string
		audit       bool
	}{{"metrics", "warn", false}, {"metrics+log", "info", false}, {"metrics+log+audit", "info", true}} {
		b.Run(c.name, func(b *testing.B) {
			o, r := NewObserver(NewLogger(config.Log{Level: c.level}, io.Discard), nil), fullRecord()
			if c.audit {
				auditTo(o, filepath.Join(b.TempDir(), "audit.jsonl"))
			}
			b.ReportAllocs()
			for i := 1; b.Loop(); i++ {
				if o.Observe(r); i%1000 == 0 {
					o.audit.flush() // so that the work in the background is counted
				}
			}
			o.audit.flush()
		})
	}
}
