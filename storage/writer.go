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
	ctx    context.Context // Stored because the job runs in the writer's goroutine.
	intent Intent
	fn     func(*Tx) error
	// lastTry lets the function do expensive work in the writer, not start over.
	lastTry bool

	// The writer sets revision and err, and then closes done.
	revision uint64
	err      error
	done     chan struct{}
}

// submit hands a job to the writer and returns its result. Once the writer has the job,
// submit waits even if the context ends, since the job's function may be running.
func (s *Store) submit(j *job) (uint64, error) {
	j.done = make(chan struct{})
	endWait := s.begin(j.ctx, StepQueue)
	var err error
	select {
	case s.jobs <- j:
	case <-s.closing:
		err = ErrClosed
	case <-j.ctx.Done():
		err = j.ctx.Err()
	}
	endWait(err)
	if err != nil {
		return 0, err
	}
	<-j.done
	return j.revision, j.err
}

// write is the loop of the single writer goroutine. It commits all waiting jobs as one
// batch, and never waits for more to arrive: a single write is not delayed, and concurrent
// writes share the cost of a commit.
func (s *Store) write() {
	for {
		select {
		case first := <-s.jobs:
			batch := s.gather(first)
			err := s.commit(batch)
			for _, j := range batch {
				// A failed commit fails every job. That includes those that were
				// refused, perhaps because of a write in the batch that is now undone.
				if err != nil {
					j.revision = 0
					j.err = err
				}
				close(j.done)
			}
		case <-s.closing:
			return
		}
	}
}

// gather returns the first job together with those that are waiting now.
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
	started := time.Now()
	written := 0
	waiting, endCommit := s.beginShared(s.callersOf(batch), StepCommit)
	transact := s.transact
	if s.replica != nil {
		transact = func(fn func(*bolt.Tx) error) error { return s.replica.transact(waiting, fn) }
	}
	err := transact(func(file *bolt.Tx) error {
		for _, j := range batch {
			change, blobs := j.run(snapshotOf(file))
			if len(change.Edits) == 0 {
				continue
			}
			if err := apply(file, change, blobs, &s.journal); err != nil {
				return err
			}
			written++
		}
		return nil
	})
	endCommit(err)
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
		after.revision = snapshotOf(file).revision
		if after.revision == before.revision {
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

// run calls the job's function, records the result in the job, and returns the change to
// apply, which is empty if there is none. The function edits an overlay, so a job that
// fails leaves nothing in the batch's transaction. bbolt has no savepoints that could undo
// a part of one.
func (j *job) run(base *Snapshot) (Change, map[Digest]Blob) {
	defer func() {
		if cause := recover(); cause != nil {
			j.err = fmt.Errorf("a write panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	tx := newTx(base, base.nextChangeTime(), !j.lastTry)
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
