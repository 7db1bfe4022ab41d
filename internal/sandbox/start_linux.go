package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sluice-proxy/sluice/internal/launch"
)

// The files that bubblewrap inherits after the standard three.
const (
	// controlFD is a socket between the two sluices. The inner one sends the listeners.
	// After that, each message is one byte: a signal's number for the command, or one of those below.
	controlFD = 3 + iota
	// stderrFD is the command's standard error. Bubblewrap's own is captured, to say why it failed.
	stderrFD
	seccompFD
)

// The outer sluice stops when the command does. If their whole group was stopped, it reads the news only
// after both have been continued, so it asks again before it acts.
const (
	hasStopped byte = 128 + iota
	askIfStopped
	isStillStopped
)

func findBubblewrap() (string, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", errors.New("bubblewrap (bwrap) is not on the PATH; install it, such as with: apt install bubblewrap")
	}
	return resolve(path)
}

// Start starts the command in the sandbox. It also returns the listener at [ProxyURL].
func (s *Sandbox) Start(c launch.Command, supervisor *launch.Supervisor) (launch.Process, net.Listener, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	s.showProgram(c.Args[0])
	addresses := append([]string{proxyAddress, gateAddress}, slices.Sorted(maps.Keys(s.gate.loopback))...)
	cmd := exec.Command(s.bwrap, slices.Concat(
		// Unlike --unshare-all, --unshare-user fails where there are no user namespaces. Root would keep its capabilities.
		[]string{"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--as-pid-1", "--seccomp", strconv.Itoa(seccompFD)},
		s.layout.arguments(self),
		[]string{"--chdir", s.work, "--", selfInside, "run", "--" + InsideFlag, strings.Join(addresses, ","), "--"}, c.Args,
	)...)

	filter, err := seccompFilter()
	if err != nil {
		return nil, nil, err
	}
	defer filter.Close()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	p, theirs := &process{cmd: cmd, control: os.NewFile(uintptr(pair[0]), "control")}, os.NewFile(uintptr(pair[1]), "control")
	var complaints bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env.List(), os.Stdin, os.Stdout, &complaints
	cmd.ExtraFiles = []*os.File{theirs, os.Stderr, filter}
	runtime.LockOSThread() // --die-with-parent watches the thread that started it
	err = supervisor.StartShielded(cmd)
	if theirs.Close(); err != nil {
		return nil, nil, err
	}

	listeners := make([]net.Listener, len(addresses))
	for i := range listeners {
		if listeners[i], err = receiveListener(p.control); err != nil {
			_ = cmd.Process.Kill() // it has usually ended
			_ = cmd.Wait()
			return nil, nil, explain(complaints.String(), err)
		}
	}
	go s.gate.serve(listeners[1])
	for i, address := range addresses[2:] {
		go forward(listeners[2+i], s.gate.loopback[address])
	}
	return p, listeners[0], nil
}

// showProgram lets the user run a program that lies in the host's /tmp.
func (s *Sandbox) showProgram(name string) {
	if path, err := exec.LookPath(name); err == nil {
		if path, err = resolve(path); err == nil && s.layout.accessTo(path) == private {
			s.layout.paths[path] = readOnly
		}
	}
}

func explain(complaints string, err error) error {
	complaints = strings.TrimSpace(complaints)
	switch {
	case complaints == "":
		return fmt.Errorf("bubblewrap ended without starting it: %w", err)
	case strings.Contains(complaints, "namespace") || strings.Contains(complaints, "uid map") || strings.Contains(complaints, "RTM_NEWADDR"):
		return fmt.Errorf("%s\nBubblewrap needs user namespaces, which a container, AppArmor or the sysctl user.max_user_namespaces may forbid", complaints)
	}
	return errors.New(complaints)
}

func receiveListener(control *os.File) (net.Listener, error) {
	rights := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(int(control.Fd()), make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) == 0 {
		return nil, errors.New("no listener came from the sandbox")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}

// A process is a command in the sandbox. Bubblewrap passes on its exit status, but no signals.
type process struct {
	cmd     *exec.Cmd
	control *os.File
}

func (p *process) Signal(sig os.Signal) error {
	_, err := p.control.Write([]byte{byte(sig.(syscall.Signal))})
	return err
}

func (p *process) Wait(stopped func()) (int, error) {
	for message := make([]byte, 1); ; {
		if _, err := p.control.Read(message); err != nil {
			break
		}
		if message[0] == isStillStopped {
			stopped()
		} else {
			_, _ = p.control.Write([]byte{askIfStopped}) // a failure shows in the next read
		}
	}
	if err := p.cmd.Wait(); p.cmd.ProcessState == nil {
		return 0, err
	}
	if status := p.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return p.cmd.ProcessState.ExitCode(), nil
}
