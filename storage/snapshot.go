package storage

import (
	"context"
	"fmt"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// Snapshot is the registry at one revision.
type Snapshot struct {
	file     *bolt.Tx
	table    table
	revision uint64
	// fresh holds the blobs that a pending write adds.
	fresh map[Digest]Blob
	// reads is nil unless they are tracked. The table notes its own, and a method
	// that goes past it to the file must note what it reads there.
	reads *ReadSet
}

func snapshotOf(file *bolt.Tx) *Snapshot {
	state := newFileTable(file)
	return &Snapshot{file: file, table: state, revision: state.bucket.Sequence()}
}

// Revision is that of the last change that the snapshot shows.
func (s *Snapshot) Revision() uint64 {
	s.reads.addEverything()
	return s.revision
}

// AsOf is the registry at an earlier revision, without the blobs erased since.
func (s *Snapshot) AsOf(revision uint64) (*Snapshot, error) {
	if revision > s.Revision() {
		return nil, fmt.Errorf("the revision %d lies beyond the latest, %d", revision, s.revision)
	}
	return s.at(revision), nil
}

// at is AsOf for a revision that is known to exist. Past records never change, so only
// its reads of blobs are tracked.
func (s *Snapshot) at(revision uint64) *Snapshot {
	past := pastTable{now: newFileTable(s.file), past: bucket(s.file, pastBucket), revision: revision}
	return &Snapshot{file: s.file, table: past, revision: revision, reads: s.reads}
}

// Get reads one record.
func (s *Snapshot) Get(key Key) (Record, bool) {
	e, ok := s.table.get(key)
	return e.Record, ok
}

// Scan lists the records whose keys start with a prefix, sorted by key.
func (s *Snapshot) Scan(prefix Key) iter.Seq2[Key, Record] {
	return func(yield func(Key, Record) bool) {
		for key, e := range s.table.scan(under(prefix), ascending) {
			if !yield(key, e.Record) {
				return
			}
		}
	}
}

// Blob reads a blob, and reports false if it has been erased. Storing the same
// content again later does not bring it back for earlier revisions.
func (s *Snapshot) Blob(digest Digest) (Blob, bool) {
	if blob, ok := s.fresh[digest]; ok {
		return blob, true
	}
	s.reads.add(blobRange(digest))
	held := decodeHeldBlob(digest, bucket(s.file, blobBucket).Get(digest[:]))
	if len(held.encoded) == 0 || held.since > s.revision {
		return nil, false
	}
	blob, whole := decodeBlob(held.encoded)
	if !whole {
		panic(damaged("the blob %x is cut short", digest))
	}
	return blob, true
}

// View calls fn with the latest snapshot. Keep fn short, and never let it wait
// for a socket: the pages that it sees cannot be reused while it runs.
func (s *Store) View(ctx context.Context, fn func(*Snapshot) error) error {
	if s.replica != nil {
		if err := s.replica.admit(ctx); err != nil {
			return err
		}
	}
	return guard(func() error {
		file, err := s.db.Begin(false)
		if err != nil {
			return ErrClosed
		}
		defer file.Rollback()
		snapshot, err := s.durable(ctx, snapshotOf(file))
		if err != nil {
			return err
		}
		readSetOf(ctx).track(snapshot)
		return fn(snapshot)
	})
}

// durable waits until a snapshot's revision is on disk, because bbolt shows a commit to
// readers before its last sync. If that sync fails, durable returns the snapshot as it was
// before the commit.
func (s *Store) durable(ctx context.Context, snapshot *Snapshot) (*Snapshot, error) {
	for {
		head := s.head.Load()
		switch {
		case snapshot.revision <= head.revision:
			return snapshot, nil
		case head.failure != nil:
			return snapshot.AsOf(head.revision)
		}
		select {
		case <-head.moved:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
