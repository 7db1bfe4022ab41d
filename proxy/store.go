package proxy

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/ownership"
	"github.com/sluice-proxy/sluice/internal/quota"
	"github.com/sluice-proxy/sluice/internal/store"
)

// storeWait is how long a start waits for the store.
const storeWait = 5 * time.Second

// openStore opens the store, or returns nil if none is configured. A database server that is down
// does not stop the start, since a replica can serve much without it, and it may soon be back.
func openStore(c config.Store) (*store.Store, error) {
	if c.URL == "" {
		return nil, nil
	}
	db, err := store.Open(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeWait)
	defer cancel()
	if err := db.Ready(ctx); errors.Is(err, store.ErrNewer) || err != nil && db.Engine == store.SQLite {
		return nil, errors.Join(fmt.Errorf("store.url: %w", err), db.Close())
	}
	return db, nil
}

// useStore starts the work that goes on behind the requests, once the ledger has its limits.
func (s *Server) useStore() {
	s.owners = ownership.NewRegistry(s.store, s.log)
	s.ledger.Start()
	s.observer.WatchStore(s.ledger.StoreIsDown)
	s.closeStore = sync.OnceFunc(func() {
		if library := s.current.Load().library; library != nil {
			library.Close()
		}
		s.ledger.Close()
		s.owners.Close()
		_ = s.store.Close() // all is written
	})
}

// storage is what a Server keeps from one configuration to the next about its clients.
type storage struct {
	ledger *quota.Ledger
	// These are nil without store.url.
	store      *store.Store
	owners     *ownership.Registry
	closeStore func()
	library    *memory.Library
}
