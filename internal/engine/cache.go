package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/memo"
)

const findingsCacheBytes = 16 << 20

// cachedDetector scans each text once, so an agent's fortieth turn costs only its new messages.
type cachedDetector struct {
	detector detect.Detector
	findings *memo.Cache[[]detect.Finding]
	minSize  int
}

func (e *Engine) cached(detector detect.Detector, minSize int) detect.Detector {
	return &cachedDetector{detector, e.findings.Partition(), minSize}
}

func (c *cachedDetector) Detect(ctx context.Context, text string) ([]detect.Finding, error) {
	counts := ctx.Value(countsKey{}).(*cacheCounts)
	if len(text) < c.minSize && !counts.long {
		return c.detector.Detect(ctx, text)
	}
	if found, ok := c.findings.Get(text); ok {
		counts.CacheHits.Add(1)
		return found, nil
	}
	counts.CacheMisses.Add(1)
	found, err := c.detector.Detect(ctx, text)
	if err == nil {
		c.findings.Set(text, found, cap(found)*int(unsafe.Sizeof(detect.Finding{})))
	}
	return found, err
}

type cacheCounts struct {
	CacheHits, CacheMisses atomic.Int64
	// long marks a conversation under way. Its texts will all come again, so even short ones are cached.
	long bool
}

type countsKey struct{}

func withCounts(ctx context.Context, counts *cacheCounts) context.Context {
	return context.WithValue(ctx, countsKey{}, counts)
}

// perClient holds a T for each of the latest clients.
type perClient[T any] struct {
	mu      sync.Mutex
	entries *memo.Cache[*T]
}

const clientCost = 1 << 10

func newPerClient[T any](clients int64, ttl time.Duration) *perClient[T] {
	return &perClient[T]{entries: memo.New[*T](clients*clientCost, ttl)}
}

// get returns a client's T, or nil if it has none.
func (p *perClient[T]) get(credential string) *T {
	t, _ := p.entries.Get(credential)
	return t
}

// open returns a client's T, new if need be.
func (p *perClient[T]) open(credential string) *T {
	if t := p.get(credential); t != nil {
		return t
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.get(credential)
	if t == nil {
		t = new(T)
		p.entries.Set(credential, t, clientCost)
		p.entries.Wait()
	}
	return t
}
