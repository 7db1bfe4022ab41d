package sandbox

import (
	"bytes"
	"errors"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sluice-proxy/sluice/internal/launch"
)

// Inside is the sandbox's first process. It hands out a listener for each address, runs the
// command and returns its exit status. When it ends, the kernel ends all else in the sandbox.
func Inside(addresses, args []string) (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New("--" + InsideFlag + " is for sluice's own use")
	}
	// These arrive ignored. Catching them gives the command the default again.
	signal.Notify(make(chan os.Signal, 1), launch.Relayed...)
	if err := closeOnExec(); err != nil {
		return 0, err
	}
	control := os.NewFile(controlFD, "control")
	for _, address := range addresses {
		if err := sendListener(control, address); err != nil {
			return 0, err
		}
	}
	// Without PR_SET_DUMPABLE the command could take the control socket from this process.
	if err := errors.Join(unix.Dup3(stderrFD, unix.Stderr, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
		return 0, err
	}
	command, err := launch.Start(launch.Command{Args: args, Env: launch.ParseEnv(os.Environ())})
	if err != nil {
		return 0, err
	}
	go func() {
		for message := make([]byte, 1); ; {
			if _, err := control.Read(message); err != nil {
				return
			}
			if message[0] != askIfStopped {
				_ = command.Signal(syscall.Signal(message[0])) // it may have just ended
			} else if isStopped(command.Pid) {
				_, _ = control.Write([]byte{isStillStopped})
			}
		}
	}()
	return command.Wait(func() { _, _ = control.Write([]byte{hasStopped}) })
}

func isStopped(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status") // it may have just ended
	return bytes.Contains(status, []byte("\nState:\tT"))
}

// closeOnExec keeps all but the standard streams from the command. A file that the user's shell left open would lead outside.
func closeOnExec() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

func sendListener(control *os.File, address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	raw, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(fd uintptr) {
		sendErr = unix.Sendmsg(int(control.Fd()), []byte{0}, unix.UnixRights(int(fd)), nil, 0)
	})
	return errors.Join(err, sendErr)
}
