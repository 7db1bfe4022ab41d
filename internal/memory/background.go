package memory

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/store"
)

// background is the work that goes on behind the requests. Its channels are nil until Start.
type background struct {
	writes  chan func(context.Context) error
	added   chan struct{}
	stop    func()
	warned  atomic.Int64 // when, in seconds
	running sync.WaitGroup
}

const (
	queuedWrites = 1024
	writeTime    = 30 * time.Second
	closeTime    = 3 * time.Second
	// conversationLife is how long a turn keeps its notes.
	conversationLife = 30 * 24 * time.Hour
	// quietTime lets a few turns gather before they are distilled.
	quietTime = 5 * time.Minute
	leaseTime = 5 * time.Minute
)

// Start begins to write captured turns, and to embed, distil and expire records. toolsOf returns a team's current
// tools, and false if there is no such team any more. Call [Library.Close] at the end.
func (l *Library) Start(toolsOf func(team string) (Tools, bool)) {
	l.writes, l.added = make(chan func(context.Context) error, queuedWrites), make(chan struct{}, 1)
	working, stopWork := context.WithCancel(context.Background())
	writing, stopWrites := context.WithCancel(context.Background())
	l.stop = func() {
		stopWork()
		defer stopWrites()
		defer time.AfterFunc(closeTime, stopWrites).Stop()
		l.running.Wait()
	}
	// The first request must already know which answers are private.
	first, cancel := context.WithTimeout(working, time.Second)
	defer cancel()
	_ = await(first, func() error { return l.private.refresh(first, l.store) }) // it is tried again below

	l.running.Go(func() { l.writeAll(writing, working.Done()) })
	repeat := func(every time.Duration, sooner <-chan struct{}, what string, work func(context.Context) error) {
		l.running.Go(func() {
			for pause := min(every, 10*time.Second); ; pause = every {
				select {
				case <-working.Done():
					return
				case <-time.After(pause):
				case <-sooner:
				}
				if err := safely(func() error { return work(working) }); err != nil && working.Err() == nil {
					l.warn("memory could not "+what, zap.Error(err))
				}
			}
		})
	}
	repeat(time.Second, nil, "read the store", func(ctx context.Context) error { return l.private.refresh(ctx, l.store) })
	repeat(time.Minute, l.added, "embed new records", func(ctx context.Context) error { return l.embedAll(ctx, toolsOf) })
	repeat(time.Minute, nil, "distil turns; install local.model, or set memory.distil to false", func(ctx context.Context) error { return l.distilAll(ctx, toolsOf) })
	repeat(10*time.Minute, nil, "delete old records", func(ctx context.Context) error { return l.sweep(ctx, toolsOf) })
}

// Close gives the waiting writes a moment, and stops all work.
func (l *Library) Close() { l.stop() }

// warn logs at most one line in ten seconds, since an outage fails every request alike.
func (l *Library) warn(message string, fields ...zap.Field) {
	if now, last := time.Now().Unix(), l.warned.Load(); now-last >= 10 && l.warned.CompareAndSwap(last, now) {
		l.log.Warn(message, fields...)
	}
}

// later queues a write. A request never waits for it.
func (l *Library) later(write func(context.Context) error) {
	select {
	case l.writes <- write:
	default:
		l.Counts.Lost.Add(1)
		l.warn("a turn was not remembered, because the store does not keep up")
	}
}

func (l *Library) wake() {
	select {
	case l.added <- struct{}{}:
	default:
	}
}

// writeAll writes in order, so that an answer follows its turn. After closing it ends with the queue.
func (l *Library) writeAll(ctx context.Context, closing <-chan struct{}) {
	for {
		select {
		case write := <-l.writes:
			l.write(ctx, write)
		case <-closing:
			if len(l.writes) == 0 || ctx.Err() != nil {
				return
			}
		}
	}
}

// write tries again for a while, which carries a turn over a short outage.
func (l *Library) write(ctx context.Context, write func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, writeTime)
	defer cancel()
	for {
		err := safely(func() error { return write(ctx) })
		if err == nil {
			return
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			l.Counts.Lost.Add(1)
			l.warn("a turn was not remembered", zap.Error(err))
			return
		}
	}
}

func (l *Library) embedAll(ctx context.Context, toolsOf func(string) (Tools, bool)) error {
	tools, _ := toolsOf("")
	if !tools.Enabled || tools.Embed == nil {
		return nil
	}
	spaces, err := l.store.SpacesToEmbed(ctx, tools.EmbeddingModel)
	for _, at := range spaces {
		// Two replicas may embed the same record, which is cheaper than waiting for one that distils.
		step, cancel := context.WithTimeout(ctx, leaseTime)
		err = errors.Join(err, l.Open(at, tools).Embed(step))
		cancel()
	}
	return err
}

func (l *Library) distilAll(ctx context.Context, toolsOf func(string) (Tools, bool)) error {
	if tools, _ := toolsOf(""); !tools.Enabled || !tools.Distil || tools.Ask == nil {
		return nil
	}
	spaces, err := l.store.SpacesToDistil(ctx, time.Now().Add(-quietTime))
	if err != nil {
		return err
	}
	for _, at := range spaces {
		tools, known := toolsOf(at.Team)
		if leased, err := l.store.LeaseSpace(ctx, at, leaseTime); err != nil {
			return err
		} else if !leased || !known {
			continue
		}
		step, cancel := context.WithTimeout(ctx, leaseTime)
		_, err := l.Open(at, tools).Distil(step)
		cancel()
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err // the lease stays, so that a missing model is asked for only now and then
		}
		if err := l.store.ReleaseSpace(ctx, at); err != nil {
			return err
		}
	}
	return nil
}

func (l *Library) sweep(ctx context.Context, toolsOf func(string) (Tools, bool)) error {
	l.mu.Lock()
	maps.DeleteFunc(l.shelves, func(_ Address, sh *shelf) bool { return time.Since(sh.used) > shelfLife })
	l.mu.Unlock()
	if tools, _ := toolsOf(""); tools.RetentionDays > 0 {
		spaces, err := l.store.SpacesOlderThan(ctx, time.Now().AddDate(0, 0, -tools.RetentionDays))
		for _, at := range spaces {
			err = errors.Join(err, l.Open(at, tools).Expire(ctx))
		}
		if err != nil {
			return err
		}
	}
	return l.store.SweepMemory(ctx, time.Now().Add(-conversationLife))
}

// privateAnswers is a replica's copy of the keys of all private pins. With it, such an answer
// stays off the cloud while the store is down, and a request that names no space needs no query.
type privateAnswers struct {
	mu     sync.RWMutex
	keys   map[string]struct{}
	latest time.Time
}

func (p *privateAnswers) add(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.keys == nil {
		p.keys = map[string]struct{}{}
	}
	p.keys[key] = struct{}{}
}

func (p *privateAnswers) has(key string) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	_, ok := p.keys[key]
	return ok
}

func (p *privateAnswers) isEmpty() bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return len(p.keys) == 0
}

func (p *privateAnswers) refresh(ctx context.Context, db *store.Store) error {
	const overlap = time.Minute // for replicas' clocks that differ, and writes that took long
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	p.mu.RLock()
	since, began := p.latest.Add(-overlap), time.Now()
	p.mu.RUnlock()
	if err := db.PrivatePins(ctx, since, func(key string, _ store.Pin) { p.add(key) }); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = began
	return nil
}
