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

// The other limits are multiples of the timeout. A writer waits for the lock
// longer than a frozen node can keep it, and for an answer longer than that.
const (
	idleTimeouts = 2
	lockTimeouts = 5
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
	// Two are in use at most. The rest stand in while hung ones are being closed.
	config.MaxConns = 8
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	conn.RuntimeParams["client_encoding"], conn.RuntimeParams["standard_conforming_strings"] = "UTF8", "on"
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
	return &Log{pool, timeout}, nil
}

// parseURL refuses a URL in which a piece of the password could be taken for a
// host or a database, since errors name those.
func parseURL(url string) (*pgxpool.Config, error) {
	url = strings.TrimSpace(url) // A secret often ends in a newline.
	scheme, rest, _ := strings.Cut(url, "://")
	login, place, hasLogin := strings.Cut(rest, "@")
	if scheme != "postgres" && scheme != "postgresql" || hasLogin && (strings.ContainsAny(login, "/?#") || strings.Contains(place, "@")) {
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

func (l *Log) within(ctx context.Context, timeouts int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Duration(timeouts)*l.timeout)
}

// try runs a round trip that is safe to repeat. If its connection has broken,
// the others probably have too, so it gets one more go on a new one.
func (l *Log) try(ctx context.Context, timeouts int, trip func(context.Context) error) error {
	ctx, cancel := l.within(ctx, timeouts)
	defer cancel()
	err := classify(trip(ctx))
	if errors.Is(err, storage.ErrLogDown) {
		if l.pool.Reset(); ctx.Err() == nil {
			err = classify(trip(ctx))
		}
	}
	return err
}

// classify tells an outage from a refusal, such as that of a wrong password.
func classify(err error) error {
	if err == nil || errors.Is(err, storage.ErrNewerFormat) {
		return err
	}
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		// pgx gives a line to each address and TLS mode that it has tried.
		return fmt.Errorf("%w (%s)", storage.ErrLogDown, strings.Join(strings.Fields(err.Error()), " "))
	}
	switch refusal.Code[:min(2, len(refusal.Code))] {
	case "08", "53", "57": // connection exception, insufficient resources, operator intervention
		return fmt.Errorf("%w (%w)", storage.ErrLogDown, refusal)
	default:
		return fmt.Errorf("the database refuses: %w", refusal)
	}
}
