// Package launch runs a command beside a proxy of its own, for `sluice run`.
//
// [StartProxy] builds the proxy, [Proxy.Point] aims a [Command] at it, and a [Supervisor]
// stands between that command and the shell so that neither notices.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
)

// These exit statuses mean the same to env, nice and the shells.
const (
	StatusOwnFailure  = 125
	StatusNotRunnable = 126
	StatusNotFound    = 127
)

// A Command is a program's arguments, with its name first, and its environment.
type Command struct {
	Args []string
	Env  Env
}

// A Process is a command that has started.
type Process interface {
	Signal(os.Signal) error
	// Wait returns the exit status, which is 128+N after signal N. It calls stopped each time that the command is suspended.
	Wait(stopped func()) (int, error)
}

// A StartError says that the command itself could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string {
	if e.status() == StatusNotFound {
		return e.Program + ": command not found"
	}
	return fmt.Sprintf("%s cannot be run: %v", e.Program, cmp.Or(errors.Unwrap(e.Err), e.Err))
}

func (e *StartError) status() int {
	if errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, fs.ErrNotExist) {
		return StatusNotFound
	}
	return StatusNotRunnable
}

// StatusOf returns the exit status for an error that kept the command from running.
func StatusOf(err error) int {
	if failed, ok := errors.AsType[*StartError](err); ok {
		return failed.status()
	}
	return StatusOwnFailure
}

// Start starts the command on this process's own standard streams, so that a terminal stays a terminal.
func Start(c Command) (*Child, error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env.List(), os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return nil, &StartError{c.Args[0], err}
	}
	return &Child{cmd.Process}, nil
}

// A Child is a [Process] that this one has started itself.
type Child struct{ *os.Process }
