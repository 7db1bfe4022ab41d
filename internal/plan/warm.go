package plan

import (
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/usage"
	"github.com/sluice-proxy/sluice/router"
)

const (
	minCached     = 1024 // providers cache no shorter prefix
	typicalAnswer = 500  // tokens
	replayedTurns = 8
	bytesPerToken = 4
	// For a context limit the estimate must err high: digits and Chinese take more tokens.
	tightBytesPerToken = 3
	tokensPerOpaque    = 1500
)

// size estimates a request's tokens.
type size struct {
	total int
	// before[turn] is the prefix that the turn before left in the provider's
	// cache, and asked[turn] is what the user added.
	before, asked []int
}

func sizeOf(r *dialect.Request) size {
	s := size{before: make([]int, r.Turn+2), asked: make([]int, r.Turn+1)}
	for i := range r.Texts {
		t := &r.Texts[i]
		if s.total += len(t.Value)/tightBytesPerToken + 4; t.Opaque {
			s.total += tokensPerOpaque
		}
		s.before[t.Turn+1] += len(t.Value) / bytesPerToken
		if t.Source == router.UserMessage && !t.FollowsCall {
			s.asked[t.Turn] += len(t.Value) / bytesPerToken
		}
	}
	for turn := 1; turn < len(s.before); turn++ {
		s.before[turn] += s.before[turn-1]
	}
	return s
}

// TurnsToReplay returns the earlier turns whose tiers could change the plan. Classifying them
// takes time, so it names none where the answer cannot matter.
func (p *Planner) TurnsToReplay(q Query) (turns []int) {
	// A tier without a confidence was chosen outright, and is not second-guessed.
	if q.Turn < 2 || q.Decision.Confidence == 0 || q.Decision.Level == router.S3 {
		return nil
	}
	named, pinned := p.named(q)
	if !q.isRouted(named, pinned) || p.keepsNamed(q, named) && (!q.SignedCalls || !p.followsSigner(q)) {
		return nil
	}
	s, current := sizeOf(q.Request), q.Turn
	if p.followsSigner(q) {
		current, turns = q.SignedTurn, []int{q.SignedTurn}
	} else if wanted := p.forTier(q, named, q.Decision.Tier, s.total); len(wanted) == 0 || !wanted[0].Moved || !wanted[0].Priced {
		return nil
	}
	for turn := max(current-replayedTurns, 1); turn < current && s.before[current] >= minCached; turn++ {
		turns = append(turns, turn)
	}
	return turns
}

// warm returns the last turn's model if staying on it costs less than moving
// down to wanted, which would have to read the whole conversation uncached. Any
// replica finds that model by replaying the same choice over the latest turns.
func (p *Planner) warm(q Query, named Target, s size, wanted Target) (Target, bool) {
	if len(q.Earlier) == 0 || q.Turn < 2 || s.before[q.Turn] < minCached || !wanted.Moved || !wanted.Priced {
		return Target{}, false
	}
	stays := func(turn int, last, next Target) bool {
		cached, all := s.before[turn], s.before[turn]+s.asked[turn]
		return cached >= minCached && next.cheaperThan(last) &&
			last.Cost(usage.Tokens{Input: all, Cached: cached, CacheWrite: all - cached, Output: typicalAnswer}) <=
				next.Cost(usage.Tokens{Input: all, CacheWrite: all, Output: typicalAnswer})
	}
	var last Target
	for turn := max(q.Turn-replayedTurns, 1); turn < q.Turn; turn++ {
		if targets := p.forTier(q, named, q.Earlier[turn], s.total); len(targets) > 0 && !stays(turn, last, targets[0]) {
			last = targets[0]
		}
	}
	return last, stays(q.Turn, last, wanted)
}
