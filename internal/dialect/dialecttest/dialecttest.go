// Package dialecttest takes events through a dialect's stream, for the tests of each dialect.
package dialecttest

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// Value is hidden behind the marker that $M stands for in events. Each $A is that marker's first half, and $B the rest.
const Value = `a"b`

// blockRm holds every call, and blocks those that mention rm.
type blockRm struct{}

func (blockRm) Holds(string) bool { return true }

func (blockRm) Review(call router.Call) dialect.Review {
	if strings.Contains(call.Arguments, "rm") {
		return dialect.Review{Blocked: "no"}
	}
	return dialect.Review{}
}

// Pass returns the data of the events that the client gets, as a JSON array, and why the stream was not whole.
func Pass(a *dialect.Answer, data ...string) (gjson.Result, error) {
	a.Restorer.Vault, a.Guard = redact.NewVault([]byte("key"), ""), blockRm{}
	m := a.Restorer.Vault.Marker(detect.Email, Value)
	s := a.NewStream()
	out, _ := s.Push([]byte(strings.NewReplacer("$M", m, "$A", m[:9], "$B", m[9:]).Replace("data: " + strings.Join(data, "\n\ndata: ") + "\n\n")))
	out = bytes.Clone(out)
	last, err := s.Close(nil)
	var got []string
	_ = new(sse.Framer).Push(append(out, last...), func(e *sse.Event) { got = append(got, strings.ReplaceAll(string(e.Data), dialect.Done, `"done"`)) })
	return gjson.Parse("[" + strings.Join(got, ",") + "]"), err
}

// Expect fails the test unless a gjson path gives the JSON in want.
func Expect(t *testing.T, v gjson.Result, path, want string) {
	t.Helper()
	if got := v.Get(path).Raw; got != want {
		t.Errorf("%s\n got %s\nwant %s\n  in %s", path, got, want, v.Raw)
	}
}
