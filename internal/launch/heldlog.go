package launch

import (
	"fmt"
	"io"
	"sync"
)

// A HeldLog keeps the proxy's warnings while the command has the terminal.
type HeldLog struct {
	mu      sync.Mutex
	held    []byte
	dropped bool
}

const heldLogSize = 4 << 10

func (l *HeldLog) Write(lines []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.held) < heldLogSize {
		l.held = append(l.held, lines...)
	} else {
		l.dropped = true
	}
	return len(lines), nil
}

// Release prints what is held, and forgets it.
func (l *HeldLog) Release(to io.Writer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(to, "%s", l.held)
	if l.dropped {
		fmt.Fprintln(to, "sluice: there were more warnings; --log FILE keeps them all")
	}
	l.held, l.dropped = nil, false
}
