package telemetry

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type writes []string

func (w *writes) Write(b []byte) (int, error) {
	*w = append(*w, string(b))
	return len(b), nil
}

func TestABusyLogIsWrittenTogetherAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got writes
		var want strings.Builder
		w := &burstWriter{out: &got}
		for i := range 10 * burstLines {
			fmt.Fprintln(w, i)
			fmt.Fprintln(&want, i)
		}
		w.mu.Lock() // the timer writes later
		if len(got) != burstLines {
			t.Errorf("%d lines were written at once", len(got))
		}
		w.mu.Unlock()
		time.Sleep(burstPeriod)
		synctest.Wait()
		fmt.Fprintln(w, "quiet again")
		if len(got) != burstLines+2 || strings.Join(got, "") != want.String()+"quiet again\n" {
			t.Errorf("got %q", got)
		}
	})
}
