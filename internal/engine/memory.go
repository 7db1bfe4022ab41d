package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/memo"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// This file lends memory the engine's rules and its local models.

// MemoryTools returns what a space of this engine's team is used with.
func (e *Engine) MemoryTools() memory.Tools { return e.memoryTools() }

// newMemoryTools puts off the work until memory is used.
func (e *Engine) newMemoryTools() func() memory.Tools {
	return sync.OnceValue(func() memory.Tools {
		const cleanCacheBytes = 4 << 20
		tools := memory.Tools{Memory: e.Config.Memory, Scan: e.scanRecord, Clean: memo.New[bool](cleanCacheBytes, 0)}
		if provider, model, ok := strings.Cut(tools.EmbeddingModel, "/"); ok {
			tools.Embed = func(ctx context.Context, texts []string) ([][]float64, error) {
				return e.Providers[provider].Models.Embed(ctx, model, texts)
			}
		}
		if e.Config.Local.Model != "" {
			tools.Ask = e.ask("")
		}
		return tools
	})
}

// scanRecord puts a text through the routers as a user's message. One that they would block counts as S3.
func (e *Engine) scanRecord(ctx context.Context, text string, known []detect.Finding) (router.Level, []detect.Finding, error) {
	d, err := e.pipeline.Route(withCounts(ctx, &cacheCounts{long: true}), &router.Request{
		Texts: []router.Text{{Value: text, Source: router.UserMessage, Turn: 1}}, Turn: 1, Team: e.team,
		Header: func(string) string { return "" },
		SoFar:  router.Decision{Tier: router.Simple}, // so that no model is asked to judge it
	})
	if d.Block || slices.ContainsFunc(known, func(f detect.Finding) bool { return level(e.Config.Privacy.Kinds[string(f.Kind)]) == router.S3 }) {
		d.Level = router.S3
	}
	return d.Level, byText(d.Findings, 1)[0], err
}

// MarkerVault returns a vault for text that leaves by another way than a request. Its reader
// gets no real values back, so it makes markers: a stand-in would be taken for the truth.
func (e *Engine) MarkerVault(scope string) *redact.Vault { return redact.NewVault(e.key, scope) }
