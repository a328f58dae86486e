package storage

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// maxBatch bounds the writes in one commit, and so the wait of the first.
const maxBatch = 512

// job is a write on its way through the writer.
type job struct {
	ctx    context.Context // It crosses to the writer's goroutine.
	intent Intent
	fn     func(*Tx) error
	// patient lets the function do expensive work in the writer.
	patient bool

	revision uint64
	err      error
	done     chan struct{}
}

// submit waits for the writer's verdict even if the caller has gone, since the
// job's function may still be running.
func (s *Store) submit(j *job) (uint64, error) {
	j.done = make(chan struct{})
	select {
	case s.jobs <- j:
		<-j.done
		return j.revision, j.err
	case <-s.closing:
		return 0, ErrClosed
	case <-j.ctx.Done():
		return 0, j.ctx.Err()
	}
}

// write is the single writer. It takes all the jobs that are waiting and waits
// on no timer: a lone write pays for one commit, and a crowd shares one.
func (s *Store) write() {
	for {
		select {
		case first := <-s.jobs:
			batch := s.gather(first)
			err := s.commit(batch)
			for _, j := range batch {
				// A refusal may rest on a neighbour's write, so it falls with it.
				if err != nil {
					j.revision, j.err = 0, err
				}
				close(j.done)
			}
		case <-s.closing:
			return
		}
	}
}

func (s *Store) gather(first *job) []*job {
	batch := []*job{first}
	for len(batch) < maxBatch {
		select {
		case j := <-s.jobs:
			batch = append(batch, j)
		default:
			return batch
		}
	}
	return batch
}

// commit runs a batch in one bbolt transaction.
func (s *Store) commit(batch []*job) error {
	started, written := time.Now(), 0
	transact := s.transact
	if s.replica != nil {
		transact = s.replica.transact
	}
	err := transact(func(file *bolt.Tx) error {
		for _, j := range batch {
			change, blobs := j.run(snapshotOf(file))
			if len(change.Edits) == 0 {
				continue
			}
			if err := apply(file, change, blobs); err != nil {
				return err
			}
			written++
		}
		return nil
	})
	if err == nil && written > 0 && s.options.OnCommit != nil {
		s.options.OnCommit(written, time.Since(started))
	}
	return err
}

// transact commits the changes that fn applies, if any, and moves the head. Any
// failure stops all later writes: after a failed sync the kernel may have
// dropped the dirty pages, so a second sync could succeed and prove nothing.
func (s *Store) transact(fn func(*bolt.Tx) error) error {
	before := s.head.Load()
	if before.failure != nil {
		return before.failure
	}
	after := head{revision: before.revision}
	err := guard(func() error {
		file, err := s.db.Begin(true)
		if err != nil {
			return err
		}
		defer file.Rollback()
		if err := fn(file); err != nil {
			return err
		}
		if after.revision = snapshotOf(file).revision; after.revision == before.revision {
			return nil
		}
		return file.Commit()
	})
	if errors.Is(err, errAbandoned) {
		return err
	}
	if err != nil {
		after = head{revision: before.revision, failure: fmt.Errorf("%w: %w", ErrWritesStopped, err)}
	}
	if after.revision != before.revision || after.failure != nil {
		after.moved = make(chan struct{})
		s.head.Store(&after)
		close(before.moved)
	}
	return after.failure
}

// run calls the job's function on an overlay, which is dropped if it refuses.
// So it fails no neighbour, although bbolt has no savepoints.
func (j *job) run(base *Snapshot) (Change, map[Digest]Blob) {
	defer func() {
		if cause := recover(); cause != nil {
			j.err = fmt.Errorf("a write panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	now := time.Now()
	if last := base.header(base.revision).Time; now.Before(last) {
		now = last
	}
	tx := newTx(base, now, !j.patient)
	var edits []Edit
	j.err = guard(func() error {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		if err := j.fn(tx); err != nil {
			return err
		}
		edits = tx.Edits()
		return tx.check(edits)
	})
	if j.err != nil || len(edits) == 0 {
		return Change{}, nil
	}
	change := tx.change(j.intent, edits)
	j.revision = change.Revision
	return change, tx.fresh
}
