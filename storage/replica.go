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

// replica keeps a store's file in step with a shared log. Two goroutines move
// the file: the writer, before it appends, and the follower, for the readers.
type replica struct {
	store *Store
	log   Log
	ctx   context.Context // It ends when the store closes.

	// applying guards the store's transact. It is not held while the log's lock
	// is awaited, so that a slow rival holds up no read.
	applying sync.Mutex
	// at is the durable end of the file. Since the file only takes what the log
	// has committed, a sound log is never behind a value read earlier.
	at atomic.Pointer[LogHead]

	follower
}

// errAbandoned makes a transaction roll back without stopping later writes.
var errAbandoned = errors.New("the transaction was abandoned")

// startReplica returns at once: the log may be down, and the file can serve.
func startReplica(s *Store) error {
	var at LogHead
	if err := s.View(context.Background(), func(snapshot *Snapshot) error {
		at = snapshot.logHead(s.ID())
		return nil
	}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.replica = &replica{store: s, log: s.options.Log, ctx: ctx}
	s.replica.at.Store(&at)
	s.replica.follower.begin(at.Revision == 0)
	s.writer.Go(s.replica.follow)
	s.writer.Go(func() {
		<-s.closing
		cancel()
	})
	return nil
}

// catchUp brings the file up to where the log ended at some moment of the call.
func (r *replica) catchUp() error {
	at := *r.at.Load()
	head, err := r.log.Head(r.ctx)
	switch {
	case err != nil || head == at:
		return err
	case head.Registry == "" && at.Revision > 0:
		return LogPage{}.continues(at)
	case head.Registry == "":
		// If another node is first, and even writes, there is a log all the same.
		err = r.log.Create(r.ctx, at.Registry, func(func([]LogEntry, error) bool) {})
		if head, _ = r.log.Head(r.ctx); err != nil && head.Registry == "" {
			return err
		}
	}
	for {
		r.applying.Lock() // What is missing may be this node's own commit.
		at = *r.at.Load()
		r.applying.Unlock()
		if at == head {
			return nil
		}
		page, err := r.log.Read(r.ctx, at.Revision)
		if err == nil {
			err = r.absorb(at, page, nil)
		}
		// Only at a page's own head is no blob missing that a record still holds.
		if err != nil || page.end(at) == page.Head.Revision {
			return err
		}
	}
}

// absorb applies a page that was asked for at a position, and then calls next,
// if any, in the same transaction.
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
		if refusal = applyEntries(file, page.Entries); refusal != nil {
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
	switch at := *r.at.Load(); {
	case at.Registry == registry:
		return nil
	case at.Revision > 0:
		return LogPage{Head: LogHead{Registry: registry}}.continues(at)
	}
	err := guard(func() error {
		return r.store.db.Update(func(file *bolt.Tx) error {
			key := []byte(idKey)
			return bucket(file, metaBucket).Put(key, seal(key, append(unsealed(len(registry)), registry...)))
		})
	})
	if err == nil {
		r.store.id.Store(&registry)
		r.at.Store(&LogHead{Registry: registry})
	}
	return err
}

// applyEntries skips the entries that the other goroutine has applied meanwhile.
func applyEntries(file *bolt.Tx, entries []LogEntry) error {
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
		if err := apply(file, change, blobs); err != nil {
			return fmt.Errorf("%w: %w", ErrDiverged, err)
		}
	}
	return nil
}

// transact is the store's transact for a replica: fn runs once, at the log's
// head, and what it applies is committed to the log before the file.
func (r *replica) transact(fn func(*bolt.Tx) error) error {
	if stale := r.standing.Load().stale; stale != nil {
		return stale
	}
	for {
		a := attempt{replica: r, fn: fn}
		err := a.run()
		switch {
		case a.unclear != nil:
			return r.settle(a)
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

// attempt is one turn at the log's lock. A node that is more than a page behind
// spends it on catching up.
type attempt struct {
	*replica
	fn func(*bolt.Tx) error

	ran, appended bool
	// unclear is the error of a commit that would have put first after base.
	unclear error
	base    LogHead
	first   Token
}

func (a *attempt) run() error {
	at := *a.at.Load()
	page, lock, err := a.log.Lock(a.ctx, at.Revision)
	if err != nil {
		return err
	}
	defer lock.Release(a.ctx)
	a.base = page.Head
	return a.absorb(at, page, func(file *bolt.Tx) error {
		if a.ran = snapshotOf(file).logHead(a.base.Registry) == a.base; !a.ran {
			return nil
		}
		if err := a.fn(file); err != nil {
			return err
		}
		var entries []LogEntry
		for after, revision := snapshotOf(file), a.base.Revision+1; revision <= after.revision; revision++ {
			entries = append(entries, after.logEntry(revision))
		}
		if len(entries) == 0 {
			return nil
		}
		a.first = entries[0].Token
		if a.unclear = lock.Commit(a.ctx, entries); a.unclear != nil {
			return errAbandoned
		}
		a.appended = true
		return nil
	})
}

// settle finds out whether an unclear commit has reached the log.
func (r *replica) settle(a attempt) error {
	deadline := time.Now().Add(r.store.options.LogPatience)
	for {
		landed, err := r.holds(a.base, a.first)
		switch {
		case err == nil && landed:
			_ = r.catchUp() // If it fails, the next read tries again or is marked stale.
			return nil
		case err == nil:
			return fmt.Errorf("%w: %w", ErrStale, a.unclear)
		case time.Now().After(deadline) || r.ctx.Err() != nil:
			return fmt.Errorf("%w: %w", ErrOutcomeUnknown, a.unclear)
		}
		time.Sleep(pollInterval)
	}
}

// holds reports whether the change after base has a token. It looks under the
// lock, because without it the lookup would race the commit that it asks about.
func (r *replica) holds(base LogHead, token Token) (bool, error) {
	page, lock, err := r.log.Lock(r.ctx, base.Revision)
	if err != nil {
		return false, err
	}
	defer lock.Release(r.ctx)
	if err := page.continues(base); err != nil || len(page.Entries) == 0 || page.Entries[0].Token != token {
		return false, err
	}
	// A commit that was cut off can be visible before it is on a standby.
	return true, lock.Commit(r.ctx, nil)
}
