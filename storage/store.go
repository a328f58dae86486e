package storage

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Options tunes a [Store]. The zero value is fine.
type Options struct {
	// MaxWaiting bounds the queue of writes. The default is 1,024.
	MaxWaiting int
	// OnCommit is told how many changes each commit held and how long it took.
	OnCommit func(changes int, took time.Duration)
	// Trace is told when a call starts a step, with the context of that call or of the
	// enclosing step. It returns the context within the step, and a function for its end.
	Trace func(ctx context.Context, step Step) (within context.Context, end func(error))

	// Log makes the file a replica of a log that other stores write too.
	Log Log
	// LogPatience bounds a read's wait for the log. The default is two seconds.
	LogPatience time.Duration
	// OnStale is called with the reason when the replica stops following the log, and with
	// nil when it follows again.
	OnStale func(error)
}

// Store is an open database file. It is safe for concurrent use.
type Store struct {
	db      *bolt.DB
	id      atomic.Pointer[string]
	options Options
	head    atomic.Pointer[head]
	replica *replica // nil without a log
	journal journal

	// jobs hands writes to the writer goroutine, and waiting counts them.
	jobs    chan *job
	waiting atomic.Int64
	// lanes are the locks behind [Write.Lane], chosen by a hash of its name. They
	// are channels so that a caller can stop waiting when its context ends.
	lanes    [4096]chan struct{}
	laneSeed maphash.Seed

	// closing is closed to stop the writer and the replica's goroutines, and
	// background waits for them.
	closing    chan struct{}
	background sync.WaitGroup
	close      func() error
}

// head is the latest revision that is known to be on disk. A head is never modified; each
// commit replaces it.
type head struct {
	revision uint64
	// failure is why the store takes no more writes, or nil.
	failure error
	// moved is closed when another head takes this one's place.
	moved chan struct{}
}

// Open opens the database in a folder, and creates both if need be. It takes
// the same short time whatever the size of the file.
func Open(dir string, options Options) (*Store, error) {
	db, about, err := openFile(dir)
	if err != nil {
		return nil, err
	}
	options.MaxWaiting = cmp.Or(options.MaxWaiting, 1024)
	options.LogPatience = cmp.Or(options.LogPatience, 2*time.Second)
	s := &Store{
		db:       db,
		options:  options,
		jobs:     make(chan *job),
		laneSeed: maphash.MakeSeed(),
		closing:  make(chan struct{}),
	}
	for i := range s.lanes {
		s.lanes[i] = make(chan struct{}, 1)
	}
	s.id.Store(&about.id)
	first := &head{revision: about.revision, moved: make(chan struct{})}
	if options.Log == nil {
		// A cluster's replica that is opened without its log can only be read.
		first.failure = memberMark.check(dir)
	}
	s.head.Store(first)
	s.close = sync.OnceValue(func() error {
		close(s.closing)
		s.background.Wait()
		return db.Close()
	})
	if options.Log != nil {
		err = memberMark.set(dir)
		if err == nil {
			err = startReplica(s)
		}
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	s.background.Go(s.write)
	return s, nil
}

// Close waits for the commit and the reads in progress, and closes the file.
func (s *Store) Close() error { return s.close() }

// ID is the registry's UUID, generated when its file was created. A replica that has no
// changes yet takes the UUID of its log.
func (s *Store) ID() string { return *s.id.Load() }

// Revision returns the revision of the latest change. A replica that cannot reach its log
// returns the revision of its own file, and the reason in stale.
func (s *Store) Revision(ctx context.Context) (revision uint64, stale error) {
	if s.replica != nil {
		stale = s.replica.confirm(ctx)
	}
	return s.head.Load().revision, stale
}

// Failure says why the store takes no writes, or is nil. An outage of the log does not
// count, as long as the replica has data to serve.
func (s *Store) Failure() error {
	failure := s.head.Load().failure
	if failure == nil && s.replica != nil {
		return s.replica.health.Load().unfit
	}
	return failure
}

// Wait returns once there is a change after the given revision.
func (s *Store) Wait(ctx context.Context, after uint64) error {
	for {
		head := s.head.Load()
		if head.revision > after {
			return nil
		}
		select {
		case <-head.moved:
		case <-s.closing:
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
