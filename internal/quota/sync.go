package quota

import (
	"context"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/store"
)

const (
	// syncEvery bounds the spending that a crash loses. A request that lacks room brings the next sync forward, to syncGap.
	syncEvery, syncGap = 500 * time.Millisecond, 20 * time.Millisecond
	syncTimeout        = 3 * time.Second
	// leaseTime is how long a replica's leases outlive its last sync.
	leaseTime = 5 * time.Second
	// remindEvery is how often the log repeats that the store is down.
	remindEvery = time.Minute
)

// A link is a ledger's standing with its store.
type link struct {
	replica  string
	replicas int // running at the last sync; 0 before the first
	// begun counts the syncs that have read the counters, and confirmed is the number of the latest that was committed.
	begun, confirmed int
	// failed and recovered are the start and the end of the latest outage.
	failed, recovered, reminded time.Time

	hurry chan struct{}
	stop  func()
}

func (k *link) isDown() bool { return k.failed.After(k.recovered) }

func (k *link) syncSoon() {
	select {
	case k.hurry <- struct{}{}:
	default:
	}
}

// silence returns how long another replica may have gone unseen. During an outage nobody
// could be seen, and all went on using their leases, so those still count just after it.
func (k *link) silence(now time.Time) time.Duration {
	if k.isDown() || now.Sub(k.recovered) < leaseTime {
		return now.Sub(k.failed) + syncTimeout + leaseTime
	}
	return leaseTime
}

// StoreIsDown reports whether the latest attempt to reach the store failed.
func (l *Ledger) StoreIsDown() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.link.isDown()
}

// Start takes the first leases, and keeps them up until Close.
func (l *Ledger) Start() {
	l.sync(false)
	quit, done := make(chan struct{}), make(chan struct{})
	l.link.stop = func() { close(quit); <-done }
	go func() {
		defer close(done)
		ticker := time.NewTicker(syncEvery)
		defer ticker.Stop()
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
			case <-l.link.hurry:
			}
			l.sync(false)
			time.Sleep(syncGap)
		}
	}()
}

// Close reports the last spending, and gives the leases back.
func (l *Ledger) Close() {
	l.link.stop()
	l.sync(true)
}

// A renewal is a counter's new state, which holds once the store has committed it.
type renewal struct {
	*counter
	period                  string
	used, reported, ceiling float64
}

// sync reports what this replica has used, learns what the others have, and renews the leases.
func (l *Ledger) sync(leaving bool) {
	ctx, cancel := context.WithTimeout(context.Background(), syncTimeout)
	defer cancel()
	began := l.now()
	l.mu.Lock()
	me := store.Replica{ID: l.link.replica, Silence: l.link.silence(began), Leaving: leaving}
	l.mu.Unlock()
	for _, s := range [...]span{day, month, minute} {
		period, _ := s.period(began)
		me.Periods = append(me.Periods, period)
	}

	var renewals []renewal
	var replicas int
	err := l.store.TakeTurn(ctx, me, func(turn *store.Turn) {
		l.mu.Lock()
		defer l.mu.Unlock()
		replicas = turn.Replicas
		l.link.begun++
		for _, a := range l.accounts {
			a.advance()
			for _, c := range a.counters() {
				if c.period == me.Periods[c.span] { // or else midnight has just passed
					renewals = append(renewals, c.renew(turn, a.id))
				}
			}
		}
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.noteOutcome(err); err == nil {
		l.link.replicas, l.link.confirmed = replicas, l.link.begun
		for _, r := range renewals {
			r.apply()
		}
	}
	for _, a := range l.accounts {
		a.wake()
	}
}

// renew adds the counter's new use to the store's, and works out its next lease.
func (c *counter) renew(turn *store.Turn, account string) renewal {
	name := store.Counter{Period: c.period, Account: account}
	stored := turn.Usage[name]
	old := store.Lease{Reported: c.reported}
	if stored.Own != nil { // it also knows of a commit whose confirmation was lost
		old = *stored.Own
	}
	used, fresh := stored.Amount, c.own-max(old.Reported, c.reported)
	if c.span == minute {
		// After an outage, most of the unreported requests have long drained away.
		used, fresh = max(used-c.drained(stored.Age), 0), min(fresh, math.Ceil(c.used))
	}
	if fresh > 0 {
		used += fresh
		turn.SetAmount(name, used)
	}

	var granted float64
	if c.limit > 0 {
		usual := c.share(c.limit-used-c.reserved-stored.Others.Reserved, turn.Replicas)
		free := c.whole(c.limit - used - stored.Others.Granted)
		granted = max(min(c.reserved+max(usual, c.wanted), free), 0)
	}
	lease := store.Lease{Reported: c.own, Reserved: c.reserved, Granted: max(granted, c.reserved)}
	if c.wanted > 0 && c.covers(granted-c.reserved) { // a waiting request is about to start, and may cost more than is granted
		lease.Granted = max(granted, c.reserved+c.next)
	}
	if lease != old {
		turn.SetLease(name, lease)
	}
	// What is given back may go to another replica as soon as this commits, so it is out of reach from now on.
	c.ceiling = min(c.ceiling, c.own+granted)
	return renewal{counter: c, period: c.period, used: used, reported: c.own, ceiling: c.own + granted}
}

func (r renewal) apply() {
	if c := r.counter; c.period == r.period {
		c.used, c.reported, c.ceiling, c.leased = r.used+c.own-r.reported, r.reported, r.ceiling, true
	}
}

// noteOutcome says in the log when the store goes down, stays down and comes back.
func (l *Ledger) noteOutcome(err error) {
	k, now := &l.link, l.now()
	switch {
	case err == nil && k.isDown():
		k.recovered = now
		l.log.Info("the store is back", zap.Duration("after", now.Sub(k.failed)))
	case err != nil && (!k.isDown() || now.Sub(k.reminded) > remindEvery):
		if k.reminded = now; !k.isDown() {
			k.failed = now
		}
		l.log.Error("the store is down; the last known limits hold, and objects whose owner is not known are refused", zap.Error(err))
	}
}
