package storage

import (
	"cmp"
	"context"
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
}

// Store is an open database file. It is safe for concurrent use.
type Store struct {
	db      *bolt.DB
	id      string
	options Options
	head    atomic.Pointer[head]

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
	s := &Store{
		db: db, id: about.id, options: options,
		jobs: make(chan *job), laneSeed: maphash.MakeSeed(), closing: make(chan struct{}),
	}
	for i := range s.lanes {
		s.lanes[i] = make(chan struct{}, 1)
	}
	s.head.Store(&head{revision: about.revision, moved: make(chan struct{})})
	s.close = sync.OnceValue(func() error {
		close(s.closing)
		s.writer.Wait()
		return db.Close()
	})
	s.writer.Go(s.write)
	return s, nil
}

// Close waits for the commit and the reads in progress, and closes the file.
func (s *Store) Close() error { return s.close() }

// ID is the registry's UUID, drawn when its file was created.
func (s *Store) ID() string { return s.id }

// Revision is that of the latest change. An answer read at this revision is
// still right.
func (s *Store) Revision(context.Context) (uint64, error) {
	return s.head.Load().revision, nil
}

// Failure says why the store takes no writes, or is nil.
func (s *Store) Failure() error { return s.head.Load().failure }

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
