// Package store is the database beside the proxy: SQLite for one machine, or PostgreSQL for many.
// Both get the same queries, with $1, $2 for their arguments.
//
// To keep something new in it, add a file to migrations, and query it through [Store.DB] or [Store.Write].
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver

	"github.com/sluice-proxy/sluice/internal/config"
)

// An Engine is a kind of database.
type Engine string

// The engines. Their names also pick the migrations that are for only one of them.
const (
	SQLite   Engine = "sqlite"
	Postgres Engine = "postgres"
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	Engine Engine

	db       *sql.DB
	migrated atomic.Bool
}

const maxConnections = 8

// Open prepares the store that the configuration names. It does not connect: a server that is
// down now is used once it is up. Call [Store.Ready] to find out early.
func Open(c config.Store) (s *Store, err error) {
	if file, ok := c.SQLiteFile(); ok {
		s, err = openSQLite(file)
	} else {
		s, err = openPostgres(string(c.URL))
	}
	if err != nil {
		return nil, fmt.Errorf("store.url: %w", err)
	}
	s.db.SetMaxOpenConns(maxConnections)
	s.db.SetMaxIdleConns(maxConnections)
	s.db.SetConnMaxIdleTime(time.Minute)
	return s, nil
}

func openSQLite(file string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	// SQLite would let everyone read a new file. One that exists is left alone, since
	// closing it here would release the locks of this process's other connections.
	if created, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		created.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	// With a write-ahead log, a commit survives the process without waiting for the disk.
	const settings = "_txlock=immediate&_pragma=busy_timeout(2000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(1)"
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(file)}).EscapedPath()+"?"+settings)
	return &Store{Engine: SQLite, db: db}, err
}

func openPostgres(address string) (*Store, error) {
	settings, err := pgx.ParseConfig(address)
	if err != nil { // its text may quote the password
		return nil, errors.New("this PostgreSQL URL cannot be used; check its options and the files that they name, and percent-encode any @, / or # in the password")
	}
	return &Store{Engine: Postgres, db: stdlib.OpenDB(*settings)}, nil
}

// Close closes the connections.
func (s *Store) Close() error { return s.db.Close() }

// DB returns the database, with its tables up to date.
func (s *Store) DB(ctx context.Context) (*sql.DB, error) { return s.db, s.Ready(ctx) }

// Write runs change in a transaction, and commits it unless that fails. Of all replicas' transactions
// with the same lock, one runs at a time. change gets the database's clock, which all replicas share.
func (s *Store) Write(ctx context.Context, lock string, change func(tx *sql.Tx, now time.Time) error) error {
	if err := s.Ready(ctx); err != nil {
		return err
	}
	return s.write(ctx, lock, change)
}

func (s *Store) write(ctx context.Context, lock string, change func(*sql.Tx, time.Time) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit

	now := time.Now() // SQLite has one machine, and one writer at a time
	if s.Engine == Postgres {
		// The timeout frees the lock from a replica that is frozen or cut off while it holds it.
		const take = `SELECT clock_timestamp() FROM set_config('idle_in_transaction_session_timeout', '2s', true), pg_advisory_xact_lock(hashtext($1))`
		if err := tx.QueryRowContext(ctx, take, "sluice "+lock).Scan(&now); err != nil {
			return err
		}
	}
	if err := change(tx, now); err != nil {
		return err
	}
	return tx.Commit()
}

// A Querier is a database or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Each runs a query, and calls visit after scanning each row into columns.
func Each(ctx context.Context, q Querier, query string, args, columns []any, visit func()) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// Insert runs a statement for many rows in few round trips. The rows take the place of its %s, as in
// "INSERT INTO t (a, b) VALUES %s ON CONFLICT DO NOTHING".
func Insert(ctx context.Context, q Querier, statement string, rows [][]any) error {
	for len(rows) > 0 {
		var args []any
		var values []string
		for ; len(rows) > 0 && len(args) < maxArguments; rows = rows[1:] {
			values = append(values, "("+placeholders(len(args), len(rows[0]))+")")
			args = append(args, rows[0]...)
		}
		if _, err := q.ExecContext(ctx, fmt.Sprintf(statement, strings.Join(values, ",")), args...); err != nil {
			return err
		}
	}
	return nil
}

// maxArguments keeps statements small; the SQLite driver's time grows with the square of their number.
const maxArguments = 500

// placeholders returns n of them, numbered on from used.
func placeholders(used, n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprint("$", used+i+1)
	}
	return strings.Join(list, ",")
}
