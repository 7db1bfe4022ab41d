package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/store/storetest"
)

// The store hangs until the answer has come, so a request that waited for it would never end.
func TestAStoreThatHangsCostsOnlyTheNotes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		replica := func(timeout string) *running {
			return runWith(t, fmt.Sprintf("store: {url: %q}\nmemory: {enabled: true, timeout: %s}\n", url, timeout))
		}
		patient, hasty := replica("20s"), replica("50ms")
		metrics := func(r *running) string { return r.admin.do(http.MethodGet, "/metrics", "").body }
		patient.tool("work", "add", obj{"text": "The boiler is old"})
		equal(t, "notes", patient.converse("m", list{user("How old is the boiler?")}).Header.Get("X-Sluice-Recalled"), "1")
		patient.converse("m", list{user("Why is the sky blue?")})
		patient.await("four captures", func() bool { return strings.Contains(metrics(patient), "sluice_memory_captured_records_total 4\n") })
		holds(t, metrics(patient), `recalls_total{result="notes"} 1`, `recalls_total{result="none"} 1`, `recalls_total{result="failed"} 0`)

		release := hangStore(t, url)
		resp := hasty.converse("m", list{user("Is the boiler too old?")})
		equal(t, "notes", resp.Header.Get("X-Sluice-Recalled"), "")
		lacks(t, hasty.cloudSaw(), notesTag)
		holds(t, metrics(hasty), `recalls_total{result="failed"} 1`, "sluice_memory_captured_records_total 0")

		release()
		hasty.await("the late captures", func() bool { return strings.Contains(metrics(hasty), "sluice_memory_captured_records_total 2\n") })
		holds(t, patient.tool("work", "export", obj{}), "Is the boiler too old?")
		holds(t, metrics(hasty), "sluice_memory_lost_writes_total 0")
	})
}

// hangStore takes the locks that memory needs.
func hangStore(t *testing.T, url string) (release func()) {
	t.Helper()
	s, err := store.Open(config.Store{URL: config.Secret(url)})
	succeed(t, err)
	t.Cleanup(func() { s.Close() })
	db, err := s.DB(t.Context())
	succeed(t, err)
	tx, err := db.BeginTx(t.Context(), nil) // in SQLite, this alone keeps all other writers out
	succeed(t, err)
	if s.Engine == store.Postgres {
		_, err = tx.Exec("LOCK sluice_memory_spaces, sluice_memory_records, sluice_memory_pins")
		succeed(t, err)
	}
	return func() { succeed(t, tx.Rollback()) }
}
