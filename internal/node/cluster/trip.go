package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/schemaregistry/schema-registry/storage"
)

// epoch is the time from one round trip that timed out to the next. A timeout may mean
// that the host has gone silent, so it ends all the trips of its epoch: a write would
// otherwise sit out its much longer limit while another host is ready.
type epoch struct {
	// number counts the epochs, and selects the host that new connections try first.
	number int
	ctx    context.Context
	end    context.CancelFunc
}

func newEpoch(number int) *epoch {
	ctx, end := context.WithCancel(context.Background())
	return &epoch{number: number, ctx: ctx, end: end}
}

// within gives fn a multiple of the timeout, or less if the epoch ends.
func (l *Log) within(ctx context.Context, e *epoch, timeouts int, fn func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeouts)*l.timeout)
	defer cancel()
	stop := context.AfterFunc(e.ctx, cancel)
	defer stop()
	err := fn(ctx)
	timedOut := err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded)
	if timedOut && l.epoch.CompareAndSwap(e, newEpoch(e.number+1)) {
		e.end()
	}
	return err
}

// withRetry runs a round trip that is safe to repeat, and once more on a new connection
// if the first has broken. The trip has to release its connection, or hand it on.
func (l *Log) withRetry(ctx context.Context, timeouts int, trip func(context.Context, *pgxpool.Conn) error) error {
	try := func(ctx context.Context) error {
		conn, err := l.pool.Acquire(ctx)
		if err != nil {
			// The pool goes on connecting after a timeout, and a later trip gets the result.
			return classify(err)
		}
		return l.outcome(trip(ctx, conn))
	}
	return l.within(ctx, l.epoch.Load(), timeouts, func(ctx context.Context) error {
		err := try(ctx)
		if errors.Is(err, storage.ErrLogDown) && ctx.Err() == nil {
			return try(ctx)
		}
		return err
	})
}

// outcome classifies the error of a trip on an open connection. If that connection has
// broken, the others probably have too, so it closes them all.
func (l *Log) outcome(err error) error {
	err = classify(err)
	if errors.Is(err, storage.ErrLogDown) {
		l.pool.Reset()
	}
	return err
}

// rotateHosts moves the first n hosts of a URL to its end. pgx tries hosts in order, and
// a silent one takes all the time that a read has.
func rotateHosts(config *pgconn.Config, n int) {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	targets := append([]*pgconn.FallbackConfig{first}, config.Fallbacks...)
	// A host has one target for each TLS mode, and these must keep their order.
	var starts []int
	for i, target := range targets {
		if i == 0 || target.Host != targets[i-1].Host || target.Port != targets[i-1].Port {
			starts = append(starts, i)
		}
	}
	start := starts[n%len(starts)]
	config.Host = targets[start].Host
	config.Port = targets[start].Port
	config.TLSConfig = targets[start].TLSConfig
	config.Fallbacks = slices.Concat(targets[start+1:], targets[:start])
}
