package upstream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
)

var (
	errNoFirstByte = errors.New("sent nothing within limits.first_byte_timeout")
	errIdle        = errors.New("fell silent for longer than limits.idle_timeout")
)

// A watchdog ends a call whose provider stays silent. It limits the silence within an answer, not its length.
// Its timer is not reset for every event, which would cost as much as the event; when it fires, it checks how long the wait has been.
type watchdog struct {
	body   io.Reader
	ctx    context.Context
	cancel context.CancelCauseFunc
	idle   time.Duration

	mu      sync.Mutex
	timer   *time.Timer
	begun   bool
	waiting time.Time // since when; zero between reads, as time spent on a slow client is not the provider's
}

func newWatchdog(ctx context.Context, limits config.Limits) *watchdog {
	w := &watchdog{idle: time.Duration(limits.IdleTimeout)}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(time.Duration(limits.FirstByteTimeout), w.look)
	return w
}

func (w *watchdog) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.ctx.Err() != nil:
	case !w.begun:
		w.cancel(errNoFirstByte)
	case w.waiting.IsZero():
		w.timer.Reset(w.idle)
	case time.Since(w.waiting) < w.idle:
		w.timer.Reset(w.idle - time.Since(w.waiting))
	default:
		w.cancel(errIdle)
	}
}

func (w *watchdog) Read(p []byte) (int, error) {
	w.mu.Lock()
	w.waiting = time.Now()
	w.mu.Unlock()

	n, err := w.body.Read(p)

	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.begun && err == nil {
		w.timer.Reset(w.idle)
	}
	w.begun, w.waiting = true, time.Time{}
	if err != nil && err != io.EOF { //nolint:errorlint // a reader's end is never wrapped
		err = cmp.Or(context.Cause(w.ctx), err)
	}
	return n, err
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.cancel(nil)
}
