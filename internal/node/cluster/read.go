package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/schemaregistry/schema-registry/storage"
)

// format is the version of the tables. It rises when an older release would misread
// them. Every format keeps the columns that selectHead reads.
const format = 1

const (
	selectHead = `SELECT format, registry, revision, token, pg_is_in_recovery() FROM registry_head`

	// selectPage is one statement, so that the head, the changes and their blobs
	// come from one snapshot. Its first row is the head, with the token of revision $1
	// and the state of replication.
	// A page ends after 1,000 changes or with the one that passes 4 MiB.
	selectPage = `
SELECT 0 AS place, revision, token, (SELECT token FROM registry_changes WHERE revision = $1),
       NULL::bytea[], NULL::bytea[], format, registry,
       pg_is_in_recovery(), current_setting('synchronous_standby_names') <> '',
       (token = (SELECT content FROM registry_blobs WHERE digest = ` + receiptKey + `)) IS TRUE
FROM registry_head
UNION ALL
SELECT revision, revision, token, change, blobs,
       ARRAY(SELECT (SELECT content FROM registry_blobs WHERE digest = held) FROM unnest(blobs) held), 0, '',
       false, false, false
FROM (SELECT *, sum(size) OVER (ORDER BY revision) - size AS before
      FROM registry_changes WHERE revision > $1 AND revision <= $1::bigint + 1000) page
WHERE before < 4194304
ORDER BY place`

	// undefinedTable is PostgreSQL's error code for a table that does not exist.
	undefinedTable = "42P01"
)

// Head reads the end of the log, which is zero in a database without our tables.
// The standby may not have it yet.
func (l *Log) Head(ctx context.Context) (head storage.LogHead, err error) {
	err = l.withRetry(ctx, 1, func(ctx context.Context, conn *pgxpool.Conn) error {
		defer conn.Release()
		var (
			version int
			token   []byte
			standby bool
		)
		err := conn.QueryRow(ctx, selectHead).Scan(&version, &head.Registry, &head.Revision, &token, &standby)
		refusal, _ := errors.AsType[*pgconn.PgError](err)
		noTables := refusal != nil && refusal.Code == undefinedTable
		switch {
		case noTables || errors.Is(err, pgx.ErrNoRows):
			return nil
		case err != nil:
			return err
		case standby:
			return errStandby // Behind a pooler, a connection can change its server.
		}
		copy(head.Token[:], token)
		return checkFormat(version)
	})
	return head, err
}

func checkFormat(version int) error {
	if version > format {
		return fmt.Errorf("%w: the log's format is %d, and this release reads up to %d", storage.ErrNewerFormat, version, format)
	}
	return nil
}

// Read returns a page of the changes that follow a revision, once the standby has the page's head.
func (l *Log) Read(ctx context.Context, after uint64) (page storage.LogPage, err error) {
	var state replication
	err = l.withRetry(ctx, tripTimeouts, func(ctx context.Context, conn *pgxpool.Conn) error {
		defer conn.Release()
		rows, err := conn.Query(ctx, selectPage, after)
		if err == nil {
			page, state, err = scanPage(rows)
		}
		return err
	})
	if err == nil && page.Head.Revision > 0 && !state.acknowledged() {
		err = l.acknowledge(ctx, page.Head)
	}
	if err != nil {
		return storage.LogPage{}, err
	}
	return page, nil
}

// scanPage reads the rows of selectPage.
func scanPage(rows pgx.Rows) (page storage.LogPage, state replication, err error) {
	var (
		place, revision   uint64
		token, content    []byte
		digests, contents [][]byte
		version           int
		registry          string
		standby           bool
		shown             replication
	)
	columns := []any{
		&place, &revision, &token, &content, &digests, &contents, &version, &registry,
		&standby, &shown.synchronous, &shown.hasReceipt,
	}
	_, err = pgx.ForEachRow(rows, columns, func() error {
		if standby {
			return errStandby
		}
		if place == 0 {
			state = shown
			// In the head's row, content is the token of the revision that the page follows.
			page.Head = storage.LogHead{Registry: registry, Revision: revision}
			copy(page.Head.Token[:], token)
			copy(page.Follows[:], content)
			return checkFormat(version)
		}
		entry := storage.LogEntry{Revision: revision, Change: content, Blobs: map[storage.Digest][]byte{}}
		copy(entry.Token[:], token)
		for i, blob := range contents {
			if blob == nil {
				continue // A later change has erased it.
			}
			var digest storage.Digest
			copy(digest[:], digests[i])
			entry.Blobs[digest] = blob
		}
		page.Entries = append(page.Entries, entry)
		return nil
	})
	return page, state, err
}
