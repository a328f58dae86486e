package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// renewal keeps a lock while its node works on a large write. The server ends a silent
// transaction, which is meant for a node that has frozen and not for one that is busy.
// A nil renewal does nothing.
type renewal struct {
	started time.Time
	cancel  context.CancelFunc
	done    chan struct{}
}

// keepAlive sends a statement after each timeout. It gives up in time for the lock to end
// when other writers stop waiting for it, since a node may also hang on its disk.
func (t *transaction) keepAlive(ctx context.Context) *renewal {
	wanted, cancel := context.WithCancel(ctx)
	r := &renewal{started: time.Now(), cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		for range lockTimeouts - idleTimeouts {
			select {
			case <-wanted.Done():
				return
			case <-time.After(t.log.timeout):
			}
			var batch pgx.Batch
			batch.Queue(`SELECT`)
			if t.send(ctx, tripTimeouts, &batch) != nil {
				return // The commit will fail too, and report it.
			}
		}
	}()
	return r
}

// stop returns once the connection is free for other statements. It may be called again.
func (r *renewal) stop() {
	if r != nil {
		r.cancel()
		<-r.done
	}
}

// age is how long the lock has been held.
func (r *renewal) age() time.Duration {
	if r == nil {
		return 0
	}
	return time.Since(r.started)
}

// blameSlowWrite replaces the error of a commit that came after its lock had run out. The
// database is not at fault then.
func (l *Log) blameSlowWrite(err error, held time.Duration) error {
	limit := lockTimeouts * l.timeout
	if held <= limit {
		return err
	}
	return fmt.Errorf("the node worked on the write for %v, and may hold the log's lock for only %v; "+
		"split a large write, or raise --postgres-timeout", held.Round(time.Millisecond), limit)
}
