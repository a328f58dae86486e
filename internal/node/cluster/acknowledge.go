package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/schemaregistry/schema-registry/storage"
)

// receiptKey names the row of registry_blobs that holds the receipt: the token of a change
// that the synchronous standby is known to have. No digest is this short. With a table of
// its own, existing logs would need a migration.
const receiptKey = `'receipt'::bytea`

// replication is what a page shows about the synchronous standby.
type replication struct {
	// synchronous is set if commits wait for a standby.
	synchronous bool
	// hasReceipt is set if the receipt is that of the head.
	hasReceipt bool
}

// acknowledged reports whether the head is known to survive a failover. Without a
// synchronous standby, a commit that is visible is as safe as it will get.
func (r replication) acknowledged() bool { return !r.synchronous || r.hasReceipt }

var errUnacknowledged = fmt.Errorf("%w (its synchronous standby has not acknowledged the latest change)", storage.ErrLogDown)

// acknowledge returns once the standby has a change. It commits a transaction of its own,
// which follows the change in the write-ahead log.
func (l *Log) acknowledge(ctx context.Context, head storage.LogHead) error {
	found := false
	t, err := l.begin(ctx, func(batch *pgx.Batch) {
		// A commit waits for the standby only if it has written something, and a row lock is
		// a write. This one holds up nobody. The token shows that it is still the same history.
		const lockChange = `SELECT FROM registry_changes WHERE revision = $1 AND token = $2 FOR KEY SHARE`
		batch.Queue(lockChange, head.Revision, head.Token[:]).Exec(func(tag pgconn.CommandTag) error {
			found = tag.RowsAffected() == 1
			return nil
		})
	})
	if err != nil {
		return err
	}
	defer t.Release(ctx)
	if !found {
		return errUnacknowledged // A failover has just dropped the change.
	}
	t.head = head.Token
	t.replication = replication{synchronous: true}
	return t.Commit(ctx, nil)
}

// warnedKey is set in a connection's custom data when the server sends a warning.
const warnedKey = "warned"

func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[warnedKey] = true
	}
}

// commitAcknowledged sends a batch and COMMIT, and succeeds only if the standby has acknowledged them.
func (t *transaction) commitAcknowledged(ctx context.Context, timeouts int, batch *pgx.Batch) error {
	notes := t.conn.Conn().PgConn().CustomData()
	delete(notes, warnedKey)
	batch.Queue(`COMMIT`)
	err := t.send(ctx, timeouts, batch)
	// If the wait for the standby is cancelled, COMMIT succeeds with a warning. That has no
	// code of its own and its text is translated, so any warning counts.
	_, warned := notes[warnedKey]
	switch {
	case err == nil && warned:
		return errUnacknowledged
	case t.replication.synchronous && errors.Is(err, storage.ErrLogDown):
		return fmt.Errorf("%w, or its synchronous standby has not acknowledged the latest change", err)
	default:
		return err
	}
}

// leaveReceipt tells the other nodes that the standby has the head, which spares each a
// commit of its own. Nothing else depends on the receipt, so it may be lost or overtaken.
func (t *transaction) leaveReceipt(ctx context.Context) {
	var batch pgx.Batch
	batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	batch.Queue(`SET LOCAL synchronous_commit = off`)
	batch.Queue(`
INSERT INTO registry_blobs (digest, content) VALUES (`+receiptKey+`, $1)
ON CONFLICT (digest) DO UPDATE SET content = excluded.content`, t.head[:])
	batch.Queue(`COMMIT`)
	_ = t.send(ctx, 1, &batch)
}
