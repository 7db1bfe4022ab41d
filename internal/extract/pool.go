package extract

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// idleLifetime is how long a worker waits for another file before it gives its memory back.
	idleLifetime = 5 * time.Minute
	// startTime is for starting a worker, and for compiling PDFium. Neither is the file's fault.
	startTime = 10 * time.Minute
)

var errAbandoned = errors.New("the caller left before a worker was free")

// workers serves the whole process, so that its bound holds across reloads. It has at least
// two places, so that one file which hangs does not hold up every other.
var workers = &pool{places: make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 2), 4))}

type pool struct {
	places chan struct{}
	mu     sync.Mutex
	idle   []*process // the latest last
}

// do gives a task to a worker. Once begun, it is finished even if the caller leaves: a retry finds it in the cache.
func (p *pool) do(ctx context.Context, t task) (*result, error) {
	select {
	case p.places <- struct{}{}:
		defer func() { <-p.places }()
	case <-ctx.Done():
		return nil, errAbandoned
	}
	w := p.take()
	if w == nil || w.begin(t) != nil { // an idle worker may have been killed, which says nothing about this file
		var err error
		if w, err = startProcess(); err == nil {
			err = w.begin(t)
		}
		if err != nil {
			return nil, fmt.Errorf("the process that reads files did not start: %w", err)
		}
	}
	res, err := w.await()
	if err != nil {
		res = &result{Document: Document{Format: sniff(t.Data), Unread: crashed}}
		if w.late.Load() {
			res.Document.Unread = tooSlow
		}
		return res, nil //nolint:nilerr // the file is at fault, and the result says so
	}
	p.put(w)
	return res, nil
}

func (p *pool) take() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	w.retirement.Stop()
	return w
}

func (p *pool) put(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	w.retirement = time.AfterFunc(idleLifetime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if i := slices.Index(p.idle, w); i >= 0 {
			p.idle = slices.Delete(p.idle, i, i+1)
			w.end()
		}
	})
}

// A process is a worker as its parent sees it. After any error it has ended.
type process struct {
	cmd        *exec.Cmd
	tasks      *gob.Encoder
	messages   *gob.Decoder
	deadline   *time.Timer // kills it
	late       atomic.Bool
	retirement *time.Timer
}

// inherited is all that a worker gets of the environment, which holds providers' keys too.
var inherited = []string{"PATH", "HOME", "XDG_CACHE_HOME", "TESSDATA_PREFIX", "LD_LIBRARY_PATH", "LOCALAPPDATA", "SYSTEMROOT", "GOCOVERDIR"}

func startProcess() (*process, error) {
	self, err := os.Executable()
	if err != nil { // as in a chroot without /proc
		self = os.Args[0]
	}
	cmd := exec.Command(self)
	cmd.Env = []string{workerVariable + "=1"}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// Its standard error is dropped: a parser's complaint may quote the file.
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd: cmd, tasks: gob.NewEncoder(in), messages: gob.NewDecoder(out)}, cmd.Start()
}

// begin hands over a task, and returns once the worker has confirmed it.
func (w *process) begin(t task) error {
	w.deadline = time.AfterFunc(startTime, func() {
		w.late.Store(true)
		_ = w.cmd.Process.Kill() // it may have ended by itself
	})
	if err := w.tasks.Encode(t); err != nil {
		w.end()
		return err
	}
	_, err := w.next()
	return err
}

func (w *process) await() (*result, error) {
	for {
		if res, err := w.next(); res != nil || err != nil {
			w.deadline.Stop()
			return res, err
		}
	}
}

func (w *process) next() (*result, error) {
	var m message
	if err := w.messages.Decode(&m); err != nil {
		w.end()
		return nil, err
	}
	if m.Result == nil {
		w.deadline.Reset(m.Allow)
	}
	return m.Result, nil
}

func (w *process) end() {
	w.deadline.Stop()
	_ = w.cmd.Process.Kill() // it may have ended by itself
	_ = w.cmd.Wait()         // how it ended is of no use
}
