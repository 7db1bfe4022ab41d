package launch

import (
	"os"
	"os/signal"
)

// A Supervisor keeps Ctrl-C from ending the proxy. The console sends it to the command itself.
type Supervisor struct{}

// NewSupervisor starts to catch Ctrl-C. Call it before the command starts.
func NewSupervisor() *Supervisor {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	return new(Supervisor)
}

// Supervise returns the command's exit status once it has ended.
func (*Supervisor) Supervise(p Process) (int, error) { return p.Wait(nil) }

// Wait implements [Process].
func (c *Child) Wait(func()) (int, error) {
	state, err := c.Process.Wait()
	if err != nil {
		return 0, err
	}
	return state.ExitCode(), nil
}

// Exit ends this process with a command's status.
func Exit(status int) { os.Exit(status) }
