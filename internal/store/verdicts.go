package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// A Subject is what a run of trials is about: one team's use of one cheap model for one tier.
type Subject struct{ Team, Tier, Model string }

// Verdicts returns each subject's latest verdicts. The table sluice_verdicts explains them.
func (s *Store) Verdicts(ctx context.Context) (map[Subject]string, error) {
	db, err := s.DB(ctx)
	if err != nil {
		return nil, err
	}
	var of Subject
	var verdicts string
	all := map[Subject]string{}
	err = Each(ctx, db, `SELECT team, tier, model, verdicts FROM sluice_verdicts`, nil, []any{&of.Team, &of.Tier, &of.Model, &verdicts}, func() { all[of] = verdicts })
	return all, err
}

// ChangeVerdicts replaces a subject's verdicts by what change makes of them.
func (s *Store) ChangeVerdicts(ctx context.Context, of Subject, change func(string) string) error {
	return s.Write(ctx, "verdicts", func(tx *sql.Tx, _ time.Time) error {
		var verdicts string
		err := tx.QueryRowContext(ctx, `SELECT verdicts FROM sluice_verdicts WHERE team = $1 AND tier = $2 AND model = $3`, of.Team, of.Tier, of.Model).Scan(&verdicts)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO sluice_verdicts VALUES ($1, $2, $3, $4) ON CONFLICT (team, tier, model) DO UPDATE SET verdicts = excluded.verdicts`,
			of.Team, of.Tier, of.Model, change(verdicts))
		return err
	})
}
