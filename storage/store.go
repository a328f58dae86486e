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

	// Log makes the file a replica of a log that other stores write too.
	Log Log
	// LogPatience bounds a read's wait for the log. The default is two seconds.
	LogPatience time.Duration
	// OnStale is told why the replica has stopped following the log, and then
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

	jobs     chan *job
	waiting  atomic.Int64
	lanes    [4096]chan struct{} // each a mutex that a waiter can give up on
	laneSeed maphash.Seed

	closing chan struct{}
	writer  sync.WaitGroup
	close   func() error
}

// head is how far the file is known to be on disk.
type head struct {
	revision uint64
	failure  error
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
		db: db, options: options,
		jobs: make(chan *job), laneSeed: maphash.MakeSeed(), closing: make(chan struct{}),
	}
	for i := range s.lanes {
		s.lanes[i] = make(chan struct{}, 1)
	}
	s.id.Store(&about.id)
	first := &head{revision: about.revision, moved: make(chan struct{})}
	if options.Log == nil {
		first.failure = memberMark.check(dir)
	}
	s.head.Store(first)
	s.close = sync.OnceValue(func() error {
		close(s.closing)
		s.writer.Wait()
		return db.Close()
	})
	if options.Log != nil {
		if err = memberMark.set(dir); err == nil {
			err = startReplica(s)
		}
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	s.writer.Go(s.write)
	return s, nil
}

// Close waits for the commit and the reads in progress, and closes the file.
func (s *Store) Close() error { return s.close() }

// ID is the registry's UUID, drawn when its file was created. A replica
// without changes takes its log's.
func (s *Store) ID() string { return *s.id.Load() }

// Revision is that of the latest change. An answer read at this revision is
// still right. A replica that cannot confirm so returns its own, and why.
func (s *Store) Revision(ctx context.Context) (revision uint64, stale error) {
	if s.replica != nil {
		stale = s.replica.confirm(ctx)
	}
	return s.head.Load().revision, stale
}

// Failure says why the store takes no writes, or is nil. An outage of the log
// is no failure of a replica that has something to serve.
func (s *Store) Failure() error {
	failure := s.head.Load().failure
	if failure == nil && s.replica != nil {
		return s.replica.standing.Load().unfit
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
