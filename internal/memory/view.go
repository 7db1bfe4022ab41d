package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/router"
)

// A View reads one track of a space. Each record that it returns has its level and findings under today's rules.
type View struct {
	*Space
	private bool
}

// Full is the track with everything. It is for the user and for local models.
func (s *Space) Full() View { return View{s, true} }

// Clean is the track that may reach a cloud model, once each record's findings are replaced.
func (s *Space) Clean() View { return View{s, false} }

// A Hit is a record that a search found, and why.
type Hit struct {
	Record
	Why store.Match
}

// MaxHits is the most that a search or a timeline returns.
const MaxHits = 1000

// Search returns the records that best match a text, best first.
func (v View) Search(ctx context.Context, text string, limit int) ([]Hit, error) {
	if limit < 1 || limit > MaxHits {
		return nil, fmt.Errorf("the limit must be from 1 to %d", MaxHits)
	}
	matches, _, err := v.find(ctx, text, query{limit: 2 * limit}) // today's rules may take some away
	if err != nil {
		return nil, err
	}
	return v.hits(ctx, matches, limit)
}

// find searches the index. It also returns the ids of the track's profiles.
func (v View) find(ctx context.Context, text string, q query) ([]store.Match, []string, error) {
	q.question, q.private, q.vector = parseQuestion(text), v.private, v.embedQuestion(ctx, text)
	var matches []store.Match
	var profiles []string
	if err := v.withIndex(ctx, func(x *index) {
		matches = x.search(q)
		for _, n := range x.profiles {
			if x.scratch.visible[n] {
				profiles = append(profiles, x.docs[n].id)
			}
		}
	}); err != nil {
		return nil, nil, err
	}
	return matches, profiles, nil
}

// hits fetches the matches' records, and returns the first that are on the track.
func (v View) hits(ctx context.Context, matches []store.Match, limit int) (hits []Hit, err error) {
	records, err := v.get(ctx, idsOf(matches))
	if err != nil {
		return nil, err
	}
	for _, m := range matches {
		r, ok := records[m.ID]
		if !ok || len(hits) == limit {
			continue
		}
		if ok, err = v.admit(ctx, &r); err != nil {
			return nil, err
		} else if ok {
			hits = append(hits, Hit{r, m})
		}
	}
	return hits, nil
}

func idsOf(matches []store.Match) []string {
	ids := make([]string, len(matches))
	for i, m := range matches {
		ids[i] = m.ID
	}
	return ids
}

// ErrNotFound is also the answer for a record that is not on the track.
var ErrNotFound = errors.New("the space has no such record")

// Get returns a record.
func (v View) Get(ctx context.Context, id string) (Record, error) {
	hits, err := v.hits(ctx, []store.Match{{ID: id}}, 1)
	if err != nil {
		return Record{}, err
	} else if len(hits) == 0 {
		return Record{}, ErrNotFound
	}
	return hits[0].Record, nil
}

// Timeline returns the latest records before a point, newest first. The point is a record's id, a day or a time, or empty for none.
func (v View) Timeline(ctx context.Context, before string, limit int) ([]Record, error) {
	if limit < 1 || limit > MaxHits {
		return nil, fmt.Errorf("the limit must be from 1 to %d", MaxHits)
	}
	newer := Record{Time: endOfTime}
	if at, err := ParseTime(before); err == nil {
		newer.Time = at
	} else if before != "" {
		if newer, err = v.Get(ctx, before); err != nil {
			return nil, err
		}
	}
	return v.before(ctx, newer, limit)
}

var endOfTime = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

func (v View) before(ctx context.Context, newer Record, limit int) (found []Record, err error) {
	records, err := v.library.store.Records(ctx, v.Address)
	for err == nil {
		var page []Record
		if page, err = records.Before(ctx, newer, max(limit, 100)); len(page) == 0 {
			break
		}
		newer = page[len(page)-1]
		for _, r := range page {
			if ok, err := v.admit(ctx, &r); err != nil {
				return nil, err
			} else if ok {
				if found = append(found, r); len(found) == limit {
					return found, nil
				}
			}
		}
	}
	return found, err
}

// admit gives a record its level and findings under today's rules, and reports whether it is on the track.
// Every record that leaves a View passes through here.
func (v View) admit(ctx context.Context, r *Record) (bool, error) {
	if r.State == store.Forgotten || r.Level >= router.S3 {
		return r.State != store.Forgotten && v.private, nil
	}
	level, found, err := v.tools.Scan(ctx, r.Text, r.Findings)
	if err != nil {
		return false, err
	}
	r.Findings = detect.Merge(slices.Concat(r.Findings, found))
	r.Level = levelWith(max(r.Level, level), r.Findings)
	if clean, err := v.areClean(ctx, r.Sources, map[string]bool{r.ID: true}); err != nil {
		return false, err
	} else if !clean {
		r.Level = router.S3
	}
	return r.Level < router.S3 || v.private, nil
}

// areClean reports whether records, and all that they were derived from, are below S3 under today's rules.
// A rule may have changed since they were stored. One that has expired can no longer be checked, and counts as it did then.
func (s *Space) areClean(ctx context.Context, ids []string, seen map[string]bool) (bool, error) {
	if len(ids) == 0 {
		return true, nil
	}
	records, err := s.get(ctx, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return seen[id] }))
	if err != nil {
		return false, err
	}
	space := s.Key()
	for _, r := range records {
		if seen[r.ID] || r.State == store.Forgotten {
			continue
		}
		seen[r.ID] = true
		key := fmt.Sprint(space, r.Seq)
		if _, passed := s.tools.Clean.Get(key); passed {
			continue
		}
		if r.Level >= router.S3 {
			return false, nil
		}
		if level, _, err := s.tools.Scan(ctx, r.Text, r.Findings); err != nil || level >= router.S3 {
			return false, err
		}
		if clean, err := s.areClean(ctx, r.Sources, seen); !clean {
			return false, err
		}
		s.tools.Clean.Set(key, true, 1)
	}
	return true, nil
}

// A Recall is a turn, and the notes that it was given.
type Recall struct {
	Time  time.Time
	Turn  Record
	Notes []Hit
}

// Recalls returns the latest turns that were given notes, newest first. What has been forgotten since is left out.
func (v View) Recalls(ctx context.Context, limit int) (recalls []Recall, err error) {
	pins, err := v.library.store.LatestPins(ctx, v.Address, limit)
	if err != nil {
		return nil, err
	}
	for _, pin := range pins {
		hits, err := v.hits(ctx, append([]store.Match{{ID: pin.Turn}}, pin.Notes...), len(pin.Notes)+1)
		if err != nil {
			return nil, err
		}
		if len(hits) > 1 && hits[0].ID == pin.Turn {
			recalls = append(recalls, Recall{pin.Written, hits[0].Record, hits[1:]})
		}
	}
	return recalls, nil
}
