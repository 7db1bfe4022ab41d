//go:build unix

package audit

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// lockPatience bounds the wait for a process that was suspended while it had the lock.
const lockPatience = 2 * time.Second

// lock makes the processes that share a log take turns, so that they write one chain. If it
// cannot, the lines are still written: the chain may then fork, which the Verifier allows for.
func lock(path string) (unlock func()) {
	// The log itself would not do, since rotation replaces it.
	file, err := os.OpenFile(besideLog(path, "lock"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return func() {}
	}
	for end := time.Now().Add(lockPatience); time.Now().Before(end); time.Sleep(2 * time.Millisecond) {
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			break
		}
	}
	return func() { file.Close() }
}
