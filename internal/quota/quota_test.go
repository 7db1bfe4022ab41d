package quota

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/store"
)

// outcome returns a refusal's code and its Retry-After, or "ok".
func outcome(err error) string {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return fmt.Sprint(refused.Code, " ", refused.RetryAfter.Round(time.Second))
	} else if err != nil {
		return "waits"
	}
	return "ok"
}

// impatient is the context of a request that does not wait.
var impatient = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func spend(as Accounts, dollars float64) string {
	hold, err := as.Reserve(impatient, dollars)
	if err == nil {
		hold.Settle(dollars)
	}
	return outcome(err)
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// replica returns a ledger with a connection of its own to a store. The test syncs it.
func replica(t *testing.T, file string) *Ledger {
	s, err := store.Open(config.Store{URL: config.Secret("sqlite:" + file)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return NewLedger(s, zap.NewNop())
}

func TestBudgetsStartAgainWithTheDayAndTheMonth(t *testing.T) {
	now := time.Date(2027, 1, 30, 23, 0, 0, 0, time.UTC)
	l := NewLedger(nil, zap.NewNop())
	l.now = func() time.Time { return now }
	hr := Accounts{l.Account("hr", "team hr", Limits{Daily: 1, Monthly: 1.5})}
	expect(t, "first", spend(hr, 1), "ok")
	expect(t, "the day is spent", spend(hr, 1), "budget_exceeded 1h0m0s")
	now = now.Add(time.Hour)
	expect(t, "the next day", spend(hr, 0.5), "ok")
	expect(t, "the month is spent", outcome(hr.Admit(impatient)), "budget_exceeded 24h0m0s")
	l.Account("hr", "team hr", Limits{Monthly: 2})
	expect(t, "a reload raises it", spend(hr, 0.5), "ok")
	expect(t, "and keeps the spending", spend(hr, 0.5), "budget_exceeded 24h0m0s")
	now = now.Add(24 * time.Hour)
	expect(t, "the next month", spend(hr, 1), "ok")
}

func TestARefusedRequestCountsAgainstNoAccount(t *testing.T) {
	now := time.Now()
	l := NewLedger(nil, zap.NewNop())
	l.now = func() time.Time { return now }
	team := l.Account("team", "", Limits{PerMinute: 2})
	key := Accounts{team, l.Account("key", "", Limits{PerMinute: 1})}
	expect(t, "the key", outcome(key.Admit(impatient)), "ok")
	expect(t, "the key again", outcome(key.Admit(impatient)), "rate_limit_exceeded 1m0s")
	expect(t, "another key", outcome(Accounts{team}.Admit(impatient)), "ok")
	expect(t, "the team", outcome(Accounts{team}.Admit(impatient)), "rate_limit_exceeded 30s")
	now = now.Add(30 * time.Second)
	expect(t, "later", outcome(Accounts{team}.Admit(impatient)), "ok")
}

func TestRequestsUnderWayCountAndTeachTheEstimate(t *testing.T) {
	hr := Accounts{NewLedger(nil, zap.NewNop()).Account("hr", "", Limits{Monthly: 10})}
	large, _ := hr.Reserve(impatient, 10)
	expect(t, "beside a large request", spend(hr, 0.1), "waits")
	large.Settle(1)
	small, _ := hr.Reserve(impatient, 0.1)
	small.Settle(4)
	_, err := hr.Reserve(impatient, 0.2)
	expect(t, "one that may be misjudged as badly", outcome(err), "ok")
	expect(t, "beside that", spend(hr, 0.1), "waits")
}

func TestTheUsualRequestNeedsNoStore(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	now := time.Date(2027, 1, 30, 23, 0, 0, 0, time.UTC)
	a, b := replica(t, file), replica(t, file)
	a.now, b.now = func() time.Time { return now }, func() time.Time { return now }
	limits := Limits{Daily: 100, PerMinute: 600}
	hr := Accounts{a.Account("hr", "", limits)}
	b.Account("hr", "", limits)
	for _, l := range []*Ledger{a, b, a, b} {
		l.sync(false)
	}
	served := func() (n int) {
		for hr.Admit(impatient) == nil && spend(hr, 1) == "ok" {
			n++
		}
		return n
	}
	expect(t, "without a sync", fmt.Sprint(served()), "45")

	a.store.Close()
	a.sync(false)
	expect(t, "the store is down", spend(hr, 1), "budget_exceeded 5s")
	now = now.Add(time.Hour)
	expect(t, "after midnight", fmt.Sprint(served()), "45")
	passed := 0
	for range 600 {
		if now = now.Add(100 * time.Millisecond); hr.Admit(impatient) == nil {
			passed++
		}
	}
	if passed < 299 || passed > 600 {
		t.Errorf("%d requests passed in a minute, on one of two replicas that share 600", passed)
	}
}

func TestSpendingIsReportedOnceIfItsConfirmationIsLost(t *testing.T) {
	l := replica(t, filepath.Join(t.TempDir(), "db"))
	hr := l.Account("hr", "", Limits{Monthly: 10})
	l.sync(false)
	spend(Accounts{hr}, 3)
	before := hr.month
	l.sync(false)
	hr.month = before
	l.sync(false)
	expect(t, "used", fmt.Sprint(hr.month.used), "3")
}

func TestReplicasPassABudgetByAtMostARequestEach(t *testing.T) {
	const replicas, budget, dearest = 3, 2, 0.05
	file := filepath.Join(t.TempDir(), "db")
	var spent atomic.Int64 // millionths of a dollar
	var clients sync.WaitGroup
	for r := range replicas {
		l := replica(t, file)
		hr := Accounts{l.Account("hr", "", Limits{Monthly: budget})}
		l.Start()
		defer l.Close()
		for c := range 30 {
			random := rand.New(rand.NewPCG(uint64(r), uint64(c)))
			clients.Go(func() {
				for {
					estimate := dearest * random.Float64()
					hold, err := hr.Reserve(t.Context(), estimate)
					if refused, _ := errors.AsType[*refusal.Error](err); refused != nil && refused.Final {
						return
					} else if err == nil {
						time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
						cost := estimate * (0.5 + random.Float64()/2)
						spent.Add(int64(cost*1e6) + 1)
						hold.Settle(cost)
					}
				}
			})
		}
	}
	clients.Wait()
	if dollars := float64(spent.Load()) / 1e6; dollars < budget || dollars > budget+replicas*dearest {
		t.Errorf("spent $%g of $%d", dollars, budget)
	}
}

func TestARequestWaitsWhileOthersFinish(t *testing.T) {
	// Each request reserves the whole budget, so they go one at a time.
	for takes, want := range map[time.Duration]int64{time.Second: 12, 7 * time.Second: 9, patience + time.Second: 1} {
		synctest.Test(t, func(t *testing.T) {
			as := Accounts{NewLedger(nil, zap.NewNop()).Account("a", "a", Limits{Daily: 1})}
			var served atomic.Int64
			var all sync.WaitGroup
			for range 12 {
				all.Go(func() {
					if hold, err := as.Reserve(t.Context(), 1); err == nil {
						time.Sleep(takes)
						hold.Settle(0.001)
						served.Add(1)
					}
				})
			}
			all.Wait()
			expect(t, fmt.Sprint("served, at ", takes, " each"), fmt.Sprint(served.Load()), fmt.Sprint(want))
		})
	}
}

func TestAnOverdrawnLeaseIsGivenBackAtOnce(t *testing.T) {
	l := replica(t, filepath.Join(t.TempDir(), "sluice.db"))
	as := Accounts{l.Account("a", "a", Limits{Daily: 1})}
	l.sync(false)
	for _, c := range []struct {
		estimate float64
		hurries  string
	}{{0.1, "false"}, {5, "true"}} {
		hold, err := as.Reserve(impatient, c.estimate)
		if err != nil {
			t.Fatal(err)
		}
		hold.Settle(0.01)
		expect(t, fmt.Sprint("a sync is asked for after $", c.estimate), fmt.Sprint(len(l.link.hurry) > 0), c.hurries)
	}
}
