package cluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/schemaregistry/schema-registry/storage"
)

//go:embed tables.sql
var createTables string

// ErrNotEmpty means that a database cannot be seeded because it has changes.
var ErrNotEmpty = errors.New("the database already holds a registry")

// transaction is an open transaction, and the connection that it occupies.
type transaction struct {
	log   *Log
	conn  *pgxpool.Conn
	epoch *epoch
	// renewal is nil unless the transaction is that of a [Log.Lock].
	renewal *renewal

	// head is the token of the log's last change, and replication says whether the standby has it.
	head        storage.Token
	replication replication
}

// begin opens a transaction and runs the statements that queue adds, all in one
// round trip. The server ends it if this node stops sending or receiving.
func (l *Log) begin(ctx context.Context, queue func(*pgx.Batch)) (t *transaction, err error) {
	idle := (idleTimeouts * l.timeout).Milliseconds()
	lock := (lockTimeouts * l.timeout).Milliseconds()
	epoch := l.epoch.Load()
	err = l.withRetry(ctx, tripTimeouts, func(ctx context.Context, conn *pgxpool.Conn) error {
		t = &transaction{log: l, conn: conn, epoch: epoch}
		var batch pgx.Batch
		// At a stricter level, reads would miss what was committed while waiting for the lock.
		batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
		batch.Queue(fmt.Sprintf(`SET LOCAL idle_in_transaction_session_timeout = %d`, idle))
		batch.Queue(fmt.Sprintf(`SET LOCAL tcp_user_timeout = %d`, idle))
		batch.Queue(fmt.Sprintf(`SET LOCAL lock_timeout = %d`, lock))
		// commitAcknowledged has to hear the warning about a cancelled wait.
		batch.Queue(`SET LOCAL client_min_messages = warning`)
		// A commit must be on disk when it returns, on the standby too. The one stronger setting is kept.
		batch.Queue(`SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') <> 'remote_apply'`)
		queue(&batch)
		err := conn.SendBatch(ctx, &batch).Close()
		if err != nil {
			t.Release(ctx)
		}
		return err
	})
	return t, err
}

// send makes one round trip, which is never repeated.
func (t *transaction) send(ctx context.Context, timeouts int, batch *pgx.Batch) error {
	return t.log.within(ctx, t.epoch, timeouts, func(ctx context.Context) error {
		return t.log.outcome(t.conn.SendBatch(ctx, batch).Close())
	})
}

// Commit appends entries and ends the transaction. If it succeeds, the standby has the whole log.
func (t *transaction) Commit(ctx context.Context, entries []storage.LogEntry) error {
	defer t.Release(ctx)
	held := t.renewal.age()
	t.renewal.stop()
	timeouts := 1 // Without entries there is nothing to carry, and reads may be waiting.
	if len(entries) > 0 {
		timeouts = tripTimeouts
		t.head = entries[len(entries)-1].Token
	} else if t.replication.acknowledged() {
		return nil
	}
	if err := t.commitAcknowledged(ctx, timeouts, appendBatch(entries)); err != nil {
		return t.log.blameSlowWrite(err, held)
	}
	if t.replication.synchronous {
		t.leaveReceipt(ctx)
	}
	return nil
}

// Release rolls back what has not been committed.
func (t *transaction) Release(ctx context.Context) {
	if t.conn == nil {
		return
	}
	t.renewal.stop()
	conn := t.conn.Conn().PgConn()
	inTransaction := !conn.IsClosed() && conn.TxStatus() != 'I' // I stands for idle.
	if inTransaction {
		var batch pgx.Batch
		batch.Queue(`ROLLBACK`)
		_ = t.send(ctx, 1, &batch) // The pool closes a connection that is still in a transaction.
	}
	t.conn.Release()
	t.conn = nil
}

// Lock locks the head's row, and then reads the changes that follow a revision.
func (l *Log) Lock(ctx context.Context, after uint64) (page storage.LogPage, lock storage.LogLock, err error) {
	var state replication
	t, err := l.begin(ctx, func(batch *pgx.Batch) {
		batch.Queue(`SELECT revision FROM registry_head FOR UPDATE`)
		batch.Queue(selectPage, after).Query(func(rows pgx.Rows) (err error) {
			page, state, err = scanPage(rows)
			return err
		})
	})
	if err != nil {
		return storage.LogPage{}, nil, err
	}
	t.head = page.Head.Token
	t.replication = state
	t.renewal = t.keepAlive(ctx)
	return page, t, nil
}

// appendBatch makes the statements that add entries to the log.
func appendBatch(entries []storage.LogEntry) *pgx.Batch {
	batch := &pgx.Batch{}
	if len(entries) == 0 {
		return batch
	}
	var digests, contents, erased [][]byte
	for _, entry := range entries {
		held := [][]byte{} // Not nil, which would be written as NULL.
		for digest, content := range entry.Blobs {
			held = append(held, digest[:])
			contents = append(contents, content)
		}
		digests = append(digests, held...)
		for _, digest := range entry.Erased {
			erased = append(erased, digest[:])
		}
		batch.Queue(`INSERT INTO registry_changes (revision, token, change, blobs, size) VALUES ($1, $2, $3, $4, $5)`,
			entry.Revision, entry.Token[:], entry.Change, held, entry.Size())
	}
	if len(digests) > 0 {
		batch.Queue(`
INSERT INTO registry_blobs (digest, content)
SELECT * FROM unnest($1::bytea[], $2::bytea[])
ON CONFLICT DO NOTHING`, digests, contents)
	}
	if len(erased) > 0 {
		batch.Queue(`DELETE FROM registry_blobs WHERE digest = ANY ($1::bytea[])`, erased)
	}
	last := entries[len(entries)-1]
	batch.Queue(`UPDATE registry_head SET revision = $1, token = $2`, last.Revision, last.Token[:])
	return batch
}

// Create makes the tables and fills them in one transaction, since a node that
// saw half a history would hand out the ids of the other half again.
func (l *Log) Create(ctx context.Context, registry string, history iter.Seq2[[]storage.LogEntry, error]) error {
	// CREATE TABLE IF NOT EXISTS fails when two sessions run it at once, so they take turns.
	t, err := l.begin(ctx, func(batch *pgx.Batch) {
		batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('schema-registry'), hashtext(coalesce(current_schema(), '')))`)
	})
	if err != nil {
		return err
	}
	defer t.Release(ctx)
	err = l.within(ctx, t.epoch, tripTimeouts, func(ctx context.Context) error { return t.claim(ctx, registry) })
	if err != nil {
		return err
	}
	for entries, err := range history {
		if err != nil {
			return err
		}
		batch := appendBatch(entries)
		// An idle node may already have created an empty log under its own registry id.
		batch.Queue(`UPDATE registry_head SET registry = $1`, registry)
		if err := t.send(ctx, tripTimeouts, batch); err != nil {
			return err
		}
	}
	return t.commitAcknowledged(ctx, tripTimeouts, &pgx.Batch{})
}

// claim creates the tables and the head if they are missing, and locks the head. It
// fails if the log already has changes.
func (t *transaction) claim(ctx context.Context, registry string) error {
	if _, err := t.conn.Exec(ctx, createTables); err != nil {
		return classify(err)
	}
	var (
		version int
		head    storage.LogHead
	)
	// The update changes nothing. It is there to lock and return a row that already exists.
	err := t.conn.QueryRow(ctx, `
INSERT INTO registry_head (format, registry, revision, token) VALUES ($1, $2, 0, $3)
ON CONFLICT (single) DO UPDATE SET single = true
RETURNING format, registry, revision`, format, registry, head.Token[:]).Scan(&version, &head.Registry, &head.Revision)
	switch {
	case err != nil:
		return classify(err)
	case head.Revision > 0:
		return fmt.Errorf("%w, %s at revision %d", ErrNotEmpty, head.Registry, head.Revision)
	}
	return checkFormat(version)
}
