package quota

import "context"

// A Hold is money set aside for a request under way.
type Hold struct {
	accounts Accounts
	estimate float64
	held     []float64 // for each account
}

// Reserve sets a request's estimated cost aside. If requests under way have taken what is left of a
// budget, it waits for them, since most cost less than their estimate. [Hold.Settle] must follow.
func (as Accounts) Reserve(ctx context.Context, estimate float64) (*Hold, error) {
	h := &Hold{accounts: as, estimate: estimate}
	if err := as.take(ctx, h.demands, h.commit); err != nil {
		return nil, err
	}
	return h, nil
}

// TryReserve is [Accounts.Reserve] for work that can be left undone. It never waits, and it holds nothing unless
// every budget has room for the whole estimate.
func (as Accounts) TryReserve(estimate float64) (*Hold, bool) {
	h := &Hold{accounts: as, estimate: estimate}
	if len(as) == 0 {
		return h, true
	}
	as[0].ledger.mu.Lock()
	defer as[0].ledger.mu.Unlock()
	if short, _ := as.firstUnmet(h.demands, false); short != nil {
		return nil, false
	}
	for _, a := range as {
		h.commit(a)
	}
	return h, true
}

func (h *Hold) demands(a *Account) []demand {
	amount := h.estimate * a.misjudged
	return []demand{{&a.month, amount}, {&a.day, amount}}
}

func (h *Hold) commit(a *Account) {
	amount := h.estimate * a.misjudged
	h.held = append(h.held, amount)
	for _, c := range a.budgets() {
		c.reserved += amount
		c.holds++
	}
}

// forgetting is how much of a misjudgement is left after each later request.
const forgetting = 0.95

// Settle replaces the estimate with what the request cost.
func (h *Hold) Settle(dollars float64) {
	if len(h.accounts) == 0 {
		return
	}
	l := h.accounts[0].ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, a := range h.accounts {
		a.advance()
		awaited := a.changed != nil // the waiting requests may need a new lease
		for _, c := range a.budgets() {
			c.add(dollars)
			// A request that overdrew the lease has kept the other replicas from what is left.
			awaited = awaited || c.limit > 0 && c.own+c.reserved > c.ceiling
			c.release(h.held[i])
		}
		if h.estimate > 0 {
			a.misjudged = max(1, a.misjudged*forgetting, dollars/h.estimate)
		}
		if awaited {
			l.link.syncSoon()
		}
		a.wake()
	}
}
