package store

import (
	"context"
	"database/sql"
	"time"
)

// A Counter names what one account uses in one period.
type Counter struct{ Period, Account string }

// A Lease is a replica's part of a limit. The table sluice_leases explains its fields.
type Lease struct{ Reported, Reserved, Granted float64 }

// Usage is what the store knows of a counter.
type Usage struct {
	Amount float64
	Age    time.Duration // since Amount was written
	// Own is the asking replica's lease, or nil. Others is the sum of the other running replicas'.
	Own    *Lease
	Others Lease
}

// A Turn is one replica's look at all counters, and its changes to them. No other replica has a turn meanwhile.
type Turn struct {
	// Replicas counts those that are running, this one too.
	Replicas int
	Usage    map[Counter]Usage

	now             int64
	replica         string
	amounts, leases [][]any
}

// SetAmount changes a counter's amount.
func (t *Turn) SetAmount(c Counter, amount float64) {
	t.amounts = append(t.amounts, []any{c.Period, c.Account, amount, t.now})
}

// SetLease changes the replica's lease on a counter.
func (t *Turn) SetLease(c Counter, l Lease) {
	t.leases = append(t.leases, []any{t.replica, c.Period, c.Account, l.Reported, l.Reserved, l.Granted})
}

// A Replica is a process that takes turns.
type Replica struct {
	ID string
	// Periods are those that it counts in now.
	Periods []string
	// Silence is how long another replica may go unseen and still count as running.
	Silence time.Duration
	// Leaving says that this is its last turn, after which its leases are void.
	Leaving bool
}

// TakeTurn reads the counters, lets change alter them, and writes the changes, all in one transaction.
func (s *Store) TakeTurn(ctx context.Context, r Replica, change func(*Turn)) error {
	return s.Write(ctx, "usage", func(tx *sql.Tx, now time.Time) error {
		t := &Turn{Usage: map[Counter]Usage{}, now: now.UnixMilli(), replica: r.ID}
		const seen = `INSERT INTO sluice_replicas VALUES ($1, $2) ON CONFLICT (replica) DO UPDATE SET seen = excluded.seen`
		if _, err := tx.ExecContext(ctx, seen, r.ID, t.now); err != nil {
			return err
		}
		if err := t.read(ctx, tx, r); err != nil {
			return err
		}
		change(t)
		const amounts = `INSERT INTO sluice_usage VALUES %s ON CONFLICT (period, account) DO UPDATE SET amount = excluded.amount, updated = excluded.updated`
		if err := Insert(ctx, tx, amounts, t.amounts); err != nil {
			return err
		}
		if r.Leaving {
			_, err := tx.ExecContext(ctx, `DELETE FROM sluice_replicas WHERE replica = $1`, r.ID)
			return err
		}
		return Insert(ctx, tx, `INSERT INTO sluice_leases VALUES %s ON CONFLICT (replica, period, account)
			DO UPDATE SET reported = excluded.reported, reserved = excluded.reserved, granted = excluded.granted`, t.leases)
	})
}

func (t *Turn) read(ctx context.Context, tx *sql.Tx, r Replica) error {
	since := t.now - r.Silence.Milliseconds()
	if err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM sluice_replicas WHERE seen >= $1`, since).Scan(&t.Replicas); err != nil {
		return err
	}
	var periods []any
	for _, period := range r.Periods {
		periods = append(periods, period)
	}
	inPeriods := "period IN (" + placeholders(0, len(periods)) + ")"

	var c Counter
	var amount float64
	var updated int64
	err := Each(ctx, tx, `SELECT period, account, amount, updated FROM sluice_usage WHERE `+inPeriods, periods,
		[]any{&c.Period, &c.Account, &amount, &updated}, func() {
			t.Usage[c] = Usage{Amount: amount, Age: time.Duration(max(t.now-updated, 0)) * time.Millisecond}
		})
	if err != nil {
		return err
	}
	var replica string
	var l Lease
	return Each(ctx, tx, `SELECT replica, period, account, reported, reserved, granted FROM sluice_replicas JOIN sluice_leases USING (replica)
		WHERE `+inPeriods+` AND seen >= `+placeholders(len(periods), 1), append(periods, since),
		[]any{&replica, &c.Period, &c.Account, &l.Reported, &l.Reserved, &l.Granted}, func() {
			u := t.Usage[c]
			if replica == r.ID {
				u.Own = new(l)
			} else {
				u.Others.Reserved, u.Others.Granted = u.Others.Reserved+l.Reserved, u.Others.Granted+l.Granted
			}
			t.Usage[c] = u
		})
}

// Sweep deletes the rows that nobody will read again. Past spending stays, for the operator's own queries.
func (s *Store) Sweep(ctx context.Context) error {
	err := s.Write(ctx, "usage", func(tx *sql.Tx, now time.Time) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sluice_replicas WHERE seen < $1`, now.Add(-24*time.Hour).UnixMilli()); err != nil {
			return err
		}
		// Periods sort by date, and "minute" after all of them.
		_, err := tx.ExecContext(ctx, `DELETE FROM sluice_leases WHERE period < $1`, now.UTC().AddDate(0, 0, -2).Format("2006-01"))
		return err
	})
	if err == nil {
		_, err = s.db.ExecContext(ctx, `DELETE FROM sluice_owners WHERE expires < $1`, time.Now().UnixMilli())
	}
	return err
}
