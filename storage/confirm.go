package storage

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

// pollInterval is how often a replica checks its log when no read asks it to. It is also
// the pause before a retry when the log does not answer.
const pollInterval = 250 * time.Millisecond

var (
	errCatchingUp = fmt.Errorf("%w: it has not caught up yet", ErrStale)
	errSlow       = fmt.Errorf("%w: confirming the latest change takes too long", ErrStale)
)

// follower keeps a replica up to date in rounds. A round asks the log for its head and
// applies the missing changes. All waiting reads share one round.
type follower struct {
	// next is the round that has not begun yet. A read must wait for this one, since a
	// round in progress could miss a write that finished before the read began.
	next atomic.Pointer[round]
	// wanted asks for the next round to begin now.
	wanted chan struct{}
	health atomic.Pointer[health]
}

// round is one attempt to catch up with the log.
type round struct {
	done  chan struct{}
	stale error // why the round failed; set before done is closed
}

// health is a replica's health, as the rounds so far have shown it.
type health struct {
	// stale is why the last round failed.
	stale error
	// unfit is why the node should get no traffic.
	unfit error
	// joined is set once a round has succeeded.
	joined bool
	// refused is set if the log has turned the node down, and no round has succeeded yet.
	refused bool
	// blank is set while a file that began empty has never been up to date.
	blank bool
}

// begin sets up the follower. The node is unfit until its first round has ended.
func (f *follower) begin(blank bool) {
	f.wanted = make(chan struct{}, 1)
	f.next.Store(&round{done: make(chan struct{})})
	f.health.Store(&health{unfit: errCatchingUp, blank: blank})
}

// after returns the health that follows a round, given the round's error or nil.
// An outage of the log alone does not make a node unfit. That would take all nodes
// out of service just when their files are the only way to answer.
func (s health) after(stale error) health {
	s.stale = stale
	switch {
	case stale == nil:
		return health{joined: true}
	case permanent(stale):
		s.unfit = stale
	case s.joined || permanent(s.unfit):
		// A temporary failure changes nothing for a node that has been up to date,
		// and does not clear a permanent one.
	case !errors.Is(stale, ErrLogDown):
		// The log answers but cannot be used.
		s.unfit = stale
		s.refused = true
	case s.refused:
		// An outage does not show that the cause of the refusal has been mended.
	case s.blank:
		// The node has nothing to serve.
		s.unfit = stale
	default:
		// The node started during an outage, and can serve what its file holds.
		s.unfit = nil
	}
	return s
}

// permanent reports whether a failure to follow the log needs an operator, because
// retrying will not help.
func permanent(err error) bool {
	return errors.Is(err, ErrDiverged) || errors.Is(err, ErrNewerFormat)
}

// follow runs a round whenever a read asks for one, and otherwise every pollInterval.
func (r *replica) follow() {
	for {
		current := r.next.Swap(&round{done: make(chan struct{})})
		if err := r.catchUp(); err != nil {
			current.stale = fmt.Errorf("%w: %w", ErrStale, err)
		}
		before := r.health.Load()
		r.health.Store(new(before.after(current.stale)))
		close(current.done)

		wasStale := before.stale != nil
		isStale := current.stale != nil
		wasOutage := errors.Is(before.stale, ErrLogDown)
		isOutage := errors.Is(current.stale, ErrLogDown)
		changed := wasStale != isStale || wasOutage != isOutage || permanent(before.stale) != permanent(current.stale)
		onStale := r.store.options.OnStale
		if changed && onStale != nil && r.ctx.Err() == nil {
			onStale(current.stale)
		}
		pause := pollInterval
		if permanent(current.stale) {
			pause *= 4 // Each retry may read a whole page of the log, only to fail again.
		}
		select {
		case <-r.wanted:
			r.gatherReads()
		case <-time.After(pause):
		case <-r.ctx.Done():
			return
		}
	}
}

// gatherReads lets the requests that are ready to run join the next round. The runtime
// would otherwise begin it right after the first one, and the others would need another.
func (f *follower) gatherReads() {
	runtime.Gosched()
	select {
	case <-f.wanted: // The round that they have asked for is the one that begins now.
	default:
	}
}

// confirm returns nil once the file has every change that the log had when confirm was
// called. After a failed round it returns that round's error at once, until a later round
// succeeds, so that reads do not wait during an outage.
func (r *replica) confirm(ctx context.Context) error {
	if known, ok := ctx.Value(confirmationKey{}).(*confirmation); ok && known.of == r {
		return known.stale
	}
	end := r.store.begin(ctx, StepLogConfirm)
	stale := r.awaitRound(ctx)
	end(stale)
	return stale
}

// awaitRound asks for the next round and returns its error, unless the last round has failed.
func (r *replica) awaitRound(ctx context.Context) error {
	if stale := r.health.Load().stale; stale != nil {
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

// admit decides whether a read may go ahead. A stale file may be read, unless it began
// empty and has never been up to date.
func (r *replica) admit(ctx context.Context) error {
	if r.confirm(ctx) == nil {
		return nil
	}
	if health := r.health.Load(); health.blank {
		return health.unfit
	}
	return nil
}

type confirmationKey struct{}

// confirmation is the result of [Store.Confirm], which travels in a context.
type confirmation struct {
	of    *replica
	stale error
}

// Confirm brings a replica up to date, once for all the reads that are made with the
// returned context. If it cannot, they read the file as it is, and [Stale] says why. A
// read with any other context catches up by itself, and cannot learn whether that failed.
// For a store without a log, Confirm returns ctx.
func (s *Store) Confirm(ctx context.Context) context.Context {
	if s.replica == nil {
		return ctx
	}
	result := &confirmation{of: s.replica, stale: s.replica.confirm(ctx)}
	return context.WithValue(ctx, confirmationKey{}, result)
}

// Stale says why the reads under a context from [Store.Confirm] may miss
// changes, or is nil.
func Stale(ctx context.Context) error {
	if known, ok := ctx.Value(confirmationKey{}).(*confirmation); ok {
		return known.stale
	}
	return nil
}
