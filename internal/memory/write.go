package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/store"
)

// An Entry is a text to add or import. Only Text is needed.
type Entry struct {
	ID      string `json:"id,omitempty"`
	Text    string `json:"text"`
	Time    string `json:"time,omitempty"`
	Session string `json:"session,omitempty"`
}

// MaxText is the size of the largest record, in bytes. Capture keeps that much of a longer turn.
const MaxText = 64 << 10

// ParseTime reads a day or a time. One without a zone is in UTC.
func ParseTime(text string) (time.Time, error) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("write the time as 2027-01-31 or 2027-01-31T09:30:00Z")
}

// Record checks the entry. Without an id it gets one that follows from its content, so that adding it twice stores it once.
func (e Entry) Record() (r Record, err error) {
	const longestName = 200
	r = Record{ID: cmp.Or(e.ID, idOf(e.Text, e.Time, e.Session)), Kind: Said, Text: storable(e.Text), Session: e.Session, Time: time.Now()}
	switch name := e.ID + e.Session; {
	case strings.TrimSpace(r.Text) == "":
		return r, errors.New("the text is empty")
	case len(e.Text) > MaxText:
		return r, fmt.Errorf("the text has more than %d KiB; split it", MaxText>>10)
	case !utf8.ValidString(e.Text + name):
		return r, errors.New("the text is not UTF-8; save it as UTF-8")
	case len(e.ID) > longestName || len(e.Session) > longestName || strings.ContainsFunc(name, unicode.IsControl):
		return r, fmt.Errorf("an id or a session has up to %d bytes, and no control characters", longestName)
	case e.Time != "":
		r.Time, err = ParseTime(e.Time)
	}
	return r, err
}

// storable replaces the one character that PostgreSQL refuses, and keeps every offset.
func storable(text string) string { return strings.ReplaceAll(text, "\x00", " ") }

// Add scans records and stores them in order, and returns how many were new. A record whose id the space has stays as it is.
//
// Each record has its own level. A value that is found in one record is hidden in all of its session.
func (s *Space) Add(ctx context.Context, records []Record) (added int, err error) {
	sessions := map[string]*Values{}
	for i := range records {
		r := &records[i]
		if r.Level, r.Findings, err = s.tools.Scan(ctx, r.Text, nil); err != nil {
			return 0, err
		}
		if r.Session != "" {
			if sessions[r.Session] == nil {
				sessions[r.Session] = new(Values)
			}
			sessions[r.Session].Add(r.Text, r.Findings)
		}
	}
	for i := range records {
		r := &records[i]
		if in := sessions[r.Session]; in != nil {
			r.Findings = append(r.Findings, in.Find(r.Text)...)
		}
		r.Findings, r.Pending = detect.Merge(r.Findings), true
		r.Level = levelWith(r.Level, r.Findings)
	}
	const perTransaction = 500 // short ones keep other writers waiting less
	for some := range slices.Chunk(records, perTransaction) {
		if err := s.library.store.ChangeRecords(ctx, s.Address, func(c *store.Change) error {
			n, err := putNew(ctx, c, some)
			added += n
			return err
		}); err != nil {
			return added, err
		}
	}
	s.library.wake()
	return added, nil
}

// putNew stores the records that the space lacks. It leaves out one whose source was forgotten in the meantime.
func putNew(ctx context.Context, c *store.Change, records []Record) (int, error) {
	var ids []string
	for _, r := range records {
		ids = append(append(ids, r.ID), r.Sources...)
	}
	known, err := c.Get(ctx, ids)
	if err != nil {
		return 0, err
	}
	var fresh []Record
	for _, r := range records {
		old, exists := known[r.ID]
		switch {
		case slices.ContainsFunc(r.Sources, func(id string) bool { return known[id].State == store.Forgotten }):
		case !exists || old.State == store.Forgotten:
			known[r.ID], fresh = r, append(fresh, r)
		case old.State != "" && old.Text == r.Text: // said again, perhaps where more of it is known to be private
			if all := detect.Merge(slices.Concat(old.Findings, r.Findings)); old.Level < r.Level || covered(all) > covered(old.Findings) {
				old.Level, old.Findings, old.State = max(old.Level, r.Level), all, ""
				known[r.ID], fresh = old, append(fresh, old)
			}
		}
	}
	return len(fresh), c.Put(ctx, fresh)
}

// covered returns the bytes that merged findings hide.
func covered(findings []detect.Finding) (bytes int) {
	for _, f := range findings {
		bytes += f.End - f.Start
	}
	return bytes
}

// Forget erases the records that pick chooses and all that were derived from them, and returns how many those are
// together. pick gets only a record's ID, Kind, Session and Time.
func (s *Space) Forget(ctx context.Context, pick func(Record) bool) (int, error) {
	return s.forget(ctx, pick, func(Record) bool { return true })
}

// Expire forgets what is older than the retention time, and the notes that cite it. Answers have a time of their own.
func (s *Space) Expire(ctx context.Context) error {
	if s.tools.RetentionDays == 0 {
		return nil
	}
	oldest := time.Now().AddDate(0, 0, -s.tools.RetentionDays)
	_, err := s.forget(ctx, func(r Record) bool { return r.Time.Before(oldest) }, isDistilled)
	return err
}

func isDistilled(r Record) bool { return r.Kind == Note || r.Kind == Profile }

func (s *Space) forget(ctx context.Context, pick, follows func(Record) bool) (count int, err error) {
	err = s.library.store.ChangeRecords(ctx, s.Address, func(c *store.Change) error {
		records, err := c.Lineage(ctx)
		if err != nil {
			return err
		}
		derived, picked := map[string][]Record{}, map[string]bool{}
		var ids, again []string
		for _, r := range records {
			for _, source := range r.Sources {
				derived[source] = append(derived[source], r)
			}
			if pick(r) {
				picked[r.ID], ids = true, append(ids, r.ID)
			}
		}
		for next := 0; next < len(ids); next++ {
			for _, r := range derived[ids[next]] {
				if !picked[r.ID] && follows(r) {
					if picked[r.ID], ids = true, append(ids, r.ID); isDistilled(r) {
						again = append(again, r.Sources...) // what its other turns say is not to be lost with it
					}
				}
			}
		}
		count = len(ids)
		return cmp.Or(c.Forget(ctx, ids), c.SetPending(ctx, again, true))
	})
	return count, err
}
