package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/router"
)

// The states of a record.
const (
	Current    = "current"
	Superseded = "superseded" // no search finds it, but conversations that were given it still carry it
	Forgotten  = "forgotten"  // only its id is left, which tells the replicas to drop it
)

// A Record is one entry of a memory. The table sluice_memory_records explains its fields.
type Record struct {
	ID, State, Kind, Topic, Session string
	Time                            time.Time
	Level                           router.Level
	Text                            string
	Findings                        []detect.Finding
	Sources                         []string
	Pending                         bool
	Embedder                        string
	Vector                          []byte
	Seq, Changed                    int64
}

// Records reads the records of one space.
type Records struct {
	q     Querier
	space string
}

// Records returns the reader of a space.
func (s *Store) Records(ctx context.Context, space Space) (Records, error) {
	db, err := s.DB(ctx)
	return Records{db, space.Key()}, err
}

// each visits the records that meet a condition, whose arguments are numbered from $2.
func (r Records) each(ctx context.Context, where string, args []any, visit func(Record)) error {
	var one Record
	var said int64
	var findings, sources string
	var damaged error
	columns := []any{&one.ID, &one.Seq, &one.Changed, &one.State, &one.Kind, &one.Topic, &one.Session, &said, &one.Level, &one.Text, &findings, &sources, &one.Embedder, &one.Vector}
	const query = `SELECT id, seq, changed, state, kind, topic, session, said, level, body, findings, sources, embedder, vector FROM sluice_memory_records WHERE space = $1 AND `
	err := Each(ctx, r.q, query+where, append([]any{r.space}, args...), columns, func() {
		one.Time, one.Findings, one.Sources = time.UnixMilli(said).UTC(), nil, nil
		if damaged == nil && findings != "" {
			damaged = json.Unmarshal([]byte(findings), &one.Findings)
		}
		if damaged == nil && sources != "" {
			damaged = json.Unmarshal([]byte(sources), &one.Sources)
		}
		if damaged == nil {
			visit(one)
		}
	})
	if err != nil {
		return err
	}
	return damaged
}

func (r Records) list(ctx context.Context, where string, args ...any) (records []Record, err error) {
	err = r.each(ctx, where, args, func(one Record) { records = append(records, one) })
	return records, err
}

// Since visits what has changed after a version, in the order in which the records were added.
func (r Records) Since(ctx context.Context, version int64, visit func(Record)) error {
	return r.each(ctx, `changed > $2 ORDER BY seq`, []any{version}, visit)
}

// Get returns the records with these ids, in any state.
func (r Records) Get(ctx context.Context, ids []string) (map[string]Record, error) {
	found := make(map[string]Record, len(ids))
	for some := range slices.Chunk(ids, maxArguments) {
		if err := r.each(ctx, `id IN (`+placeholders(1, len(some))+`)`, anys(some), func(one Record) { found[one.ID] = one }); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Before returns current records that are older than one, newest first. Only that one's Time and Seq count.
func (r Records) Before(ctx context.Context, newer Record, limit int) ([]Record, error) {
	// Here and below, || '' keeps the planner on the space's own index, and off those that span all spaces.
	return r.list(ctx, `state || '' = 'current' AND (said, seq) < ($2, $3) ORDER BY said DESC, seq DESC LIMIT $4`, newer.Time.UnixMilli(), newer.Seq, limit)
}

// OfKind returns the current records of a kind, oldest first.
func (r Records) OfKind(ctx context.Context, kind string) ([]Record, error) {
	return r.list(ctx, `state || '' = 'current' AND kind = $2 ORDER BY seq`, kind)
}

// Pending returns the first records that wait to be distilled.
func (r Records) Pending(ctx context.Context, limit int) ([]Record, error) {
	return r.list(ctx, `pending = 1 ORDER BY seq LIMIT $2`, limit)
}

// Unembedded returns records that have no vector from this model.
func (r Records) Unembedded(ctx context.Context, model string, limit int) ([]Record, error) {
	records, err := r.list(ctx, `state = 'current' AND embedder < $2 LIMIT $3`, model, limit)
	if err != nil || len(records) > 0 {
		return records, err
	}
	return r.list(ctx, `state = 'current' AND embedder > $2 LIMIT $3`, model, limit)
}

// Lineage returns every record that is not forgotten, with only its ID, Kind, Session, Time and Sources.
func (r Records) Lineage(ctx context.Context) (records []Record, err error) {
	var one Record
	var said int64
	var sources string
	var damaged error
	err = Each(ctx, r.q, `SELECT id, kind, session, said, sources FROM sluice_memory_records WHERE space = $1 AND state <> 'forgotten'`,
		[]any{r.space}, []any{&one.ID, &one.Kind, &one.Session, &said, &sources}, func() {
			if one.Time, one.Sources = time.UnixMilli(said), nil; sources != "" && damaged == nil {
				damaged = json.Unmarshal([]byte(sources), &one.Sources)
			}
			records = append(records, one)
		})
	if err != nil {
		return nil, err
	}
	return records, damaged
}

// A Change writes the records of one space, within a transaction.
type Change struct {
	Records
	version, now int64
	erased       bool
}

// ChangeRecords runs change, and commits it unless that fails. One change to a space runs at a
// time, so its versions become visible in order, and [Records.Since] misses nothing.
func (s *Store) ChangeRecords(ctx context.Context, space Space, change func(*Change) error) error {
	c := &Change{Records: Records{space: space.Key()}}
	err := s.Write(ctx, "memory "+c.space, func(tx *sql.Tx, now time.Time) error {
		c.q, c.now = tx, now.UnixMilli()
		if s.Engine == SQLite { // or forgotten text would stay in the file's free pages
			if _, err := tx.ExecContext(ctx, `PRAGMA secure_delete = ON`); err != nil {
				return err
			}
		}
		// The first version is the time, so that a space that was swept and is made again does not repeat one.
		const open = `INSERT INTO sluice_memory_spaces VALUES ($1, $2, $3, $4, $5, $6, 0) ON CONFLICT (space) DO UPDATE SET name = excluded.name RETURNING version`
		if err := tx.QueryRowContext(ctx, open, c.space, space.Team, space.Client, space.User, space.Name, now.UnixMicro()).Scan(&c.version); err != nil {
			return err
		}
		if err := change(c); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE sluice_memory_spaces SET version = $1 WHERE space = $2`, c.version, c.space)
		return err
	})
	if err == nil && c.erased && s.Engine == SQLite { // the write-ahead log holds copies too
		_, err = s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return err
}

// Put adds records, whose ids differ, in place of any with the same id.
func (c *Change) Put(ctx context.Context, records []Record) error {
	rows := make([][]any, len(records))
	for i, r := range records {
		c.version++
		rows[i] = []any{
			c.space, r.ID, c.version, c.version, c.now, Current, r.Kind, r.Topic, r.Session, r.Time.UnixMilli(), int(r.Level),
			r.Text, listAsJSON(r.Findings), listAsJSON(r.Sources), asInteger(r.Pending), r.Embedder, r.Vector,
		}
	}
	return Insert(ctx, c.q, `INSERT INTO sluice_memory_records VALUES %s ON CONFLICT (space, id) DO UPDATE SET
		seq = excluded.seq, changed = excluded.changed, written = excluded.written, state = excluded.state, kind = excluded.kind,
		topic = excluded.topic, session = excluded.session, said = excluded.said, level = excluded.level, body = excluded.body,
		findings = excluded.findings, sources = excluded.sources, pending = excluded.pending, embedder = excluded.embedder, vector = excluded.vector`, rows)
}

// Forget erases all of these records but their ids.
func (c *Change) Forget(ctx context.Context, ids []string) error {
	c.erased = c.erased || len(ids) > 0
	return c.update(ctx, ids, `state = 'forgotten', topic = '', session = '', said = 0, body = '', findings = '', sources = '', pending = 0, embedder = '', vector = NULL`)
}

// Supersede takes records out of every search.
func (c *Change) Supersede(ctx context.Context, ids []string) error {
	return c.update(ctx, ids, `state = 'superseded', embedder = '', vector = NULL`)
}

// SetPending says whether records wait to be distilled.
func (c *Change) SetPending(ctx context.Context, ids []string, pending bool) error {
	return c.update(ctx, ids, `pending = $4`, asInteger(pending))
}

// SetVector gives a record its embedding.
func (c *Change) SetVector(ctx context.Context, id, model string, vector []byte) error {
	return c.update(ctx, []string{id}, `embedder = $4, vector = $5`, model, vector)
}

// update changes those of the records that are not forgotten. The arguments of set are numbered from $4.
func (c *Change) update(ctx context.Context, ids []string, set string, args ...any) error {
	c.version++
	args = append([]any{c.space, c.version, c.now}, args...)
	for some := range slices.Chunk(ids, maxArguments) {
		statement := `UPDATE sluice_memory_records SET changed = $2, written = $3, ` + set +
			` WHERE space = $1 AND state <> 'forgotten' AND id IN (` + placeholders(len(args), len(some)) + `)`
		if _, err := c.q.ExecContext(ctx, statement, slices.Concat(args, anys(some))...); err != nil {
			return err
		}
	}
	return nil
}

func anys(values []string) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}

// listAsJSON writes an empty list as nothing, which is quicker to read.
func listAsJSON[T any](list []T) string {
	if len(list) == 0 {
		return ""
	}
	text, _ := json.Marshal(list) // these hold only strings and finite numbers
	return string(text)
}

func asInteger(b bool) int {
	if b {
		return 1
	}
	return 0
}
