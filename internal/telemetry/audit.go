package telemetry

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"
)

const (
	// auditDelay is how long lines gather before they are written together.
	auditDelay = 50 * time.Millisecond
	// auditBacklog bounds the lines that wait for a disk that hangs.
	auditBacklog  = 1 << 15
	complainEvery = time.Minute
)

// An audit writes the audit log. No request waits for the disk.
type audit struct {
	log  *zap.Logger
	lost func(lines int)

	mu      sync.Mutex
	path    string
	waiting []auditLine
	dropped int

	writing    sync.Mutex
	complained time.Time
	unreported int
}

type auditLine struct {
	path   string
	record *Record
}

// setPath sends later records to another file, or with "" to none.
func (a *audit) setPath(path string) {
	a.mu.Lock()
	changed := a.path != path
	a.path = path
	a.mu.Unlock()
	if !changed || path == "" {
		return
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return // opening a pipe would block until it has a reader
	}
	// A mistake in the path should show now, and not with the first request.
	if _, err := appendLines(path, nil); err != nil {
		a.log.Error("the audit log cannot be written; check audit.path", zap.Error(err))
	}
}

func (a *audit) add(r *Record) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.path == "":
		return
	case len(a.waiting) == auditBacklog:
		a.dropped++
		return
	case len(a.waiting) == 0:
		time.AfterFunc(auditDelay, a.flush)
	}
	a.waiting = append(a.waiting, auditLine{a.path, r})
}

func (a *audit) flush() {
	a.writing.Lock()
	defer a.writing.Unlock()
	a.mu.Lock()
	waiting, dropped := a.waiting, a.dropped
	a.waiting, a.dropped = nil, 0
	a.mu.Unlock()

	a.complain(dropped, errors.New("the disk is too slow"))
	var batch bytes.Buffer
	encoder, lines := json.NewEncoder(&batch), 0
	encoder.SetEscapeHTML(false)
	for i, line := range waiting {
		if err := encoder.Encode(line.record.Entry()); err != nil {
			a.complain(1, err)
		} else {
			lines++
		}
		if i == len(waiting)-1 || waiting[i+1].path != line.path {
			written, err := appendLines(line.path, batch.Bytes())
			a.complain(lines-written, err)
			batch.Reset()
			lines = 0
		}
	}
}

func (a *audit) complain(lost int, cause error) {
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

// appendLines opens the file anew each time, which follows any kind of rotation.
func appendLines(path string, lines []byte) (written int, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if endsMidLine(path) { // a crash or a full disk must not spoil the next line too
		if _, err := file.WriteString("\n"); err != nil {
			return 0, err
		}
	}
	n, err := file.Write(lines)
	return bytes.Count(lines[:n], []byte("\n")), err
}

func endsMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}
