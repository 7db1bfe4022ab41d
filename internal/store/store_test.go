package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/store/storetest"
)

func open(t *testing.T, url string) *Store {
	t.Helper()
	s, err := Open(config.Store{URL: config.Secret(url)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheFirstFormatOpensWhole(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		dump, err := os.ReadFile("testdata/format1.sql")
		check(t, err)
		s := open(t, url)
		_, err = s.db.Exec(string(dump))
		check(t, err)

		check(t, s.Sweep(t.Context()))
		claims, err := s.Claims(t.Context(), []string{"files/file-abc", "responses/resp_old"})
		if check(t, err); len(claims) != 1 || claims["files/file-abc"] != (Claim{Owner: "team:hr", Dollars: 0.25}) {
			t.Errorf("claims: %v", claims)
		}
		check(t, s.TakeTurn(t.Context(), Replica{ID: "new", Periods: []string{"2026-12", "2026-12-26"}}, func(turn *Turn) {
			if month, day := turn.Usage[Counter{"2026-12", "team:hr"}], turn.Usage[Counter{"2026-12-26", "team:hr"}]; month.Amount != 12.5 || day.Amount != 0.75 {
				t.Errorf("usage: %v", turn.Usage)
			}
		}))
	})
}

func TestReplicasMigrateTogetherAndANewerStoreIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		counter := Counter{"2027-01", "team:hr"}
		var all sync.WaitGroup
		for i := range 8 {
			s := open(t, url)
			all.Go(func() {
				err := s.TakeTurn(t.Context(), Replica{ID: fmt.Sprint(i), Periods: []string{counter.Period}}, func(turn *Turn) {
					turn.SetAmount(counter, turn.Usage[counter].Amount+1)
					turn.SetLease(counter, Lease{Granted: 2})
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		s := open(t, url)
		check(t, s.TakeTurn(t.Context(), Replica{ID: "0", Periods: []string{counter.Period}, Silence: time.Hour}, func(turn *Turn) {
			if u := turn.Usage[counter]; turn.Replicas != 8 || u.Amount != 8 || u.Own.Granted != 2 || u.Others.Granted != 14 {
				t.Errorf("%d replicas, %+v", turn.Replicas, u)
			}
		}))

		_, err := s.db.Exec(`INSERT INTO sluice_migrations VALUES (9999)`)
		check(t, err)
		if err := open(t, url).Ready(t.Context()); !errors.Is(err, ErrNewer) || !strings.Contains(err.Error(), "upgrade sluice") {
			t.Errorf("a newer store: %v", err)
		}
	})
}

func TestAnObjectKeepsItsFirstOwner(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s := open(t, url)
		var objects []string
		for _, owner := range []string{"first", "second"} {
			claims := map[string]Claim{}
			objects = nil
			for i := range 2*maxArguments + 1 {
				objects = append(objects, fmt.Sprint("files/", i))
				claims[objects[i]] = Claim{Owner: owner}
			}
			check(t, s.AddClaims(t.Context(), claims))
		}
		claims, err := s.Claims(t.Context(), objects)
		check(t, err)
		for _, object := range objects {
			if claims[object].Owner != "first" {
				t.Fatalf("%s belongs to %q", object, claims[object].Owner)
			}
		}
	})
}

func TestAnyPathWillDoAndNoPasswordIsQuoted(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new folder #1", "100%.db")
	check(t, open(t, "sqlite:"+file).Ready(t.Context()))
	if _, err := os.Stat(file + "-wal"); err != nil {
		t.Error(err)
	}
	if _, err := Open(config.Store{URL: "postgres://u:hunter2/x@host:port/db"}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a bad URL: %v", err)
	}
}
