package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"
)

// A Claim says who made an object at a provider.
type Claim struct {
	Owner string
	// Dollars is the estimated cost of running it, if it is a batch's input file.
	Dollars float64
	// Expires, if set, is when the claim may be forgotten.
	Expires time.Time
}

// AddClaims stores claims, by object. An object that has an owner keeps it.
func (s *Store) AddClaims(ctx context.Context, claims map[string]Claim) error {
	db, err := s.DB(ctx)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, object := range slices.Sorted(maps.Keys(claims)) { // in order, so that two replicas cannot deadlock
		c := claims[object]
		rows = append(rows, []any{object, c.Owner, c.Dollars, sql.NullInt64{Int64: c.Expires.UnixMilli(), Valid: !c.Expires.IsZero()}})
	}
	return Insert(ctx, db, `INSERT INTO sluice_owners VALUES %s ON CONFLICT (object) DO NOTHING`, rows)
}

// Claims returns the claims on those of the objects that have one, without their expiry.
func (s *Store) Claims(ctx context.Context, objects []string) (map[string]Claim, error) {
	db, err := s.DB(ctx)
	if err != nil {
		return nil, err
	}
	claims := map[string]Claim{}
	for some := range slices.Chunk(objects, maxArguments) {
		args := make([]any, len(some))
		for i, object := range some {
			args[i] = object
		}
		var object string
		var c Claim
		query := `SELECT object, owner, dollars FROM sluice_owners WHERE object IN (` + placeholders(0, len(args)) + `)`
		if err := Each(ctx, db, query, args, []any{&object, &c.Owner, &c.Dollars}, func() { claims[object] = c }); err != nil {
			return nil, err
		}
	}
	return claims, nil
}
