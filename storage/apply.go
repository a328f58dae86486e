package storage

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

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
	// bbolt splits no page before the commit, so each key that goes into the middle of a
	// page moves all that the transaction has put behind it. The edits are therefore
	// gathered and then written in the order of their keys, which takes linear time.
	pending := overlay{base: w.fileTable, revision: change.Revision}
	for _, e := range change.Edits {
		if !holds(&pending, e.Key, e.Before) {
			return fmt.Errorf("change %d does not fit the record %v", change.Revision, e.Key)
		}
		edit(&pending, e)
		w.note(raiseFormat(file, e.Key.Kind()))
	}
	pending.edits.Scan(func(key Key, e *entry) bool {
		w.set(key, e)
		return true
	})
	gained := gainedHolders(change.Edits)
	for _, digest := range slices.SortedFunc(maps.Keys(gained), compareDigests) {
		w.addHolders(digest, gained[digest], blobs[digest])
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

// holds reports whether a key has the given record, or with nil that it has none.
func holds(t table, key Key, want *Record) bool {
	current, exists := t.get(key)
	if want == nil {
		return !exists
	}
	return exists && current.Record == *want
}

// gainedHolders counts for each blob the records that some edits point at it, less those
// that they point away from it. So a blob that moves to another record is not erased.
func gainedHolders(edits []Edit) map[Digest]int {
	gained := map[Digest]int{}
	for _, e := range edits {
		if before, after := blobOf(e.Before), blobOf(e.After); before != after {
			gained[before]--
			gained[after]++
		}
	}
	delete(gained, Digest{})
	return gained
}

func compareDigests(a, b Digest) int { return bytes.Compare(a[:], b[:]) }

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

// set replaces a key's entry, or with nil removes it, and moves the old one to the past bucket.
func (w *fileWriter) set(key Key, e *entry) {
	old, existed := w.get(key)
	w.journal.noteKey(key, w.revision)
	if exists := e != nil; exists != existed {
		w.journal.note(namesRange(key.Kind()), w.revision)
	}
	if existed {
		ended := pastKey(key, w.revision)
		w.note(w.past.Put(ended, old.encode(ended)))
	}
	raw := []byte(key)
	if e == nil {
		w.note(w.bucket.Delete(raw))
		return
	}
	w.note(w.bucket.Put(raw, e.encode(raw)))
}

// addHolders changes the count of the records that point at a blob. It stores a blob
// that is new, and erases one that has no holder left.
func (w *fileWriter) addHolders(digest Digest, gained int, blob Blob) {
	held := decodeHeldBlob(digest, w.blobs.Get(digest[:]))
	holders := int(held.holders) + gained
	if holders <= 0 {
		w.note(w.blobs.Delete(digest[:]))
		w.journal.note(blobRange(digest), w.revision)
		return
	}
	if held.holders == 0 {
		held.since = w.revision
	}
	held.holders = uint64(holders)
	if len(held.encoded) == 0 {
		held.encoded = blob.appendTo(make([]byte, 0, blob.size()))
		w.journal.note(blobRange(digest), w.revision)
	}
	w.note(w.blobs.Put(digest[:], held.encode(digest)))
}
