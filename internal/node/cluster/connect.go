package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/schemaregistry/schema-registry/storage"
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
}

var errBadURL = errors.New("the PostgreSQL URL cannot be used; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"percent-encode any of @ / ? # % in its parts, and check its options and the files that they name")

// Open checks a URL. It does not connect, so it works while the database is down.
func Open(url string, timeout time.Duration) (*Log, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if timeout < time.Millisecond || timeout > time.Hour {
		return nil, fmt.Errorf("the PostgreSQL timeout is %v; give one from 1ms to 1h, such as %v", timeout, DefaultTimeout)
	}
	// At most two connections are in use. The others replace hung ones that are still being closed.
	config.MaxConns = 8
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
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "schema-registry"
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, errBadURL
	}
	return &Log{pool: pool, timeout: timeout}, nil
}

// parseURL refuses a URL in which a piece of the password could be taken for a
// host or a database, since errors name those.
func parseURL(url string) (*pgxpool.Config, error) {
	url = strings.TrimSpace(url) // A secret often ends in a newline.
	scheme, rest, _ := strings.Cut(url, "://")
	isPostgres := scheme == "postgres" || scheme == "postgresql"
	login, address, hasLogin := strings.Cut(rest, "@")
	ambiguous := hasLogin && (strings.ContainsAny(login, "/?#") || strings.Contains(address, "@"))
	if !isPostgres || ambiguous {
		return nil, errBadURL
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errBadURL
	}
	return config, nil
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

// withDeadline limits ctx to a multiple of the timeout.
func (l *Log) withDeadline(ctx context.Context, timeouts int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Duration(timeouts)*l.timeout)
}

// withRetry runs a round trip that is safe to repeat. If its connection has broken, the
// others probably have too, so it closes them all and tries once more on a new one.
func (l *Log) withRetry(ctx context.Context, timeouts int, trip func(context.Context) error) error {
	ctx, cancel := l.withDeadline(ctx, timeouts)
	defer cancel()
	err := classify(trip(ctx))
	if !errors.Is(err, storage.ErrLogDown) {
		return err
	}
	l.pool.Reset()
	if ctx.Err() != nil {
		return err
	}
	return classify(trip(ctx))
}

// classify wraps [storage.ErrLogDown] around an outage, but not around a refusal such
// as that of a wrong password.
func classify(err error) error {
	if err == nil || errors.Is(err, storage.ErrNewerFormat) {
		return err
	}
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		// pgx gives a line to each address and TLS mode that it has tried.
		return fmt.Errorf("%w (%s)", storage.ErrLogDown, strings.Join(strings.Fields(err.Error()), " "))
	}
	class := refusal.Code[:min(2, len(refusal.Code))] // The first two characters of an SQLSTATE.
	switch class {
	case "08", "53", "57": // connection exception, insufficient resources, operator intervention
		return fmt.Errorf("%w (%w)", storage.ErrLogDown, refusal)
	default:
		return fmt.Errorf("the database refuses: %w", refusal)
	}
}
