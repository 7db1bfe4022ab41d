package quota

import (
	"math"
	"time"
)

// A span is the time that a limit is for.
type span int

const (
	day span = iota
	month
	minute // a leaky bucket, which has no start or end
)

// period returns the name of the period that holds a time, and its end.
func (s span) period(now time.Time) (name string, end time.Time) {
	now = now.UTC()
	switch y, m, d := now.Date(); s {
	case day:
		return now.Format(time.DateOnly), time.Date(y, m, d+1, 0, 0, 0, 0, time.UTC)
	case month:
		return now.Format("2006-01"), time.Date(y, m+1, 1, 0, 0, 0, 0, time.UTC)
	}
	return "minute", time.Time{}
}

// A counter is an account's use of one limit: dollars for a day or a month, requests for a minute.
type counter struct {
	span   span
	limit  float64 // 0 is none
	period string
	end    time.Time // of the period
	at     time.Time // when it was last advanced

	// used is what all replicas have used, as far as this one knows.
	used float64
	// reserved is set aside for this replica's requests under way, of which there are holds.
	reserved float64
	holds    int

	// own is all that this replica has used in the period. The store has confirmed reported of it.
	own, reported float64
	// ceiling is what own and reserved may add up to under the replica's lease. leased says that the store has set it.
	ceiling float64
	leased  bool
	// wanted is what the waiting requests need, and next what the latest of them needs.
	wanted, next float64
}

// rounding is less than any real amount, and more than the error in a sum of them.
const rounding = 1e-12

// advance starts a new period when one has begun, and drains a rate's bucket.
func (c *counter) advance(now time.Time, link *link) {
	if c.period == "" || c.span != minute && !now.Before(c.end) {
		c.period, c.end = c.span.period(now)
		// Every replica starts a new period with its usual share, so that none needs the store at midnight.
		c.used, c.own, c.reported, c.ceiling = 0, 0, 0, c.share(c.limit, link.replicas)
	}
	if c.span == minute {
		drained := c.drained(now.Sub(c.at))
		c.used = max(c.used-drained, 0)
		if link.isDown() { // nobody renews the lease, so it refills with this replica's part of the rate
			replicas := float64(max(link.replicas, 1))
			c.ceiling = min(c.ceiling+drained/replicas, c.own+max(c.limit/replicas, 1))
		}
	}
	c.at = now
}

// drained returns how many requests leave a rate's bucket in some time.
func (c *counter) drained(elapsed time.Duration) float64 { return c.limit * max(elapsed.Minutes(), 0) }

func (c *counter) add(amount float64) { c.used, c.own = c.used+amount, c.own+amount }

func (c *counter) release(amount float64) {
	c.reserved -= amount
	if c.holds--; c.holds == 0 {
		c.reserved = 0 // whatever rounding has left
	}
}

// covers reports whether room is enough for a request. Any money will do, because a request's cost is known only
// afterwards. That is why a budget can be passed, by one request on each replica.
func (c *counter) covers(room float64) bool {
	if c.span == minute {
		return room >= 1-rounding
	}
	return room > rounding
}

// isSpent reports whether the limit is reached, whatever becomes of the requests under way.
func (c *counter) isSpent() bool { return c.limit > 0 && !c.covers(c.limit-c.used) }

// room returns how much this replica may take now.
func (c *counter) room(shared bool) float64 {
	room := c.limit - c.used - c.reserved
	// A rate that the store has never answered for is this replica's own, as it would be without a store.
	if shared && (c.leased || c.span != minute) {
		room = min(room, c.ceiling-c.own-c.reserved)
	}
	return room
}

// leasedPart is how much of a limit's remainder the replicas lease ahead of need. It is large, because
// it is all that they have while the store is down. The rest is there at once for a replica that starts.
const leasedPart = 0.9

// share returns one replica's part of what is left of the limit.
func (c *counter) share(left float64, replicas int) float64 {
	if replicas == 0 { // the store has not answered yet
		return 0
	}
	return c.whole(max(left, 0) * leasedPart / float64(replicas))
}

// whole rounds requests down. A part of one would serve nobody, and be missing elsewhere.
func (c *counter) whole(amount float64) float64 {
	if c.span == minute {
		return math.Floor(amount + rounding)
	}
	return amount
}
