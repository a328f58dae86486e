package storage

import (
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// apply writes a change into an open bbolt transaction. It is the only code that alters
// state, whether the change is new, replicated or restored. After an error the transaction
// must be rolled back.
//
// blobs holds the blobs that the change adds. When an old change is replayed, those that a
// later change erased are missing. The journal is nil for a file that no store has open.
func apply(file *bolt.Tx, change Change, blobs map[Digest]Blob, journal *journal) error {
	w := &fileWriter{
		fileTable: newFileTable(file),
		past:      bucket(file, pastBucket),
		blobs:     bucket(file, blobBucket),
		revision:  change.Revision,
		journal:   journal,
	}
	if at := w.bucket.Sequence(); change.Revision != at+1 {
		return fmt.Errorf("change %d cannot follow revision %d", change.Revision, at)
	}
	for _, e := range change.Edits {
		if !w.holds(e.Key, e.Before) {
			return fmt.Errorf("change %d does not fit the record %v", change.Revision, e.Key)
		}
		edit(w, e)
		if e.After != nil && e.After.Blob != blobOf(e.Before) {
			w.hold(e.After.Blob, blobs[e.After.Blob])
		}
	}
	// Blobs are released last, so that one which moves to another record is not erased.
	for _, e := range change.Edits {
		if e.Before != nil && e.Before.Blob != blobOf(e.After) {
			w.release(e.Before.Blob)
		}
	}
	changes := bucket(file, changeBucket)
	changes.FillPercent = 1 // The bucket is only appended to, so its pages can be full.
	w.note(changes.Put(revisionKey(change.Revision), change.sealed()))
	w.note(w.bucket.SetSequence(change.Revision))
	return w.err
}

// blobOf returns the digest of a record's blob. It is zero for a nil record.
func blobOf(r *Record) Digest {
	if r == nil {
		return Digest{}
	}
	return r.Blob
}

// fileWriter is the state bucket while one change is applied.
type fileWriter struct {
	*fileTable
	past, blobs *bolt.Bucket
	revision    uint64
	journal     *journal
	err         error // the first error of any write
}

// note remembers the first error, so that apply can check once, at the end.
func (w *fileWriter) note(err error) {
	if w.err == nil {
		w.err = err
	}
}

// holds reports whether a key has the given record, or with nil that it has none.
func (w *fileWriter) holds(key Key, want *Record) bool {
	current, exists := w.get(key)
	if want == nil {
		return !exists
	}
	return exists && current.Record == *want
}

// set replaces or removes a key's record, and moves the old one to the past bucket
// unless this same change wrote it.
func (w *fileWriter) set(key Key, record *Record) {
	old, existed := w.get(key)
	w.journal.noteKey(key, w.revision)
	if exists := record != nil; exists != existed {
		w.journal.note(namesRange(key.Kind()), w.revision)
	}
	if existed && old.revision < w.revision {
		ended := pastKey(key, w.revision)
		w.note(w.past.Put(ended, old.encode(ended)))
	}
	raw := []byte(key)
	if record == nil {
		w.note(w.bucket.Delete(raw))
		return
	}
	e := entry{Record: *record, revision: w.revision}
	w.note(w.bucket.Put(raw, e.encode(raw)))
}

// hold counts one more record that points at a blob, and stores the blob if it is new.
func (w *fileWriter) hold(digest Digest, blob Blob) {
	if digest == (Digest{}) {
		return
	}
	held := decodeHeldBlob(digest, w.blobs.Get(digest[:]))
	held.holders++
	if held.holders == 1 {
		held.since = w.revision
	}
	if len(held.encoded) == 0 {
		held.encoded = blob.appendTo(make([]byte, 0, blob.size()))
		w.journal.note(blobRange(digest), w.revision)
	}
	w.note(w.blobs.Put(digest[:], held.encode(digest)))
}

// release counts one record fewer that points at a blob, and erases the blob after the
// last.
func (w *fileWriter) release(digest Digest) {
	if digest == (Digest{}) {
		return
	}
	held := decodeHeldBlob(digest, w.blobs.Get(digest[:]))
	if held.holders <= 1 {
		w.note(w.blobs.Delete(digest[:]))
		w.journal.note(blobRange(digest), w.revision)
		return
	}
	held.holders--
	w.note(w.blobs.Put(digest[:], held.encode(digest)))
}
