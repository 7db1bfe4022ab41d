package telemetry

import (
	"io"
	"sync"
	"time"
)

// The first lines of each period are written immediately. The rest are buffered until it ends or the buffer is full.
const (
	burstPeriod = 50 * time.Millisecond
	burstLines  = 16
	burstBytes  = 64 << 10
)

// A burstWriter writes a busy log's lines together, since a write for each costs a twentieth of a
// small request. A quiet log is never held back, which zap's own buffer would do.
type burstWriter struct {
	mu      sync.Mutex
	out     io.Writer
	began   time.Time
	lines   int
	waiting []byte
}

func (w *burstWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	age := time.Since(w.began)
	if age >= burstPeriod {
		w.began, w.lines, age = time.Now(), 0, 0
	}
	w.waiting = append(w.waiting, line...)
	switch w.lines++; {
	case w.lines <= burstLines || len(w.waiting) >= burstBytes:
		return len(line), w.flush()
	case len(w.waiting) == len(line):
		time.AfterFunc(burstPeriod-age, func() { _ = w.Sync() }) // there is nowhere to report a broken log
	}
	return len(line), nil
}

// Sync writes the lines that wait.
func (w *burstWriter) Sync() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.flush()
}

func (w *burstWriter) flush() (err error) {
	if len(w.waiting) > 0 {
		_, err = w.out.Write(w.waiting)
		w.waiting = w.waiting[:0]
	}
	return err
}
