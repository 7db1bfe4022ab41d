// Package quota keeps teams and keys within their budgets and rate limits. Start at [Ledger.Account].
//
// Each replica counts in its own memory, so the usual request waits for no database. With a store, a
// replica may use only the part of each limit that it has leased. Twice a second it reports what it
// has used, and renews its leases (sync.go). Together the leases never exceed the limit.
package quota

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/store"
)

// Limits are an account's limits. 0 is no limit.
type Limits struct {
	PerMinute      int     // requests
	Daily, Monthly float64 // dollars
}

// A Ledger holds every account's use, across reloads.
type Ledger struct {
	store *store.Store // nil keeps the counts in this process
	log   *zap.Logger
	now   func() time.Time

	mu       sync.Mutex // guards all below, and every Account
	accounts map[string]*Account
	link     link
}

// NewLedger returns a ledger. With a store, which may be nil, [Ledger.Start] and [Ledger.Close] must follow.
func NewLedger(s *store.Store, log *zap.Logger) *Ledger {
	return &Ledger{
		store: s, log: log, now: time.Now, accounts: map[string]*Account{},
		link: link{replica: rand.Text(), hurry: make(chan struct{}, 1)},
	}
}

// An Account is what one team or key may use, and has used.
type Account struct {
	ledger *Ledger
	id     string
	label  string // for refusals, such as "team hr"

	day, month, minute counter
	// misjudged is how many times its estimate a recent request has cost, and at least 1. Estimates are raised by it.
	misjudged float64
	// changed, if not nil, is closed when a waiting request should look again.
	changed chan struct{}
}

// Account returns the account with an id, new if need be, and gives it these limits from now on.
func (l *Ledger) Account(id, label string, limits Limits) *Account {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.accounts[id]
	if a == nil {
		a = &Account{ledger: l, id: id, misjudged: 1, day: counter{span: day}, month: counter{span: month}, minute: counter{span: minute}}
		l.accounts[id] = a
	}
	a.advance()
	a.label, a.day.limit, a.month.limit, a.minute.limit = label, limits.Daily, limits.Monthly, float64(limits.PerMinute)
	a.wake()
	return a
}

func (a *Account) counters() [3]*counter { return [...]*counter{&a.month, &a.day, &a.minute} }

func (a *Account) budgets() [2]*counter { return [...]*counter{&a.month, &a.day} }

// advance brings the counters up to the present.
func (a *Account) advance() {
	now := a.ledger.now()
	for _, c := range a.counters() {
		c.advance(now, &a.ledger.link)
	}
}

func (a *Account) wake() {
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// Accounts are those that one request counts against, such as its key's and its team's. They are of one Ledger.
type Accounts []*Account

// Admit counts a request against the rate limits. It refuses if one is reached, or if a budget is spent.
func (as Accounts) Admit(ctx context.Context) error {
	return as.take(ctx, func(a *Account) []demand {
		return []demand{{&a.month, 0}, {&a.day, 0}, {&a.minute, 1}}
	}, func(a *Account) {
		if a.minute.limit > 0 {
			a.minute.add(1)
		}
	})
}
