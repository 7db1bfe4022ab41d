package redact

import (
	"sync"

	"github.com/sluice-proxy/sluice/detect"
)

// A Memory or an Archive has two generations. When the newer is full, the older is dropped.
const (
	generationValues = 2048
	generationBytes  = 256 << 10
)

// A Memory knows the values that were lately restored for one client, as keyed
// hashes. They come back in the conversation's history, perhaps without the
// context by which a detector found them. The zero Memory is ready for concurrent use.
//
// Deprecated: This is the proxy's own plumbing. It keeps working, but is not meant for other programs.
type Memory struct {
	mu           sync.RWMutex
	newer, older *Index
}

// Remember notes a restored value. It fits [Restorer.Restored].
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
			found = append(found, x.FindRestored(text)...)
		}
	}
	return found
}
