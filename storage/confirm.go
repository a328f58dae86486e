package storage

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// pollInterval is how often a replica that nobody reads asks its log, and how
// long one that got no answer leaves it alone.
const pollInterval = 250 * time.Millisecond

var (
	errCatchingUp = fmt.Errorf("%w: it has not caught up yet", ErrStale)
	errSlow       = fmt.Errorf("%w: confirming the latest change takes too long", ErrStale)
)

// follower lets all the reads that are waiting share one round trip to the log.
type follower struct {
	// next is the round that has not begun. A read may only trust such a round:
	// one in flight could have missed a write that ended before the read began.
	next     atomic.Pointer[round]
	wanted   chan struct{}
	standing atomic.Pointer[standing]
}

type round struct {
	done  chan struct{}
	stale error
}

// standing is what the rounds so far say of a replica.
type standing struct {
	// stale is why the last round failed.
	stale error
	// unfit is why the node should get no traffic.
	unfit error
	// joined is set once a round has succeeded.
	joined bool
	// blank is set while a file that began empty has never been up to date.
	blank bool
}

func (f *follower) begin(blank bool) {
	f.wanted = make(chan struct{}, 1)
	f.next.Store(&round{done: make(chan struct{})})
	f.standing.Store(&standing{unfit: errCatchingUp, blank: blank})
}

// after is the standing that follows a round. A mere outage leaves a node fit,
// or it would take every node out of service just when their files are needed.
func (s standing) after(stale error) standing {
	s.stale = stale
	switch {
	case stale == nil:
		return standing{joined: true}
	case parted(stale):
		s.unfit = stale
	case s.joined || parted(s.unfit):
	case s.blank || !errors.Is(stale, ErrLogDown):
		s.unfit = stale
	default:
		s.unfit = nil
	}
	return s
}

// parted tells the failures that waiting does not mend.
func parted(err error) bool { return errors.Is(err, ErrDiverged) || errors.Is(err, ErrNewerFormat) }

// follow runs a round whenever a read wants one, and else now and then.
func (r *replica) follow() {
	for {
		current := r.next.Swap(&round{done: make(chan struct{})})
		if err := r.catchUp(); err != nil {
			current.stale = fmt.Errorf("%w: %w", ErrStale, err)
		}
		before := r.standing.Load()
		r.standing.Store(new(before.after(current.stale)))
		close(current.done)

		changed := (before.stale == nil) != (current.stale == nil) || parted(before.stale) != parted(current.stale)
		if tell := r.store.options.OnStale; changed && tell != nil && r.ctx.Err() == nil {
			tell(current.stale)
		}
		pause := pollInterval
		if parted(current.stale) {
			pause *= 4 // Finding it out again may cost a whole page.
		}
		select {
		case <-r.wanted:
		case <-time.After(pause):
		case <-r.ctx.Done():
			return
		}
	}
}

// confirm returns nil once the file has every change that the log had when it
// was called. After a failed round it does not ask until a poll has succeeded.
func (r *replica) confirm(ctx context.Context) error {
	if known, ok := ctx.Value(confirmationKey{}).(*confirmation); ok && known.of == r {
		return known.stale
	}
	if stale := r.standing.Load().stale; stale != nil {
		return stale
	}
	round := r.next.Load()
	select {
	case r.wanted <- struct{}{}:
	default:
	}
	select {
	case <-round.done:
		return round.stale
	case <-time.After(r.store.options.LogPatience):
		return errSlow
	case <-ctx.Done():
		return ctx.Err()
	case <-r.ctx.Done():
		return ErrClosed
	}
}

// admit lets a read go on, from a stale file too, unless that has nothing to show.
func (r *replica) admit(ctx context.Context) error {
	if r.confirm(ctx) == nil {
		return nil
	}
	if standing := r.standing.Load(); standing.blank {
		return standing.unfit
	}
	return nil
}

type confirmationKey struct{}

type confirmation struct {
	of    *replica
	stale error
}

// Confirm brings a replica up to date, once for all the reads that are made
// with the returned context. If it cannot, they read the file as it is, and
// [Stale] says why. A read with another context confirms for itself, and is not
// told. For a store without a log, Confirm returns ctx.
func (s *Store) Confirm(ctx context.Context) context.Context {
	if s.replica == nil {
		return ctx
	}
	return context.WithValue(ctx, confirmationKey{}, &confirmation{s.replica, s.replica.confirm(ctx)})
}

// Stale says why the reads under a context from [Store.Confirm] may miss
// changes, or is nil.
func Stale(ctx context.Context) error {
	if known, ok := ctx.Value(confirmationKey{}).(*confirmation); ok {
		return known.stale
	}
	return nil
}
