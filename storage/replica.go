package storage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
)

// replica keeps a store's file in step with a shared log. Two goroutines update
// the file: the writer, before it appends, and the follower, for the readers.
type replica struct {
	store *Store
	log   Log
	ctx   context.Context // It ends when the store closes.

	// applying is held around each call of the store's transact. It is not held while
	// waiting for the log's lock, so a slow node elsewhere delays no read.
	applying sync.Mutex
	// at is the last change that is durable in the file. The file only takes what the log
	// has made durable, so every answer survives a failover of the log's database, and a
	// log that is behind this position has lost data.
	at atomic.Pointer[LogHead]

	follower
}

// errAbandoned makes a transaction roll back without stopping later writes.
var errAbandoned = errors.New("the transaction was abandoned")

// startReplica starts following the log. It does not wait for the log, which may be down,
// because the file can serve reads meanwhile.
func startReplica(s *Store) error {
	var at LogHead
	err := s.View(context.Background(), func(snapshot *Snapshot) error {
		at = snapshot.logHead(s.ID())
		return nil
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.replica = &replica{store: s, log: s.options.Log, ctx: ctx}
	s.replica.at.Store(&at)
	s.replica.follower.begin(at.Revision == 0)
	s.background.Go(s.replica.follow)
	s.background.Go(func() {
		<-s.closing
		cancel()
	})
	return nil
}

// catchUp brings the file up to where the log ended at some moment of the call.
func (r *replica) catchUp() error {
	at := *r.at.Load()
	// The first round reads the log even if the file is at its head. A file that was seeded
	// from, or that an earlier release kept, may end in a change that the log could still lose.
	joined := r.health.Load().joined
	head, err := r.log.Head(r.ctx)
	switch {
	case err != nil || (joined && head == at):
		return err
	case head.Registry == "" && at.Revision > 0:
		// The log is empty and the file is not; continues words the error.
		return LogPage{}.continues(at)
	case head.Registry == "":
		// Both are empty, so create the log. If that fails because another node was
		// first, the log exists, which is all that matters.
		noChanges := func(func([]LogEntry, error) bool) {}
		err = r.log.Create(r.ctx, at.Registry, noChanges)
		head, _ = r.log.Head(r.ctx)
		if err != nil && head.Registry == "" {
			return err
		}
	}
	for {
		// Wait for a commit in progress on this node: it may be the missing change.
		r.applying.Lock()
		at = *r.at.Load()
		r.applying.Unlock()
		if joined && at == head {
			return nil
		}
		page, err := r.log.Read(r.ctx, at.Revision)
		if err == nil {
			err = r.absorb(at, page, nil)
		}
		// Go on to the head that the page reports, even if it is past the one read above.
		// Before that head, a record may point at a blob that the log has since erased.
		if err != nil || page.end(at) == page.Head.Revision {
			return err
		}
	}
}

// absorb applies a page that was read from the log at the given position. It then calls
// next, unless that is nil, in the same transaction.
func (r *replica) absorb(at LogHead, page LogPage, next func(*bolt.Tx) error) error {
	if err := page.continues(at); err != nil {
		return err
	}
	r.applying.Lock()
	defer r.applying.Unlock()
	if err := r.adopt(page.Head.Registry); err != nil {
		return err
	}
	var (
		end     LogHead
		refusal error
	)
	err := r.store.transact(func(file *bolt.Tx) (err error) {
		refusal = applyEntries(file, page.Entries, &r.store.journal)
		if refusal != nil {
			return errAbandoned
		}
		if next != nil {
			err = next(file)
		}
		end = snapshotOf(file).logHead(page.Head.Registry)
		return err
	})
	switch {
	case refusal != nil:
		return refusal
	case err == nil:
		r.at.Store(&end)
	}
	return err
}

// adopt gives a file without changes the UUID of the log's registry.
func (r *replica) adopt(registry string) error {
	at := *r.at.Load()
	switch {
	case at.Registry == registry:
		return nil
	case at.Revision > 0:
		// The file belongs to another registry; continues words the error.
		return LogPage{Head: LogHead{Registry: registry}}.continues(at)
	}
	err := guard(func() error {
		return r.store.db.Update(func(file *bolt.Tx) error { return putID(file, registry) })
	})
	if err == nil {
		r.store.id.Store(&registry)
		r.at.Store(&LogHead{Registry: registry})
	}
	return err
}

// applyEntries applies entries of the log to the file. It skips those that are there
// already, since the writer and the follower may both have read them.
func applyEntries(file *bolt.Tx, entries []LogEntry, journal *journal) error {
	before := snapshotOf(file)
	for _, entry := range entries {
		if entry.Revision <= before.revision {
			if before.header(entry.Revision).Token != entry.Token {
				return fmt.Errorf("%w: its revision %d has been replaced", ErrDiverged, entry.Revision)
			}
			continue
		}
		change, blobs, err := entry.decode()
		if err != nil {
			return err
		}
		if err := apply(file, change, blobs, journal); err != nil {
			return fmt.Errorf("%w: %w", ErrDiverged, err)
		}
	}
	return nil
}

// transact is the store's transact for a replica: fn runs once, at the log's
// head, and what it applies is committed to the log before the file.
func (r *replica) transact(waiting callers, fn func(*bolt.Tx) error) error {
	if stale := r.health.Load().stale; stale != nil {
		return stale
	}
	for tries := 0; ; tries++ {
		// A write gives way only once, or a stream of large changes could starve it.
		a := attempt{replica: r, waiting: waiting, fn: fn, mayGiveWay: tries == 0}
		err := a.run()
		switch {
		case a.commitErr != nil && a.first != nil:
			return r.settle(a)
		case a.commitErr != nil:
			return fmt.Errorf("%w: %w", ErrStale, a.commitErr)
		case a.appended: // It is durable even if this node's own disk has failed.
			return nil
		case errors.Is(err, ErrWritesStopped):
			return err
		case err != nil:
			return fmt.Errorf("%w: %w", ErrStale, err)
		case a.ran:
			return nil
		}
	}
}

// largePageBytes is the size from which a page takes so long to apply that other nodes
// should not wait for that.
const largePageBytes = 256 << 10

// attempt is one try at a write under the log's lock. A node that is more than a page
// behind only catches up in it, and then makes another attempt.
type attempt struct {
	*replica
	waiting callers
	fn      func(*bolt.Tx) error
	// mayGiveWay lets the attempt end the lock and only catch up, if its page is large.
	mayGiveWay bool

	ran      bool // The file reached the log's head, and fn was called.
	appended bool // The log has committed fn's changes.
	// commitErr is the error of the log's commit. The commit may still have succeeded,
	// as when only the reply was lost; settle finds out.
	commitErr error
	base      LogHead // the log's head when the lock was taken
	first     *Token  // the token of fn's first change, or nil if it made none
}

// run locks the log, catches up, calls fn, and appends fn's changes to the log. The file
// commits only after the log has, even if it has only caught up.
func (a *attempt) run() error {
	at := *a.at.Load()
	_, endLock := a.store.beginShared(a.waiting, StepLogLock)
	page, lock, err := a.log.Lock(a.ctx, at.Revision)
	endLock(err)
	if err != nil {
		return err
	}
	defer lock.Release(a.ctx)
	a.base = page.Head
	if a.mayGiveWay && page.size() >= largePageBytes {
		// An empty commit ends the lock, and shows that the page is durable.
		if err := a.commit(lock, nil); err != nil {
			return err
		}
		return a.absorb(at, page, nil)
	}
	return a.absorb(at, page, func(file *bolt.Tx) error {
		a.ran = snapshotOf(file).logHead(a.base.Registry) == a.base
		if a.ran {
			if err := a.fn(file); err != nil {
				return err
			}
		}
		var entries []LogEntry
		after := snapshotOf(file)
		for revision := a.base.Revision + 1; revision <= after.revision; revision++ {
			entries = append(entries, after.logEntry(revision))
		}
		if len(entries) == 0 && len(page.Entries) == 0 {
			return nil
		}
		// A refusal or a write that changes nothing rests on the page, so it needs a commit too.
		a.commitErr = a.commit(lock, entries)
		if len(entries) > 0 {
			a.first = &entries[0].Token
		}
		if a.commitErr != nil {
			return errAbandoned
		}
		a.appended = len(entries) > 0
		return nil
	})
}

// commit commits the lock as a step of the waiting callers' traces.
func (a *attempt) commit(lock LogLock, entries []LogEntry) error {
	_, endCommit := a.store.beginShared(a.waiting, StepLogCommit)
	err := lock.Commit(a.ctx, entries)
	endCommit(err)
	return err
}

// settle finds out whether a commit that returned an error reached the log anyway. If the
// log does not answer in time, the error is ErrOutcomeUnknown.
func (r *replica) settle(a attempt) error {
	deadline := time.Now().Add(r.store.options.LogPatience)
	for {
		landed, err := r.holds(a.base, *a.first)
		switch {
		case err == nil && landed:
			_ = r.catchUp() // If it fails, the next read tries again or is marked stale.
			return nil
		case err == nil:
			return fmt.Errorf("%w: %w", ErrStale, a.commitErr)
		case time.Now().After(deadline) || r.ctx.Err() != nil:
			return fmt.Errorf("%w: %w", ErrOutcomeUnknown, a.commitErr)
		}
		time.Sleep(pollInterval)
	}
}

// holds reports whether the log's next change after base has the given token. It takes the
// log's lock, because the commit in question could otherwise still be in progress.
func (r *replica) holds(base LogHead, token Token) (bool, error) {
	page, lock, err := r.log.Lock(r.ctx, base.Revision)
	if err != nil {
		return false, err
	}
	defer lock.Release(r.ctx)
	if err := page.continues(base); err != nil {
		return false, err
	}
	if len(page.Entries) == 0 || page.Entries[0].Token != token {
		return false, nil
	}
	// An interrupted commit can be visible before it has reached a standby database.
	// An empty commit waits until the whole log is durable.
	return true, lock.Commit(r.ctx, nil)
}
