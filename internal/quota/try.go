package quota

// TryReserve is [Accounts.Reserve] for work that can be left undone. It never waits, and it holds nothing unless
// every budget has room for the whole estimate.
func (as Accounts) TryReserve(estimate float64) (*Hold, bool) {
	h := &Hold{accounts: as, estimate: estimate}
	if len(as) == 0 {
		return h, true
	}
	as[0].ledger.mu.Lock()
	defer as[0].ledger.mu.Unlock()
	demands := func(a *Account) []demand {
		return []demand{{&a.month, estimate * a.misjudged}, {&a.day, estimate * a.misjudged}}
	}
	if short, _ := as.firstUnmet(demands, false); short != nil {
		return nil, false
	}
	for _, a := range as {
		h.held = append(h.held, estimate*a.misjudged)
		for _, c := range a.budgets() {
			c.reserved += estimate * a.misjudged
			c.holds++
		}
	}
	return h, true
}
