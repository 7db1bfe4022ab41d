package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The files are named NNNN_what.sql, numbered from 0001. Where the engines need different statements, a
// number also has NNNN_what.sqlite.sql or NNNN_what.postgres.sql. A released file is never changed.
//
//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer reports a store whose tables a later release has changed.
var ErrNewer = errors.New("the store was written by a newer sluice")

// Ready connects, and brings the tables up to date. Once that has worked, it costs nothing.
func (s *Store) Ready(ctx context.Context) error {
	for !s.migrated.Load() {
		// All steps are one transaction under a lock, so replicas that start together take turns.
		err := s.write(ctx, "migrate", func(tx *sql.Tx, _ time.Time) error { return s.migrate(ctx, tx) })
		switch {
		case err == nil:
			s.migrated.Store(true)
		case isBusy(err) && ctx.Err() == nil: // SQLite does not wait for another process that is setting up the file
			time.Sleep(10 * time.Millisecond)
		default:
			return err
		}
	}
	return nil
}

// Probe reports whether Ready would work, and changes nothing. An upgrade would lock older replicas out.
func (s *Store) Probe(ctx context.Context) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	return errors.Join(s.migrate(ctx, tx), tx.Rollback())
}

func isBusy(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_BUSY
}

func (s *Store) migrate(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS sluice_migrations (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM sluice_migrations`).Scan(&version); err != nil {
		return err
	}
	steps := s.steps()
	if version > len(steps) {
		return fmt.Errorf("%w: its format is %d, and this one reads up to %d; upgrade sluice, or set store.url to another database", ErrNewer, version, len(steps))
	}
	for ; version < len(steps); version++ {
		if _, err := tx.ExecContext(ctx, steps[version]+fmt.Sprintf("INSERT INTO sluice_migrations VALUES (%d);", version+1)); err != nil {
			return fmt.Errorf("migrating the store to format %d: %w", version+1, err)
		}
	}
	return nil
}

// steps returns each migration's statements for the store's engine, with those for both engines first.
func (s *Store) steps() (steps []string) {
	for {
		files, _ := fs.Glob(migrations, fmt.Sprintf("migrations/%04d_*.sql", len(steps)+1)) // the pattern is valid
		if len(files) == 0 {
			return steps
		}
		var shared, own string
		for _, file := range files {
			content, _ := migrations.ReadFile(file) // it is embedded
			switch _, engine, _ := strings.Cut(strings.TrimSuffix(file, ".sql"), "."); Engine(engine) {
			case "":
				shared += string(content) + "\n"
			case s.Engine:
				own += string(content) + "\n"
			}
		}
		steps = append(steps, shared+own)
	}
}
