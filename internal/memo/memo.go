// Package memo caches results by text without keeping the text.
package memo

import (
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/dgraph-io/ristretto/v2"
	"github.com/zeebo/xxh3"
)

// A Cache maps texts to values under a keyed 128-bit hash. It may forget or
// ignore an entry at any time.
type Cache[V any] struct {
	store *ristretto.Cache[string, V]
	ttl   time.Duration

	whole *Cache[V] // that this is a partition of, or nil
	seed  uint64    // of the partition
}

// New returns a cache of about maxBytes whose entries last for ttl; 0 is for ever.
func New[V any](maxBytes int64, ttl time.Duration) *Cache[V] {
	seed := rand.Uint64()
	store, err := ristretto.NewCache(&ristretto.Config[string, V]{
		MaxCost:     maxBytes,
		NumCounters: maxBytes / 32,
		BufferItems: 64,
		KeyToHash: func(text string) (uint64, uint64) {
			sum := xxh3.HashString128Seed(text, seed)
			return sum.Hi, sum.Lo
		},
	})
	if err != nil {
		panic(err) // only a size of zero fails
	}
	c := &Cache[V]{store: store, ttl: ttl}
	// After a reload, requests in flight still use the old cache. The last to
	// let go of it ends its goroutines.
	runtime.AddCleanup(c, (*ristretto.Cache[string, V]).Close, store)
	return c
}

// Partition returns a cache that shares c's room and none of its entries. It costs no memory of its own.
func (c *Cache[V]) Partition() *Cache[V] {
	return &Cache[V]{store: c.store, ttl: c.ttl, whole: c, seed: rand.Uint64()}
}

func (c *Cache[V]) key(text string) string {
	if c.whole == nil {
		return text
	}
	sum := xxh3.HashString128Seed(text, c.seed).Bytes()
	return string(sum[:])
}

// Get returns the value stored for text.
func (c *Cache[V]) Get(text string) (V, bool) {
	defer runtime.KeepAlive(c)
	return c.store.Get(c.key(text))
}

// Set stores a value of about size bytes, shortly after it returns.
func (c *Cache[V]) Set(text string, value V, size int) {
	defer runtime.KeepAlive(c)
	const overhead = 100 // the store's own maps
	c.store.SetWithTTL(c.key(text), value, int64(size+overhead), c.ttl)
}

// Wait returns once earlier calls of Set have taken effect.
func (c *Cache[V]) Wait() {
	defer runtime.KeepAlive(c)
	c.store.Wait()
}
