package trial

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/router"
)

const (
	// The floor is judged on the latest window verdicts, once there are fewest. Old ones drop out, so a tier can recover.
	window, fewest = 100, 20
	// refreshEvery is how soon a replica learns of the others' verdicts.
	refreshEvery = 2 * time.Second
	storeTimeout = 3 * time.Second
)

func isBelow(verdicts string, floor float64) bool {
	return len(verdicts) >= fewest && float64(strings.Count(verdicts, "+"))/float64(len(verdicts)) < floor
}

// BelowFloor reports whether a model was as good in less than the share floor of a team's latest trials of a tier.
func (r *Runner) BelowFloor(team string, tier router.Tier, model string, floor float64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return isBelow(r.verdicts[store.Subject{Team: team, Tier: string(tier), Model: model}], floor)
}

// Stopped lists the tiers whose model is below the floor.
func (r *Runner) Stopped(floor float64) []store.Subject {
	r.mu.Lock()
	defer r.mu.Unlock()
	stopped := slices.DeleteFunc(slices.Collect(maps.Keys(r.verdicts)), func(of store.Subject) bool { return !isBelow(r.verdicts[of], floor) })
	slices.SortFunc(stopped, func(a, b store.Subject) int { return strings.Compare(a.Team+a.Tier+a.Model, b.Team+b.Tier+b.Model) })
	return stopped
}

func (r *Runner) addVerdict(of store.Subject, asGood bool, floor float64) {
	add := func(verdicts string) string {
		if verdicts = verdicts[max(len(verdicts)+1-window, 0):]; asGood {
			return verdicts + "+"
		}
		return verdicts + "-"
	}
	r.storing.Lock()
	defer r.storing.Unlock()
	r.mu.Lock()
	before := r.verdicts[of]
	after := add(before)
	r.verdicts[of] = after
	r.mu.Unlock()
	if below := isBelow(after, floor); below != isBelow(before, floor) {
		r.log.Warn("a cheap model has crossed trials.quality_floor", zap.Bool("below", below),
			zap.String("team", of.Team), zap.String("tier", of.Tier), zap.String("model", of.Model))
	}
	if r.store != nil {
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		if err := r.store.ChangeVerdicts(ctx, of, add); err != nil {
			r.log.Warn("a trial's verdict could not be stored", zap.Error(err))
		}
	}
}

// ShareVerdicts reads the store's verdicts, now and until Close. Later calls do nothing.
func (r *Runner) ShareVerdicts() {
	r.sharing.Do(func() {
		if r.store == nil {
			return
		}
		r.refresh()
		r.running.Go(func() {
			for ticks := time.Tick(refreshEvery); ; r.refresh() {
				select {
				case <-r.ctx.Done():
					return
				case <-ticks:
				}
			}
		})
	})
}

func (r *Runner) refresh() {
	r.storing.Lock()
	defer r.storing.Unlock()
	ctx, cancel := context.WithTimeout(r.ctx, storeTimeout)
	defer cancel()
	if all, err := r.store.Verdicts(ctx); err == nil { // the ledger logs an outage, and the last known verdicts hold
		r.mu.Lock()
		r.verdicts = all
		r.mu.Unlock()
	}
}
