package standin

import "sync"

const (
	// An Archive has two generations. When the newer is full, the older is dropped.
	generationSwaps = 2048
	// Any date in an answer may be some other conversation's stand-in, so few are kept.
	generationDates = 8
)

// An Archive keeps one client's latest stand-ins, for conversations whose earlier turns live at the provider.
// The zero Archive is ready for concurrent use.
type Archive struct {
	mu           sync.RWMutex
	newer, older index
	size         int
}

// Keep stores a table's stand-ins. One that has stood for two different values is no longer restored.
func (a *Archive) Keep(t *Table) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range t.swaps {
		if s.withdrawn {
			continue
		}
		if a.size >= generationSwaps {
			a.newer, a.older, a.size = index{}, a.newer, 0
		}
		if s.form == day && len(a.newer.dates) >= generationDates {
			a.newer.dates, a.older.dates = nil, a.newer.dates
		}
		if other := a.newer.add(s.standIn, new(*s)); other == nil {
			a.size++
		} else if keyOf(other.actual) != keyOf(s.actual) {
			other.withdrawn = true
		}
	}
}

// Empty reports whether the archive has nothing to restore.
func (a *Archive) Empty() bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.size == 0
}

func (a *Archive) read(c *cursor, before rune) match {
	a.mu.RLock()
	defer a.mu.RUnlock()
	start := c.at
	m := a.newer.read(c, before)
	if m.swap == nil {
		c.at = start
		m = a.older.read(c, before)
	}
	if m.swap != nil {
		m.swap = new(*m.swap) // the caller reads it without the lock
	}
	return m
}
