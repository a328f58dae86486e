package storage

import (
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// apply writes a change into an open bbolt transaction. It is the only code
// that alters state, whether the change is new, replicated or restored. It
// takes the blobs that the change brings; one that is absent was erased since.
// After an error the transaction must be rolled back.
func apply(file *bolt.Tx, change Change, blobs map[Digest]Blob) error {
	w := &fileWriter{
		fileTable: newFileTable(file),
		past:      bucket(file, pastBucket),
		blobs:     bucket(file, blobBucket),
		revision:  change.Revision,
	}
	if at := w.bucket.Sequence(); change.Revision != at+1 {
		return fmt.Errorf("change %d cannot follow revision %d", change.Revision, at)
	}
	for _, e := range change.Edits {
		if current, ok := w.get(e.Key); ok != (e.Before != nil) || ok && current.Record != *e.Before {
			return fmt.Errorf("change %d does not fit the record %v", change.Revision, e.Key)
		}
		edit(w, e)
		if e.After != nil && e.After.Blob != blobOf(e.Before) {
			w.hold(e.After.Blob, blobs[e.After.Blob])
		}
	}
	// Blobs are released last, since one may pass from record to record.
	for _, e := range change.Edits {
		if e.Before != nil && e.Before.Blob != blobOf(e.After) {
			w.release(e.Before.Blob)
		}
	}
	changes, key := bucket(file, changeBucket), revisionKey(change.Revision)
	changes.FillPercent = 1 // It is only appended to.
	w.note(changes.Put(key, seal(key, change.encode(unsealed(256)))))
	w.note(w.bucket.SetSequence(change.Revision))
	return w.err
}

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
	err         error // the first
}

func (w *fileWriter) note(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *fileWriter) set(key Key, record *Record) {
	if old, ok := w.get(key); ok && old.revision < w.revision {
		ended := pastKey(key, w.revision)
		w.note(w.past.Put(ended, old.encode(ended)))
	}
	raw := []byte(key)
	if record == nil {
		w.note(w.bucket.Delete(raw))
		return
	}
	w.note(w.bucket.Put(raw, entry{*record, w.revision}.encode(raw)))
}

func (w *fileWriter) hold(digest Digest, blob Blob) {
	if digest == (Digest{}) {
		return
	}
	held := decodeHeldBlob(digest, w.blobs.Get(digest[:]))
	if held.holders++; held.holders == 1 {
		held.since = w.revision
	}
	if len(held.encoded) == 0 {
		held.encoded = blob.appendTo(make([]byte, 0, blob.size()))
	}
	w.note(w.blobs.Put(digest[:], held.encode(digest)))
}

func (w *fileWriter) release(digest Digest) {
	if digest == (Digest{}) {
		return
	}
	held := decodeHeldBlob(digest, w.blobs.Get(digest[:]))
	if held.holders <= 1 {
		w.note(w.blobs.Delete(digest[:]))
		return
	}
	held.holders--
	w.note(w.blobs.Put(digest[:], held.encode(digest)))
}
