// Package memory keeps what users said, and finds it again. It knows nothing of HTTP or of any API.
//
// A [Library] is a process's way to the store. [Library.Open] gives one [Space], whose [View] is either
// the full track, which only the user and local models may read, or the clean track, which holds no S3
// record and nothing that was derived from one. A [Conversation] takes a request through recall and capture.
package memory

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/memo"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/router"
)

// An Address names a space.
type Address = store.Space

// A Record is one entry of a space.
type Record = store.Record

// The kinds of record. All but the first are derived from other records.
const (
	Said    = "user"      // a user's turn, or a text that was added or imported
	Answer  = "assistant" // a model's answer to a turn
	Note    = "note"      // distilled from turns
	Profile = "profile"   // likewise, about the user
)

// Tools are the rules and models that a space is used with. They follow from the configuration of its team.
type Tools struct {
	config.Memory
	// Scan returns a text's level and findings under today's rules. known are the findings that it was stored with.
	Scan func(ctx context.Context, text string, known []detect.Finding) (router.Level, []detect.Finding, error)
	// Clean remembers the records that passed those rules, along with all that they were derived from.
	Clean *memo.Cache[bool]
	// Embed and Ask call local models. Each is nil if there is no such model.
	Embed func(ctx context.Context, texts []string) ([][]float64, error)
	Ask   router.Ask
}

// A Library is all the spaces in a store. It is safe for concurrent use.
type Library struct {
	store *store.Store
	log   *zap.Logger

	mu      sync.Mutex
	shelves map[Address]*shelf
	private privateAnswers
	background

	Counts Counts
}

// Counts says how a library has served requests so far.
type Counts struct {
	// Each request that names a space counts in one of these: its turn has notes, has none, or did not get them in time.
	WithNotes, WithoutNotes, Failed atomic.Int64
	// Captured counts the turns and answers that were stored, and Lost the writes that were given up.
	Captured, Lost atomic.Int64
}

// NewLibrary returns the library in a store. It starts nothing; see [Library.Start].
func NewLibrary(db *store.Store, log *zap.Logger) *Library {
	return &Library{store: db, log: log, shelves: map[Address]*shelf{}}
}

// Spaces lists the spaces that hold a record.
func (l *Library) Spaces(ctx context.Context) ([]Address, error) { return l.store.Spaces(ctx) }

// A Space is one memory.
type Space struct {
	Address
	library *Library
	tools   Tools
}

// Open returns a space. One that does not exist is empty.
func (l *Library) Open(at Address, tools Tools) *Space { return &Space{at, l, tools} }

// get returns the records with these ids, in any state.
func (s *Space) get(ctx context.Context, ids []string) (map[string]Record, error) {
	records, err := s.library.store.Records(ctx, s.Address)
	if err != nil {
		return nil, err
	}
	return records.Get(ctx, ids)
}

// digest makes an id or a key of its parts.
func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprint(sum, len(part), ":", part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// idOf makes a record's id, which is short because models and people read it.
func idOf(parts ...string) string { return digest(parts...)[:12] }

// A shelf holds a space's index.
type shelf struct {
	turn  chan struct{} // holds a value while the index is in use
	index *index
	// These are guarded by Library.mu.
	used  time.Time
	bytes int
}

const (
	// Indexes are dropped when they take more than shelfBytes together, or have not been used for shelfLife.
	shelfBytes = 256 << 20
	shelfLife  = time.Hour
	// loadTime is how long an index may take to load.
	loadTime = time.Minute
)

// withIndex brings a space's index up to date and calls use with it. If ctx ends first, loading goes
// on, so that a large space is ready for a later request. use may then still be running.
func (s *Space) withIndex(ctx context.Context, use func(*index)) error {
	sh := s.library.shelf(s.Address)
	select {
	case sh.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	return await(ctx, func() error {
		defer func() { <-sh.turn }()
		loading, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTime)
		defer cancel()
		if err := s.load(loading, sh); err != nil {
			return err
		}
		use(sh.index)
		return nil
	})
}

// await returns work's error, or ctx's if that ends first. A database's driver does not always stop when it is told to.
func await(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- safely(work) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// safely keeps a fault in memory from ending the proxy.
func safely(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // its value might hold user text
			err = fmt.Errorf("memory panicked with a %T", cause)
		}
	}()
	return work()
}

func (s *Space) load(ctx context.Context, sh *shelf) error {
	records, err := s.library.store.Records(ctx, s.Address)
	if err != nil {
		return err
	}
	if x := sh.index; x == nil || x.embedder != s.tools.EmbeddingModel || x.dead > x.all.docs {
		sh.index = newIndex(s.tools.EmbeddingModel)
	}
	x, version := sh.index, sh.index.version
	if err := records.Since(ctx, x.version, func(r Record) {
		x.apply(r)
		version = max(version, r.Changed)
	}); err != nil {
		return err // applying those changes again does no harm
	}
	if version != x.version {
		x.version = version
		s.library.resize(sh, x.bytes)
	}
	return nil
}

func (l *Library) shelf(at Address) *shelf {
	l.mu.Lock()
	defer l.mu.Unlock()
	sh := l.shelves[at]
	if sh == nil || time.Since(sh.used) > shelfLife {
		sh = &shelf{turn: make(chan struct{}, 1)}
		l.shelves[at] = sh
	}
	sh.used = time.Now()
	return sh
}

// resize notes a shelf's new size, and drops the least recently used others if all are too large.
func (l *Library) resize(grown *shelf, bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for grown.bytes = bytes; ; {
		total, oldest, found := 0, Address{}, false
		for at, sh := range l.shelves {
			if total += sh.bytes; sh != grown && sh.bytes > 0 && (!found || sh.used.Before(l.shelves[oldest].used)) {
				oldest, found = at, true
			}
		}
		if total <= shelfBytes || !found {
			return
		}
		delete(l.shelves, oldest)
	}
}
