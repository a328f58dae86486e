package cluster

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

const (
	// observationConnections is enough for a flush, a lease and two reads at once.
	observationConnections = 4

	// The table is no part of the log's format. A release that does not know it ignores it.
	createObservations = `
CREATE TABLE IF NOT EXISTS registry_observations (
    key   bytea  PRIMARY KEY,
    noted bigint NOT NULL, -- in Unix microseconds
    value bytea  NOT NULL
)`

	// selectObservations reads ranges of keys, with their values if $3 is true. OFFSET keeps
	// the planner from comparing every row with every range.
	selectObservations = `
SELECT key, noted, CASE WHEN $3 THEN value END, length(value)
FROM unnest($1::bytea[], $2::bytea[]) wanted (low, high),
     LATERAL (SELECT * FROM registry_observations WHERE key BETWEEN low AND high OFFSET 0) found`
)

// Observations is an [observed.Backend] in the database of a cluster.
type Observations struct {
	// link has connections and timeouts of its own, so that observations never hold up the log.
	link *Log
	// created is set while the table is known to exist.
	created atomic.Bool
}

// OpenObservations checks a URL. Like [Open], it does not connect.
func OpenObservations(url string, timeout time.Duration) (*Observations, error) {
	link, err := open(url, timeout, observationConnections)
	if err != nil {
		return nil, err
	}
	return &Observations{link: link}, nil
}

// Shared implements [observed.Backend].
func (*Observations) Shared() bool { return true }

// Close implements [observed.Backend].
func (o *Observations) Close() error {
	o.link.Close()
	return nil
}

// Read implements [observed.Backend].
func (o *Observations) Read(ctx context.Context, prefixes []string) (rows []observed.Row, err error) {
	err = o.link.withRetry(ctx, tripTimeouts, func(ctx context.Context, conn *pgxpool.Conn) error {
		defer conn.Release()
		return conn.SendBatch(ctx, selectRows(prefixes, true, &rows)).Close()
	})
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return nil, nil
	}
	return rows, err
}

// selectRows makes the statements that read the rows under some prefixes into a list.
func selectRows(prefixes []string, withValues bool, into *[]observed.Row) *pgx.Batch {
	lows := make([][]byte, len(prefixes))
	highs := make([][]byte, len(prefixes))
	for i, prefix := range prefixes {
		lows[i] = []byte(prefix)
		highs[i] = append([]byte(prefix), bytes.Repeat([]byte{0xff}, observed.MaxKeyBytes-len(prefix))...)
	}
	batch := &pgx.Batch{}
	// The planner expects hundreds of rows in each range, and would have the query compiled.
	// For a thousand keys, that takes ten times as long as running it.
	batch.Queue(`SET LOCAL jit = off`)
	batch.Queue(selectObservations, lows, highs, withValues).Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, func(found pgx.CollectableRow) (row observed.Row, err error) {
			var key []byte
			err = found.Scan(&key, &row.Noted, &row.Value, &row.Size)
			row.Key = string(key)
			return row, err
		})
		return err
	})
	return batch
}

// Update implements [observed.Backend]. It creates the table if need be.
func (o *Observations) Update(ctx context.Context, fn func(observed.Tx) ([]observed.Row, error)) (err error) {
	defer func() { o.created.Store(err == nil) }()
	tx := &observationTx{ctx: ctx}
	tx.transaction, err = o.link.begin(ctx, func(batch *pgx.Batch) {
		// Observations may be lost in a failover, so they do not wait for a standby.
		batch.Queue(`SET LOCAL synchronous_commit = local`)
		batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('schema-registry observations'), hashtext(coalesce(current_schema(), '')))`)
		if !o.created.Load() {
			batch.Queue(createObservations)
		}
		batch.Queue(`SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint`).QueryRow(func(row pgx.Row) error {
			return row.Scan(&tx.now)
		})
	})
	if err != nil {
		return err
	}
	defer tx.Release(ctx)
	rows, err := fn(tx)
	if err != nil {
		return err
	}
	return tx.send(ctx, tripTimeouts, commitRows(rows))
}

// commitRows makes the statements that write rows and end the transaction.
func commitRows(rows []observed.Row) *pgx.Batch {
	var keys, values, deleted [][]byte
	var noted []int64
	for _, row := range rows {
		if row.Value == nil {
			deleted = append(deleted, []byte(row.Key))
			continue
		}
		keys = append(keys, []byte(row.Key))
		noted = append(noted, row.Noted)
		values = append(values, row.Value)
	}
	batch := &pgx.Batch{}
	if len(deleted) > 0 {
		batch.Queue(`DELETE FROM registry_observations WHERE key = ANY ($1::bytea[])`, deleted)
	}
	if len(keys) > 0 {
		batch.Queue(`
INSERT INTO registry_observations (key, noted, value)
SELECT * FROM unnest($1::bytea[], $2::bigint[], $3::bytea[])
ON CONFLICT (key) DO UPDATE SET noted = excluded.noted, value = excluded.value`, keys, noted, values)
	}
	batch.Queue(`COMMIT`)
	return batch
}

// observationTx is an [observed.Tx].
type observationTx struct {
	*transaction
	ctx context.Context // It lives for one call of Update.
	now int64
}

func (tx *observationTx) Now() time.Time { return time.UnixMilli(tx.now) }

func (tx *observationTx) Read(prefixes []string) (rows []observed.Row, err error) {
	err = tx.send(tx.ctx, tripTimeouts, selectRows(prefixes, true, &rows))
	return rows, err
}

func (tx *observationTx) List(prefixes []string) (rows []observed.Row, err error) {
	err = tx.send(tx.ctx, tripTimeouts, selectRows(prefixes, false, &rows))
	return rows, err
}
