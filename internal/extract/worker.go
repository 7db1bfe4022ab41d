package extract

import (
	"encoding/gob"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

// workerVariable, in the environment, makes the executable a worker.
const workerVariable = "SLUICEWORKER_EXTRACT"

// This is done in init, not in main, so that it also works in a program that embeds the proxy.
func init() {
	if os.Getenv(workerVariable) != "" {
		work()
		os.Exit(0)
	}
}

// A task is a file to read, or an image to paint on.
type task struct {
	Options Options
	Data    []byte
	Paint   bool
	Patches []Patch
}

type result struct {
	Document Document
	Painted  []byte
}

// A message is a task's result or, before that, how long from now the parent should wait for it.
type message struct {
	Allow  time.Duration
	Result *result
}

// grace is the time past its deadline in which a worker may still hand in what it has read so far.
const grace = 2 * time.Second

// work does the tasks on standard input, until the parent closes it or ends.
func work() {
	// A terminal or a service manager signals the whole group, but the parent finishes its requests first.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetMemoryLimit(maxMemory * 3 / 4)
	tasks, messages := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	send := func(m message) {
		if messages.Encode(m) != nil {
			os.Exit(1)
		}
	}
	for {
		var t task
		if tasks.Decode(&t) != nil {
			return
		}
		r := &reading{Options: t.Options, allow: func(d time.Duration) { send(message{Allow: d}) }}
		r.setDeadline(t.Options.Timeout)
		stop := watchMemory()
		res := r.do(t)
		stop()
		send(message{Result: res})
	}
}

func (r *reading) do(t task) *result {
	if !t.Paint {
		return &result{Document: r.document(t.Data)}
	}
	painted, err := paint(t.Data, t.Patches)
	if err != nil {
		return &result{Document: Document{Unread: Damaged}}
	}
	return &result{Painted: painted}
}

func (r *reading) setDeadline(left time.Duration) {
	r.deadline = time.Now().Add(left)
	r.allow(left + grace)
}

// offTheClock runs a step whose time is not the file's.
func (r *reading) offTheClock(step func()) {
	left := time.Until(r.deadline)
	r.allow(startTime)
	step()
	r.setDeadline(left)
}

// watchMemory ends the process if it outgrows maxMemory. Unlike a resource limit, this works on every system.
func watchMemory() (stop func()) {
	done := make(chan struct{})
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for tick := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxMemory {
					os.Exit(1)
				}
			}
		}
	}()
	return func() { close(done) }
}
