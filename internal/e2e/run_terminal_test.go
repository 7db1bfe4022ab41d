//go:build linux

package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A terminal is a pseudo-terminal with an interactive shell on it. Its process's log is the screen.
type terminal struct {
	*process
	keyboard *os.File
}

func openTerminal(t *testing.T, r *runner) *terminal {
	needProgram(t, "bash")
	master := must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	if err := unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	slave := must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN))), os.O_RDWR|unix.O_NOCTTY, 0))
	defer slave.Close()
	run := r.command(t)
	shell := command(t, append(run.Env, "PS1=$ ", "TERM=dumb", "RUN="+strings.Join(run.Args, " ")), "bash", "--norc", "-i")
	shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr = r.work, slave, slave, slave
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	screen := must(os.Create(filepath.Join(t.TempDir(), "screen")))
	go func() { _, _ = io.Copy(screen, master) }() // until the shell has gone
	term := &terminal{&process{shell, screen.Name(), make(chan struct{})}, master}
	t.Cleanup(func() {
		_ = shell.Process.Signal(syscall.SIGHUP) // it passes this on to its jobs
		_ = shell.Wait()
		master.Close()
		screen.Close()
		if t.Failed() {
			t.Logf("the screen:\n%s", term.logged())
		}
	})
	return term
}

// press types keys, and waits until the screen matches pattern.
func (term *terminal) press(t *testing.T, keys, pattern string) {
	t.Helper()
	must(term.keyboard.WriteString(keys))
	term.await(t, pattern)
}

// terminalAgent handles the terminal's signals as an agent does, and runs the lines that are typed.
const terminalAgent = `import os, signal, sys
def say(*words): os.write(1, (" ".join(map(str, words)) + "\n").encode())
interrupts = []
signal.signal(signal.SIGINT, lambda *_: (interrupts.append(1), say("interrupt", len(interrupts))))
signal.signal(signal.SIGWINCH, lambda *_: say("columns", os.get_terminal_size().columns))
signal.signal(signal.SIGCONT, lambda *_: say("continued"))
say("terminal", all(map(os.isatty, (0, 1, 2))))
for line in sys.stdin: exec(line)
`

func TestRunSharesTheTerminal(t *testing.T) {
	needProgram(t, "python3")
	eachMode(t, func(t *testing.T, mode func(*runner) *runner) {
		r := mode(newRunner(t, nil, nil))
		plant(t, filepath.Join(r.work, "agent.py"), terminalAgent)
		plant(t, filepath.Join(r.work, "ask.sh"), curlChat(t, personal))
		term := openTerminal(t, r)
		term.press(t, "$RUN python3 agent.py\n", "terminal True")
		term.press(t, "\x03", "interrupt 1")
		term.press(t, "os.system('sh ask.sh')\n", email)
		if err := unix.IoctlSetWinsize(int(term.keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 133}); err != nil {
			t.Fatal(err)
		}
		term.await(t, "columns 133")

		// An agent in raw mode reads Ctrl-Z as a key, and then suspends itself or its group.
		for i, suspend := range []string{"\x1a", "os.kill(os.getpid(), signal.SIGSTOP)\n", "os.kill(0, signal.SIGTSTP)\n", "os.kill(0, signal.SIGSTOP)\n"} {
			term.press(t, suspend, fmt.Sprintf(`(?s)(Stopped.*){%d}\$ `, i+1))
			term.press(t, "fg\n", fmt.Sprintf(`(?s)(Stopped.*){%d}continued`, i+1))
			term.press(t, fmt.Sprintf("say('round', %d)\n", i), fmt.Sprint("round ", i))
		}
		term.press(t, "sys.exit(9)\n", `(?s)saved.*\$ `)
		term.press(t, "echo status $?\n", "status 9")
		lacks(t, "the screen", term.logged(), "interrupt 2", `"level"`)

		// Ctrl-C ends the shell's loop too, as it would without sluice.
		term.press(t, "for i in 1 2; do $RUN sh -c 'echo $((6*7))nd; exec sleep 600'; done\n", "42nd")
		term.press(t, "\x03", `(?s)no request.*\$ `)
		term.press(t, "echo status $?\n", "status 130")
	})
}

func TestTheSandboxCannotTypeIntoTheTerminal(t *testing.T) {
	needProgram(t, "python3")
	r := newRunner(t, nil, nil).sandboxed(t)
	plant(t, filepath.Join(r.work, "type.py"), "import fcntl, termios\nfcntl.ioctl(0, termios.TIOCSTI, b' ')\n")
	term := openTerminal(t, r)
	term.press(t, "$RUN python3 type.py; echo status $?\n", `status \d`)
	holds(t, "the screen", term.logged(), "Operation not permitted", "status 1")
}
