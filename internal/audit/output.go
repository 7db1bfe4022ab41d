package audit

import (
	"bytes"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// Stdout is the path that stands for standard output, on every system.
const Stdout = "/dev/stdout"

const stderr = "/dev/stderr"

// An output is a log, opened for one batch of lines. Opening it anew each time follows any kind of rotation.
type output struct {
	path   string
	file   *os.File
	isFile bool // and not a pipe or a device
	size   int64
	unlock func()
}

// Go ends a program that writes to a closed standard output, unless it asks for the signal.
var surviveClosedStdout = sync.OnceFunc(func() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) })

func openOutput(path string) (*output, error) {
	// Standard output is used as it is: a container's user may not be allowed to open it again.
	out := &output{path: path, file: os.Stdout, unlock: func() {}}
	if path == Stdout {
		surviveClosedStdout()
	} else {
		if info, err := os.Stat(path); path != stderr && (err != nil || info.Mode().IsRegular()) {
			out.unlock = lock(path)
		}
		var err error
		if out.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			out.unlock()
			return nil, err
		}
	}
	if info, err := out.file.Stat(); err == nil && info.Mode().IsRegular() {
		out.isFile, out.size = true, info.Size()
	}
	return out, nil
}

// CheckPath reports whether a log could be written at path, and makes the file.
func CheckPath(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return nil // opening a pipe would block until it has a reader
	}
	out, err := openOutput(path)
	if err == nil {
		out.close()
	}
	return err
}

func (o *output) close() {
	if o.path != Stdout {
		o.file.Close()
	}
	o.unlock()
}

// isAsLeft reports whether the log is still the file that left describes, and no longer.
func (o *output) isAsLeft(left os.FileInfo) bool {
	now, err := o.file.Stat()
	return err == nil && left != nil && os.SameFile(left, now) && now.Size() == left.Size() && now.ModTime().Equal(left.ModTime())
}

// isStream reports whether the log has no folder of its own in which to keep a head.
func (o *output) isStream() bool { return !o.isFile || o.path == Stdout || o.path == stderr }

func (o *output) endsMidLine() bool {
	if o.size == 0 {
		return false
	}
	file, err := os.Open(o.path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], o.size-1)
	return err == nil && last[0] != '\n'
}

// write returns how many of the lines can be read back.
func (o *output) write(lines [][]byte) (written int, err error) {
	if !o.isFile { // a pipe keeps only short writes whole, and another process may share it
		for i, line := range lines {
			if _, err := o.file.Write(line); err != nil {
				return i, err
			}
		}
		return len(lines), nil
	}
	all := bytes.Join(lines, nil)
	n, err := o.file.Write(all)
	if n == 0 {
		return 0, err
	}
	// A line that lacks only its line end is whole, and gets one before the next.
	return bytes.Count(all[:min(n+1, len(all))], []byte("\n")), err
}
