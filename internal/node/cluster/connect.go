package cluster

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DefaultTimeout is how long a read waits for the database.
const DefaultTimeout = 2 * time.Second

// The other time limits are multiples of the timeout. They rise in this order, so that a
// writer outwaits a frozen node that holds the lock, and hears of a lock timeout from
// the server before it gives up itself.
const (
	// idleTimeouts is how long the server lets a silent node keep a transaction open.
	idleTimeouts = 2
	// lockTimeouts is how long a writer waits for the lock.
	lockTimeouts = 5
	// tripTimeouts is how long a node waits for a round trip that may lock or carry changes.
	tripTimeouts = 6
)

// Log is a [storage.Log] in a PostgreSQL database.
type Log struct {
	pool    *pgxpool.Pool
	timeout time.Duration
	epoch   atomic.Pointer[epoch]
}

// Open checks a URL. It does not connect, so it works while the database is down.
func Open(url string, timeout time.Duration) (*Log, error) {
	// At most two connections are in use. The others replace hung ones that are still being closed.
	return open(url, timeout, 8)
}

func open(url string, timeout time.Duration, connections int32) (*Log, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if timeout < time.Millisecond || timeout > time.Hour {
		return nil, fmt.Errorf("the PostgreSQL timeout is %v; give one from 1ms to 1h, such as %v", timeout, DefaultTimeout)
	}
	config.MaxConns = connections
	// A ping would cost a round trip, and withRetry deals with a broken connection anyway.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	// pgx needs these two settings to quote arguments safely in the simple protocol.
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["standard_conforming_strings"] = "on"
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = timeout
	}
	if conn.ValidateConnect == nil {
		conn.ValidateConnect = requirePrimary
	}
	conn.OnNotice = noteWarning

	l := &Log{timeout: timeout}
	l.epoch.Store(newEpoch(0))
	config.BeforeConnect = func(_ context.Context, next *pgx.ConnConfig) error {
		rotateHosts(&next.Config, l.epoch.Load().number)
		return nil
	}
	l.pool, err = pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, errBadURL
	}
	return l, nil
}

// requirePrimary makes pgx pass over a standby and try the URL's next host.
func requirePrimary(ctx context.Context, conn *pgconn.PgConn) error {
	results, err := conn.Exec(ctx, `SELECT WHERE pg_is_in_recovery()`).ReadAll()
	if err == nil && results[0].CommandTag.RowsAffected() > 0 {
		return errStandby
	}
	return err
}

// Close ends the connections. It does not wait long for a database that hangs.
func (l *Log) Close() {
	closed := make(chan struct{})
	go func() {
		l.pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
