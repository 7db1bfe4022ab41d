package ownership

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/memo"
	"github.com/sluice-proxy/sluice/internal/store"
)

const (
	storeTimeout = 3 * time.Second
	knownBytes   = 4 << 20
	// maxPending bounds the claims that wait for a store that is down, and maxFlush those that are written at once.
	maxPending, maxFlush   = 100_000, 2000
	retryEvery, sweepEvery = time.Second, time.Hour
	// maxIDLength is far more than any provider's ids have, and less than a database can index.
	maxIDLength = 1024
)

// A Registry knows who made each object. It writes to the store behind the requests.
type Registry struct {
	store *store.Store
	log   *zap.Logger
	// known holds what the store has said. An object's owner never changes, so no entry goes stale.
	known *memo.Cache[store.Claim]

	mu      sync.Mutex
	pending map[string]store.Claim // not yet in the store
	dropped int

	added      chan struct{}
	quit, done chan struct{}
}

// NewRegistry starts a registry, which must be closed.
func NewRegistry(s *store.Store, log *zap.Logger) *Registry {
	r := &Registry{
		store: s, log: log, known: memo.New[store.Claim](knownBytes, 0), pending: map[string]store.Claim{},
		added: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}),
	}
	go r.run()
	return r
}

// Close writes the claims that still wait.
func (r *Registry) Close() {
	close(r.quit)
	<-r.done
	for r.flush() {
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pending) > 0 {
		r.log.Error("the store is down, so the latest objects at providers have no owner", zap.Int("objects", len(r.pending)))
	}
}

func (r *Registry) run() {
	defer close(r.done)
	retry, sweep := time.NewTicker(retryEvery), time.NewTimer(time.Minute)
	defer retry.Stop()
	defer sweep.Stop()
	for {
		select {
		case <-r.quit:
			return
		case <-r.added:
		case <-retry.C:
		case <-sweep.C:
			ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
			_ = r.store.Sweep(ctx) // the next one makes up for it
			cancel()
			sweep.Reset(sweepEvery)
		}
		for r.flush() {
		}
	}
}

func (r *Registry) isUp(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	db, err := r.store.DB(ctx)
	return err == nil && db.PingContext(ctx) == nil
}

// isStorable reports whether an object's name is printable ASCII of a sane length. PostgreSQL would fail a whole statement for some others.
func isStorable(object string) bool {
	return len(object) <= maxIDLength && !slices.ContainsFunc([]byte(object), func(c byte) bool { return c < ' ' || c > '~' })
}

// claims returns the claims on those of the objects that have one. It asks the store only for those that are new to this replica.
func (r *Registry) claims(ctx context.Context, objects []string) (map[string]store.Claim, error) {
	claims := make(map[string]store.Claim, len(objects))
	var unknown []string
	r.mu.Lock()
	for _, object := range objects {
		claim, ok := r.known.Get(object)
		if !ok {
			claim, ok = r.pending[object]
		}
		if ok {
			claims[object] = claim
		} else if isStorable(object) {
			unknown = append(unknown, object)
		}
	}
	r.mu.Unlock()
	if len(unknown) == 0 {
		return claims, nil
	}
	stored, err := r.fetch(ctx, unknown)
	if err != nil {
		return nil, errStoreDown
	}
	maps.Copy(claims, stored)
	return claims, nil
}

func (r *Registry) fetch(ctx context.Context, objects []string) (map[string]store.Claim, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	claims, err := r.store.Claims(ctx, objects)
	for object, claim := range claims {
		r.known.Set(object, claim, len(claim.Owner))
	}
	return claims, err
}

// add queues claims for the store, and reports whether any is on an object that was not known.
func (r *Registry) add(claims map[string]store.Claim) (isNew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for object, claim := range claims {
		_, known := r.known.Get(object)
		switch _, pending := r.pending[object]; {
		case known || pending || !isStorable(object):
		case len(r.pending) >= maxPending:
			if r.dropped++; r.dropped%maxPending == 1 {
				r.log.Error("the store has been down for too long; new answers get no owner, and cannot be continued")
			}
		default:
			r.pending[object], isNew = claim, true
		}
	}
	if isNew {
		select {
		case r.added <- struct{}{}:
		default:
		}
	}
	return isNew
}

// flush writes waiting claims, and reports whether it wrote any. After a failure they wait on.
func (r *Registry) flush() bool {
	batch := map[string]store.Claim{}
	r.mu.Lock()
	for object, claim := range r.pending {
		if batch[object] = claim; len(batch) == maxFlush {
			break
		}
	}
	r.mu.Unlock()
	if len(batch) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	if r.store.AddClaims(ctx, batch) != nil { // the ledger logs that the store is down
		return false
	}
	// They are read back, since another owner may have been first. If that fails, they are read when they are needed.
	_, _ = r.fetch(ctx, slices.Collect(maps.Keys(batch)))
	r.known.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for object := range batch {
		delete(r.pending, object)
	}
	return true
}
