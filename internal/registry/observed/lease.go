package observed

import (
	"context"
	"time"
)

const defaultLeaseTime = 15 * time.Second

// lease is the stored right of one node to do a job.
type lease struct {
	Node string `json:"node"`
	// Until is on the backend's clock.
	Until time.Time `json:"until"`
}

// Lead calls work whenever this node holds the lease of a job, and returns when the context
// ends or work returns by itself. The context that work gets ends before the lease can pass
// to another node; work must then return, and is called again once the lease is back.
//
// A node that is frozen cannot notice that, so work must bear a rare repeat. On a
// registry without other nodes, work is simply called.
func (s *Store) Lead(ctx context.Context, job string, work func(context.Context)) {
	if !s.Shared() {
		work(ctx)
		return
	}
	key := "lease:" + digest(job)
	for ctx.Err() == nil {
		if deadline, held := s.claim(ctx, key); held {
			finished := s.workWhileHeld(ctx, key, deadline, work)
			s.release(ctx, key)
			if finished {
				return
			}
		}
		s.pause(ctx)
	}
}

// workWhileHeld runs work and renews its lease. It reports whether work returned by itself.
func (s *Store) workWhileHeld(ctx context.Context, key string, deadline time.Time, work func(context.Context)) bool {
	held, lose := context.WithCancel(ctx)
	expiry := time.AfterFunc(time.Until(deadline), lose)
	defer expiry.Stop()
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		for s.pause(held) {
			if deadline, renewed := s.claim(held, key); renewed {
				expiry.Reset(time.Until(deadline))
			}
		}
	}()
	work(held)
	finished := held.Err() == nil
	lose()
	<-renewing
	return finished
}

// pause waits between two claims. It reports false if the context has ended.
func (s *Store) pause(ctx context.Context) bool {
	select {
	case <-time.After(s.config.LeaseTime / 5):
		return true
	case <-ctx.Done():
		return false
	}
}

// claim takes or renews a lease, unless another node holds it or the backend fails. The
// deadline is on this node's clock, and leaves the work some time to stop.
func (s *Store) claim(ctx context.Context, key string) (deadline time.Time, held bool) {
	deadline = time.Now().Add(s.config.LeaseTime * 4 / 5)
	err := s.update(ctx, func(tx Tx) ([]Row, error) {
		current, err := readLease(tx, key)
		taken := current.Node != s.node && current.Until.After(tx.Now())
		if err != nil || taken {
			return nil, err
		}
		held = true
		next := lease{Node: s.node, Until: tx.Now().Add(s.config.LeaseTime)}
		return []Row{encodeRow(key, note[lease]{value: next})}, nil
	})
	return deadline, held && err == nil && time.Now().Before(deadline)
}

// release spares the next node the wait. If it fails, the lease runs out.
func (s *Store) release(ctx context.Context, key string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastFlushTimeout)
	defer cancel()
	_ = s.update(ctx, func(tx Tx) ([]Row, error) {
		current, err := readLease(tx, key)
		if err != nil || current.Node != s.node {
			return nil, err
		}
		return []Row{{Key: key}}, nil
	})
}

// readLease gives the zero value for a lease that nobody has.
func readLease(tx Tx, key string) (lease, error) {
	rows, err := tx.Read([]string{key})
	if len(rows) == 0 {
		return lease{}, err
	}
	return decode[lease](rows[0])
}
