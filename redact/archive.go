package redact

import (
	"sync"

	"github.com/sluice-proxy/sluice/redact/internal/standin"
)

// An Archive keeps one client's latest values themselves, for conversations
// whose earlier turns live at the provider and so cannot be read from the next
// request. The zero Archive is ready for concurrent use.
//
// Deprecated: This is the proxy's own plumbing. It keeps working, but is not meant for other programs.
type Archive struct {
	mu           sync.RWMutex
	kept, former map[string]Entry
	keptBytes    int
	standIns     standin.Archive
}

// KeepAll stores a vault's markers and stand-ins.
func (a *Archive) KeepAll(v *Vault) {
	if a.Keep(v.entries); len(v.natural) > 0 {
		a.standIns.Keep(v.standIns)
	}
}

// Lend lets a vault restore all that the archive keeps.
func (a *Archive) Lend(v *Vault) {
	if v.Recall = a.Recall; !a.standIns.Empty() {
		v.archived = &a.standIns
	}
}

// Keep stores the markers among a vault's entries.
func (a *Archive) Keep(entries []Entry) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range entries {
		if e.IsStandIn() {
			continue
		}
		if _, known := a.kept[e.suffix()]; known || len(e.Value) > generationBytes {
			continue
		}
		if a.kept == nil || len(a.kept) >= generationValues || a.keptBytes >= generationBytes {
			a.kept, a.former, a.keptBytes = map[string]Entry{}, a.kept, 0
		}
		a.kept[e.suffix()] = e
		a.keptBytes += len(e.Value)
	}
}

// Recall returns a kept value. It fits [Vault.Recall].
func (a *Archive) Recall(suffix string) (Entry, bool) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if e, ok := a.kept[suffix]; ok {
		return e, true
	}
	e, ok := a.former[suffix]
	return e, ok
}
