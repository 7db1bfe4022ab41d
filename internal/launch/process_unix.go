//go:build unix

package launch

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Relayed lists the signals that are meant for the command, and must not end or stop a process that only stands beside it.
var Relayed = []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}

// A Supervisor passes signals on to a command, and is suspended when the command is.
//
// The command stays in this process's group, so the terminal sends it Ctrl-C, Ctrl-Z and
// changes of size directly, and a pipeline or a script around it works as it would without sluice.
type Supervisor struct {
	signals chan os.Signal
	caught  []os.Signal
}

// NewSupervisor starts to catch signals. Call it before the command starts.
func NewSupervisor() *Supervisor {
	// A signal that is ignored already, as under nohup, stays so for the command.
	s := &Supervisor{signals: make(chan os.Signal, 16), caught: slices.DeleteFunc(slices.Clone(Relayed), signal.Ignored)}
	signal.Notify(s.signals, append(s.caught, unix.SIGCONT)...)
	return s
}

// StartShielded starts a wrapper of the command with the relayed signals ignored, so that Ctrl-C does not end the wrapper.
func (s *Supervisor) StartShielded(cmd *exec.Cmd) error {
	signal.Ignore(s.caught...) // a child inherits this
	defer signal.Notify(s.signals, s.caught...)
	return cmd.Start()
}

// Supervise returns the command's exit status once it has ended.
func (s *Supervisor) Supervise(p Process) (status int, err error) {
	if inForeground() {
		defer retakeTerminal()
	}
	stopped, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		status, err = p.Wait(func() { stopped <- struct{}{} })
	}()
	stoppedByUs := false
	for {
		select {
		case <-ended:
			return status, err
		case <-stopped:
			// The shell watches only sluice, so it gets its terminal back only if sluice stops too.
			if stoppedByUs || inForeground() {
				_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // a process may always signal itself
			}
		case sig := <-s.signals:
			pass := true
			switch sig {
			case unix.SIGINT, unix.SIGQUIT:
				// The terminal has sent it to the command too, and many agents quit on a second Ctrl-C.
				pass = !inForeground()
			case unix.SIGTSTP:
				pass = !inForeground()
				stoppedByUs = pass
			case unix.SIGCONT:
				// A shell continues the whole group. A second, late signal could undo the command's next stop.
				pass, stoppedByUs = stoppedByUs, false
			}
			if pass {
				_ = p.Signal(sig) // it may have just ended
			}
		}
	}
}

// Exit ends this process with a command's status. After Ctrl-C it ends by that signal,
// as the command did, because only then does a shell leave the loop or the script around it.
func Exit(status int) {
	if status == 128+int(unix.SIGINT) && inForeground() {
		// Go cannot restore the default action of a signal that StartShielded has ignored, but an exec does.
		_ = unix.Exec("/bin/sh", []string{"sh", "-c", "kill -INT $$; exit 130"}, nil) // without a shell, the status must do
	}
	os.Exit(status)
}

// inForeground reports whether this process's group gets the signals of a terminal's keys.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == ownGroup()
}

// retakeTerminal takes the terminal back from a group that has ended. A shell in the sandbox
// cannot return it, because it cannot name a group outside.
func retakeTerminal() {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return
	}
	defer terminal.Close()
	if group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP); err == nil && errors.Is(unix.Kill(-group, 0), unix.ESRCH) {
		signal.Ignore(unix.SIGTTOU)
		_ = unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCSPGRP, ownGroup()) // else the user's shell takes it back
	}
}

func ownGroup() int {
	group, _ := unix.Getpgid(0) // it cannot fail for this process
	return group
}

// Wait implements [Process].
func (c *Child) Wait(stopped func()) (int, error) {
	awaited := c.Pid
	if os.Getpid() == 1 { // the first process of a sandbox or a container must also collect orphans
		awaited = -1
	}
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(awaited, &status, unix.WUNTRACED, nil)
		if err == nil && pid == c.Pid && !status.Exited() && !status.Signaled() {
			// If the whole group is being stopped, this process is too, and must not stop a second
			// time once it is continued. So the stop counts only if it still holds a moment later.
			time.Sleep(20 * time.Millisecond)
			if pid, err = syscall.Wait4(c.Pid, &status, unix.WCONTINUED|unix.WNOHANG, nil); err == nil && pid == 0 {
				stopped()
			}
		}
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, err
		case pid != c.Pid:
		case status.Exited():
			return status.ExitStatus(), nil
		case status.Signaled():
			return 128 + int(status.Signal()), nil
		}
	}
}
