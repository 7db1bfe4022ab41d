package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/memo"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// This file lends memory the engine's rules and its local models.

// A Reader is who records are read for, as routers see it. What is not known stays empty.
type Reader struct {
	Client, Model string
	Header        func(name string) string
}

// MemoryTools returns what a reader of this engine's team uses a space with.
func (e *Engine) MemoryTools(reader Reader) memory.Tools {
	if reader.Header == nil {
		reader.Header = func(string) string { return "" }
	}
	tools := e.memoryTools()
	tools.Scan = func(ctx context.Context, text string, known []detect.Finding) (router.Level, []detect.Finding, error) {
		return e.scanRecord(ctx, reader, text, known)
	}
	return tools
}

// newMemoryTools puts off the work until memory is used.
func (e *Engine) newMemoryTools() func() memory.Tools {
	return sync.OnceValue(func() memory.Tools {
		const cleanCacheBytes = 4 << 20
		tools := memory.Tools{Memory: e.Config.Memory, Clean: memo.New[bool](cleanCacheBytes, 0)}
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

// scanRecord puts a text through the routers as a message from the reader. One that they would block counts as S3.
func (e *Engine) scanRecord(ctx context.Context, reader Reader, text string, known []detect.Finding) (router.Level, []detect.Finding, error) {
	d, err := e.pipeline.Route(withCounts(ctx, &cacheCounts{long: true}), &router.Request{
		Texts: []router.Text{{Value: text, Source: router.UserMessage, Turn: 1}}, Turn: 1, Team: e.team,
		Client: reader.Client, Model: reader.Model, BaseModel: e.Planner.BaseModel(reader.Model), Header: reader.Header,
		SoFar: router.Decision{Tier: router.Simple}, // so that no model is asked to judge it
	})
	if d.Block || slices.ContainsFunc(known, func(f detect.Finding) bool { return level(e.Config.Privacy.Kinds[string(f.Kind)]) == router.S3 }) {
		d.Level = router.S3
	}
	// As in a request, a value that was found once is hidden wherever else it stands.
	found, values := byText(d.Findings, 1)[0], new(memory.Values)
	values.Add(text, slices.Concat(known, found))
	found = append(found, values.Find(text)...)
	// A request's pasted mail is decoded before it is scanned. A record's is not, so what is encoded is hidden whole.
	for _, p := range extract.FindMail(text) {
		found = append(found, detect.Finding{Kind: detect.Custom, Start: p.Start, End: p.End, Rule: "encoded-mail"})
	}
	return d.Level, found, err
}

// MarkerVault returns a vault for text that leaves by another way than a request. Its reader
// gets no real values back, so it makes markers: a stand-in would be taken for the truth.
func (e *Engine) MarkerVault(scope string) *redact.Vault { return redact.NewVault(e.key, scope) }
