package redact

import (
	"sync"

	"github.com/sluice-proxy/sluice/detect"
)

// Generations bound a Memory: when the newer one is full, the older is dropped.
const (
	generationValues = 2048
	generationBytes  = 256 << 10
)

// A Memory holds what one client's recent requests hid. The zero Memory is
// empty, and it is safe for concurrent use.
type Memory struct {
	mu           sync.RWMutex
	newer, older *Index
	kept, former map[string]Entry
	keptBytes    int
}

// Remember notes a restored value, as a keyed hash. It will come back in the
// conversation's history, perhaps without the words that gave it away.
func (m *Memory) Remember(e Entry) {
	if e.Kind == Literal {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.newer == nil || m.newer.Len() >= generationValues {
		m.newer, m.older = new(Index), m.newer
	}
	m.newer.Add(e.Kind, e.Value)
}

// Find returns the remembered values in text.
func (m *Memory) Find(text string) []detect.Finding {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var found []detect.Finding
	for _, x := range [...]*Index{m.newer, m.older} {
		if x != nil {
			found = append(found, x.Find(text)...)
		}
	}
	return found
}

// Keep stores the values themselves, for a conversation whose earlier turns
// live at the provider and so cannot be read from the next request.
func (m *Memory) Keep(entries []Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range entries {
		if _, known := m.kept[e.suffix()]; known || len(e.Value) > generationBytes {
			continue
		}
		if m.kept == nil || len(m.kept) >= generationValues || m.keptBytes >= generationBytes {
			m.kept, m.former, m.keptBytes = map[string]Entry{}, m.kept, 0
		}
		m.kept[e.suffix()] = e
		m.keptBytes += len(e.Value)
	}
}

// Recall returns a kept value. It fits [Vault.Recall].
func (m *Memory) Recall(suffix string) (Entry, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if e, ok := m.kept[suffix]; ok {
		return e, true
	}
	e, ok := m.former[suffix]
	return e, ok
}
