package httpbody_test

import (
	"bytes"
	"errors"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/internal/httpbody"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func TestWhatIsReservedIsWhatArrived(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.Int64Range(0, 600<<10)
		size, limit, announced := sizes.Draw(t, "size"), sizes.Draw(t, "limit"), rapid.Int64Range(-1, 1<<30).Draw(t, "announced")
		var reserved int64
		body, err := httpbody.Read(iotest.HalfReader(bytes.NewReader(make([]byte, size))), announced, limit, func(n int64) error { reserved += n; return nil })
		if want := min(size, limit+1); int64(len(body)) != want || reserved != want || errors.Is(err, httpbody.ErrTooLarge) != (size > limit) {
			t.Fatalf("read %d, reserved %d, %v", len(body), reserved, err)
		}
		if cap(body) > max(8*len(body), 64<<10) {
			t.Fatalf("%d bytes for %d", cap(body), len(body))
		}
	})
}
