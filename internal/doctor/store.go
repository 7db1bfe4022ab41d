package doctor

import (
	"context"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/store"
)

func (d *Doctor) store(ctx context.Context, c *config.Config) (works bool) {
	if c.Store.URL == "" {
		if len(c.Teams) > 0 {
			d.note("store.url is not set, so a restart resets the budgets, and requests for files and stored responses are refused")
		}
		return false
	}
	s, err := store.Open(c.Store)
	if err != nil {
		d.fail("%v", err)
		return false
	}
	defer s.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := s.Probe(ctx); err != nil {
		d.fail("store: %v", err)
		return false
	}
	d.ok("store, in %s", s.Engine)
	return true
}
