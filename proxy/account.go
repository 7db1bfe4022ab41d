package proxy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// An account is one entry of auth.keys.
type account struct {
	digest            [sha256.Size]byte
	scope, name, team string
	perMinute         int
	budget            float64
	*spending
}

// spending is what a key has used.
type spending struct {
	mu      sync.Mutex
	limiter *rate.Limiter
	day     time.Time
	spent   float64
}

// A ledger holds every key's spending, across reloads.
type ledger struct {
	keys sync.Map // by the key's digest
}

func (a *ledger) accounts(keys []config.Key) []*account {
	accounts := make([]*account, len(keys))
	for i, k := range keys {
		digest := k.Digest()
		used, _ := a.keys.LoadOrStore(digest, new(spending))
		accounts[i] = &account{
			digest: digest, scope: string(digest[:]), name: cmp.Or(k.Name, fmt.Sprintf("keys[%d]", i)),
			team: k.Team, perMinute: k.RateLimit, budget: k.DailyBudget, spending: used.(*spending),
		}
	}
	return accounts
}

const day = 24 * time.Hour

// today starts a new day's spending when one has begun, and returns its start.
func (u *spending) today() time.Time {
	if start := time.Now().Truncate(day); start.After(u.day) {
		u.day, u.spent = start, 0
	}
	return u.day
}

func (c *account) admit() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start := c.today(); c.budget > 0 && c.spent >= c.budget {
		e := refusal.New(http.StatusTooManyRequests, "budget_exceeded", "this key has spent its daily budget of $%g; it starts again at midnight UTC", c.budget)
		e.RetryAfter, e.Final = time.Until(start.Add(day)), true
		return e
	}
	if c.perMinute == 0 {
		return nil
	}
	if c.limiter == nil || c.limiter.Burst() != c.perMinute {
		c.limiter = rate.NewLimiter(rate.Limit(c.perMinute)/60, c.perMinute)
	}
	if turn := c.limiter.Reserve(); turn.Delay() > 0 {
		e := refusal.New(http.StatusTooManyRequests, "rate_limit_exceeded", "this key may send %d requests a minute", c.perMinute)
		e.RetryAfter = turn.Delay()
		turn.Cancel()
		return e
	}
	return nil
}

func (u *spending) spend(dollars float64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.today()
	u.spent += dollars
}
