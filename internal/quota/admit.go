package quota

import (
	"context"
	"net/http"
	"time"

	"github.com/sluice-proxy/sluice/internal/refusal"
)

const (
	// patience is how long a request waits for room under a limit that is not spent. It outlasts a dead replica's leases.
	patience = 10 * time.Second
	// longestWait is how long it waits for room in a budget while other requests keep finishing, and so make room.
	longestWait = time.Minute
)

// A demand is what a request needs of a counter. With an amount of 0, the limit must only not be spent.
type demand struct {
	*counter
	amount float64
}

func (d demand) isMet(shared, mayOverdraw bool) bool {
	room := d.room(shared)
	return d.limit == 0 || d.amount == 0 || room >= d.amount-rounding || mayOverdraw && d.covers(room)
}

// take waits until every account has room for its demands, and then calls commit for each, all under the lock.
func (as Accounts) take(ctx context.Context, demands func(*Account) []demand, commit func(*Account)) error {
	if len(as) == 0 {
		return nil
	}
	l := as[0].ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	var w *wait
	for arrived := l.link.begun; ; {
		// A request that may cost more than is left here first checks with the store that the other replicas have left anything.
		mayOverdraw := l.link.confirmed > arrived || l.link.replicas <= 1 || l.link.isDown()
		a, unmet := as.firstUnmet(demands, mayOverdraw)
		switch {
		case a == nil:
			for _, a := range as {
				commit(a)
			}
			return nil
		case unmet.isSpent():
			return a.spent(unmet.counter)
		case l.link.isDown() && (unmet.span == minute || unmet.holds == 0): // nothing will make room soon
			return a.cutOff(unmet.counter)
		case w == nil:
			w = &wait{began: time.Now(), moved: time.Now(), used: unmet.used}
			l.link.syncSoon()
		}
		if err := a.await(ctx, unmet, w.left(unmet.counter)); err != nil {
			return err
		}
	}
}

// A wait is one request's time in the queue.
type wait struct {
	began, moved time.Time // moved is when another request was last seen to finish
	used         float64   // of the budget, then
}

// left returns how much longer the request may wait for a counter.
func (w *wait) left(c *counter) time.Duration {
	if c.span != minute && c.used != w.used {
		w.moved, w.used = time.Now(), c.used
	}
	return min(time.Until(w.moved.Add(patience)), time.Until(w.began.Add(longestWait)))
}

// firstUnmet returns a demand that cannot be met now, and its account. One that can never be met comes first.
func (as Accounts) firstUnmet(demands func(*Account) []demand, mayOverdraw bool) (account *Account, unmet demand) {
	for _, a := range as {
		a.advance()
		for _, d := range demands(a) {
			if d.isSpent() {
				return a, d
			}
			if account == nil && !d.isMet(a.ledger.store != nil, mayOverdraw) {
				account, unmet = a, d
			}
		}
	}
	return account, unmet
}

// await releases the lock until the account changes.
func (a *Account) await(ctx context.Context, d demand, timeout time.Duration) (err error) {
	if a.changed == nil {
		a.changed = make(chan struct{})
	}
	changed := a.changed
	d.wanted, d.next = d.wanted+d.amount, d.amount
	a.ledger.mu.Unlock()
	timedOut := false
	select {
	case <-changed:
	case <-time.After(timeout):
		timedOut = true
	case <-ctx.Done():
		err = ctx.Err()
	}
	a.ledger.mu.Lock()
	if d.wanted -= d.amount; d.wanted < 1e-9 {
		d.wanted = 0 // whatever rounding has left
	}
	if timedOut {
		return a.busy(d.counter)
	}
	return err
}

func (s span) String() string { return [...]string{day: "daily", month: "monthly", minute: "rate"}[s] }

// spent refuses a request because a limit is reached.
func (a *Account) spent(c *counter) error {
	if c.span == minute {
		return a.tooFast(time.Duration((c.used + 1 - c.limit) / c.limit * float64(time.Minute)))
	}
	e := refusal.New(http.StatusTooManyRequests, "budget_exceeded", "%s has spent its %s budget of $%g; it starts again at midnight UTC on %s",
		a.label, c.span, c.limit, c.end.Format(time.DateOnly))
	e.RetryAfter, e.Final = c.end.Sub(c.at), true
	return e
}

func (a *Account) tooFast(wait time.Duration) error {
	e := refusal.New(http.StatusTooManyRequests, "rate_limit_exceeded", "%s may send %.0f requests a minute", a.label, a.minute.limit)
	e.RetryAfter = max(wait, time.Second)
	return e
}

const retrySoon = 5 * time.Second

// busy refuses a request that has waited in vain.
func (a *Account) busy(c *counter) error {
	if c.span == minute {
		return a.tooFast(0)
	}
	e := refusal.New(http.StatusTooManyRequests, "budget_reserved", "requests under way may use up what is left of the %s budget of %s; try again when they have finished", c.span, a.label)
	e.RetryAfter = retrySoon
	return e
}

// cutOff refuses a request that needs a larger lease while the store is down.
func (a *Account) cutOff(c *counter) error {
	if c.span == minute {
		return a.tooFast(time.Duration(float64(a.ledger.link.replicas) / c.limit * float64(time.Minute)))
	}
	e := refusal.New(http.StatusTooManyRequests, "budget_exceeded", "sluice's store is down, and this replica has spent its share of the %s budget of %s", c.span, a.label)
	if !c.leased {
		e = refusal.New(http.StatusServiceUnavailable, "store_unavailable", "sluice's store is down, so it does not know what is left of the %s budget of %s", c.span, a.label)
	}
	e.RetryAfter = retrySoon
	return e
}
