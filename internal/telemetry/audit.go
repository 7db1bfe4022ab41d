package telemetry

import (
	"bytes"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/audit"
)

const (
	// auditDelay is how long lines gather before they are written together.
	auditDelay = 50 * time.Millisecond
	// auditBacklog bounds the lines that wait for a disk that hangs.
	auditBacklog  = 1 << 15
	complainEvery = time.Minute
)

// An auditLog writes the audit log. No request waits for the disk.
type auditLog struct {
	log  *zap.Logger
	lost func(lines int)

	mu      sync.Mutex
	target  auditTarget
	waiting []auditLine
	dropped int

	writing      sync.Mutex
	chain        *audit.Chain
	complained   time.Time
	unreported   int
	warnedOfHead bool
}

// An auditTarget is where lines go, and the key that signs them.
type auditTarget struct {
	path string
	key  *audit.Key
}

type auditLine struct {
	auditTarget
	record *Record
}

// setTarget sends later records to another file, or with an empty path to none.
func (a *auditLog) setTarget(target auditTarget) {
	a.mu.Lock()
	changed := a.target.path != target.path
	a.target = target
	a.mu.Unlock()
	if !changed || target.path == "" {
		return
	}
	// A mistake in the path should show now, and not with the first request.
	if err := audit.CheckPath(target.path); err != nil {
		a.log.Error("the audit log cannot be written; check audit.path", zap.Error(err))
	}
}

func (a *auditLog) add(r *Record) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.target.path == "":
		return
	case len(a.waiting) == auditBacklog:
		a.dropped++
		return
	case len(a.waiting) == 0:
		time.AfterFunc(auditDelay, a.flush)
	}
	a.waiting = append(a.waiting, auditLine{a.target, r})
}

func (a *auditLog) flush() {
	a.writing.Lock()
	defer a.writing.Unlock()
	a.mu.Lock()
	waiting, dropped := a.waiting, a.dropped
	a.waiting, a.dropped = nil, 0
	a.mu.Unlock()

	for len(waiting) > 0 {
		n := 1
		for n < len(waiting) && waiting[n].auditTarget == waiting[0].auditTarget {
			n++
		}
		a.write(waiting[0].auditTarget, waiting[:n])
		waiting = waiting[n:]
	}
	if dropped > 0 { // lines are dropped only while others wait, so there is a chain by now
		a.chain.NoteLost(dropped)
		a.complain(dropped, errors.New("the disk is too slow"))
	}
}

func (a *auditLog) write(to auditTarget, lines []auditLine) {
	if a.chain == nil || a.chain.Path() != to.path {
		a.chain = audit.NewChain(to.path)
	}
	var object bytes.Buffer
	encoder, objects := json.NewEncoder(&object), make([][]byte, 0, len(lines))
	encoder.SetEscapeHTML(false)
	for _, line := range lines {
		object.Reset()
		if err := encoder.Encode(line.record.Entry()); err != nil {
			a.chain.NoteLost(1)
			a.complain(1, err)
			continue
		}
		objects = append(objects, bytes.Clone(bytes.TrimSpace(object.Bytes())))
	}
	written, err := a.chain.Append(to.key, objects)
	a.complain(len(objects)-written, err)
	if errors.Is(err, audit.ErrNoHead) && !a.warnedOfHead {
		a.log.Warn("the removal of the audit log's last lines would not show; let sluice write in the folder of audit.path", zap.Error(err))
		a.warnedOfHead = true
	}
}

func (a *auditLog) complain(lost int, cause error) {
	if lost == 0 {
		return
	}
	a.lost(lost)
	if a.unreported += lost; time.Since(a.complained) >= complainEvery {
		a.log.Error("the audit log is losing lines, and requests go on; free some disk space or check audit.path",
			zap.Int("lost", a.unreported), zap.Error(cause))
		a.complained, a.unreported = time.Now(), 0
	}
}
