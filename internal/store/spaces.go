package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// A Space is the address of one memory. Two spaces that differ in any field share nothing.
type Space struct {
	Team   string `json:"team"`
	Client string `json:"client"`
	User   string `json:"user"` // the client's end user
	Name   string `json:"name"`
}

// Key stands for the space in the tables.
func (s Space) Key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", s.Team, s.Client, s.User, s.Name))
	return hex.EncodeToString(sum[:16])
}

// Spaces returns the spaces that hold a record.
func (s *Store) Spaces(ctx context.Context) ([]Space, error) {
	return s.spaces(ctx, `EXISTS (SELECT 1 FROM sluice_memory_records r WHERE r.space = s.space AND r.state || '' = 'current') ORDER BY team, client, end_user, name`)
}

// SpacesToEmbed returns spaces with a record that has no vector from this model.
func (s *Store) SpacesToEmbed(ctx context.Context, model string) ([]Space, error) {
	const from = `SELECT space FROM sluice_memory_records WHERE state = 'current' AND embedder`
	return s.spaces(ctx, `space IN (`+from+` < $1 UNION `+from+` > $1) ORDER BY busy_until LIMIT 100`, model) // <> could not use the index
}

// SpacesToDistil returns spaces with a record that has waited to be distilled since before a time.
func (s *Store) SpacesToDistil(ctx context.Context, before time.Time) ([]Space, error) {
	return s.spaces(ctx, `space IN (SELECT space FROM sluice_memory_records WHERE pending = 1 AND written < $1) ORDER BY busy_until LIMIT 100`, before.UnixMilli())
}

// SpacesOlderThan returns the spaces with a record from before a time.
func (s *Store) SpacesOlderThan(ctx context.Context, before time.Time) ([]Space, error) {
	return s.spaces(ctx, `space IN (SELECT space FROM sluice_memory_records WHERE state IN ('current', 'superseded') AND said < $1)`, before.UnixMilli())
}

func (s *Store) spaces(ctx context.Context, where string, args ...any) (spaces []Space, err error) {
	db, err := s.DB(ctx)
	if err != nil {
		return nil, err
	}
	var one Space
	err = Each(ctx, db, `SELECT team, client, end_user, name FROM sluice_memory_spaces s WHERE `+where, args,
		[]any{&one.Team, &one.Client, &one.User, &one.Name}, func() { spaces = append(spaces, one) })
	return spaces, err
}

// LeaseSpace reports whether the caller may work on a space for so long, without another replica doing the same work.
func (s *Store) LeaseSpace(ctx context.Context, space Space, length time.Duration) (bool, error) {
	now := time.Now()
	result, err := s.db.ExecContext(ctx, `UPDATE sluice_memory_spaces SET busy_until = $1 WHERE space = $2 AND busy_until <= $3`,
		now.Add(length).UnixMilli(), space.Key(), now.UnixMilli())
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

// ReleaseSpace ends a lease early.
func (s *Store) ReleaseSpace(ctx context.Context, space Space) error {
	_, err := s.db.ExecContext(ctx, `UPDATE sluice_memory_spaces SET busy_until = $1 WHERE space = $2`, time.Now().UnixMilli(), space.Key())
	return err
}

// SweepMemory deletes what only conversations from before a time could need. Private pins stay, since
// the answers that they mark stay private for as long as a client keeps them.
func (s *Store) SweepMemory(ctx context.Context, before time.Time) error {
	db, err := s.DB(ctx)
	for _, statement := range []string{
		`DELETE FROM sluice_memory_pins WHERE private = 0 AND written < $1`,
		`DELETE FROM sluice_memory_records WHERE state IN ('superseded', 'forgotten') AND written < $1`,
		`DELETE FROM sluice_memory_spaces WHERE version / 1000 < $1 AND NOT EXISTS (SELECT 1 FROM sluice_memory_records r WHERE r.space = sluice_memory_spaces.space)`,
	} {
		if err == nil {
			_, err = db.ExecContext(ctx, statement, before.UnixMilli())
		}
	}
	return err
}
