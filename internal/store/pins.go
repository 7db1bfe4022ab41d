package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// A Pin says which notes a turn of a conversation was given.
type Pin struct {
	// Turn is the id of the turn's own record. It is empty in a pin that is not to be listed.
	Turn  string
	Notes []Match
	// Private says that the turn's answer may hold something of an S3 record.
	Private bool
	Written time.Time
}

// A Match says why a record was found. It holds none of the record's words, so that it can outlive them.
type Match struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"`
	// Words counts the question's words that the record has, and Nearby those that only its neighbours have.
	Words  int  `json:"words,omitempty"`
	Nearby int  `json:"nearby,omitempty"`
	Date   bool `json:"date,omitempty"`
	// Similarity is the cosine of the two embeddings, if there are any.
	Similarity float64 `json:"similarity,omitempty"`
}

// PutPins stores pins by their keys, in place of earlier ones.
func (s *Store) PutPins(ctx context.Context, space Space, pins map[string]Pin) error {
	db, err := s.DB(ctx)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, key := range slices.Sorted(maps.Keys(pins)) { // in order, so that two replicas cannot deadlock
		p := pins[key]
		rows = append(rows, []any{key, space.Key(), p.Turn, listAsJSON(p.Notes), asInteger(p.Private), time.Now().UnixMilli()})
	}
	return Insert(ctx, db, `INSERT INTO sluice_memory_pins VALUES %s ON CONFLICT (pin) DO UPDATE SET
		turn = excluded.turn, notes = excluded.notes, private = excluded.private, written = excluded.written`, rows)
}

// Pins returns the pins that exist among these keys.
func (s *Store) Pins(ctx context.Context, keys []string) (map[string]Pin, error) {
	pins := map[string]Pin{}
	for some := range slices.Chunk(keys, maxArguments) {
		if err := s.eachPin(ctx, `pin IN (`+placeholders(0, len(some))+`)`, anys(some), func(key string, p Pin) { pins[key] = p }); err != nil {
			return nil, err
		}
	}
	return pins, nil
}

// LatestPins returns a space's latest turns that were given notes, newest first.
func (s *Store) LatestPins(ctx context.Context, space Space, limit int) (pins []Pin, err error) {
	err = s.eachPin(ctx, `space = $1 AND turn <> '' AND notes <> '' ORDER BY written DESC LIMIT $2`, []any{space.Key(), limit},
		func(_ string, p Pin) { pins = append(pins, p) })
	return pins, err
}

// PrivatePins visits the private pins of all spaces that were written after a time.
func (s *Store) PrivatePins(ctx context.Context, after time.Time, visit func(key string, p Pin)) error {
	return s.eachPin(ctx, `private = 1 AND written > $1`, []any{after.UnixMilli()}, visit)
}

func (s *Store) eachPin(ctx context.Context, where string, args []any, visit func(key string, p Pin)) error {
	db, err := s.DB(ctx)
	if err != nil {
		return err
	}
	var key, turn, notes string
	var private, written int64
	return Each(ctx, db, `SELECT pin, turn, notes, private, written FROM sluice_memory_pins WHERE `+where, args, []any{&key, &turn, &notes, &private, &written}, func() {
		p := Pin{Turn: turn, Private: private == 1, Written: time.UnixMilli(written)}
		_ = json.Unmarshal([]byte(notes), &p.Notes) // it is empty for no notes
		visit(key, p)
	})
}
