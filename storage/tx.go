package storage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// maxKeySize leaves room in bbolt's limit for the suffix of a past key, and
// for index keys, which join two subjects.
const maxKeySize = bolt.MaxKeySize / 3

// ErrKeyTooLong means that a write named a record with a key of over 10 KiB.
var ErrKeyTooLong = errors.New("a name is too long to store")

// Tx is a pending write: a snapshot that also shows the write's own edits.
type Tx struct {
	*Snapshot
	overlay  overlay
	now      time.Time
	inWriter bool
	edits    []Edit
	edited   map[Key]int // index into edits
}

func newTx(base *Snapshot, now time.Time, inWriter bool) *Tx {
	tx := &Tx{
		overlay:  overlay{base: base.table, revision: base.revision + 1},
		now:      now.Truncate(time.Millisecond).UTC(),
		inWriter: inWriter,
	}
	tx.Snapshot = &Snapshot{file: base.file, table: &tx.overlay, revision: base.revision, reads: base.reads}
	return tx
}

// Now is the time of the change.
func (tx *Tx) Now() time.Time { return tx.now }

// InWriter reports whether all other writes are waiting for this one. If so,
// a function that finds expensive work left should return [ErrRehearse].
func (tx *Tx) InWriter() bool { return tx.inWriter }

// Put writes a record.
func (tx *Tx) Put(key Key, record Record) { tx.set(key, &record) }

// Delete removes a record, if it exists.
func (tx *Tx) Delete(key Key) { tx.set(key, nil) }

// PutBlob adds a blob to the write and returns its digest. The blob is stored only if one
// of the write's records points at it.
func (tx *Tx) PutBlob(blob Blob) Digest {
	if tx.fresh == nil {
		tx.fresh = map[Digest]Blob{}
	}
	digest := blob.Digest()
	tx.fresh[digest] = blob
	return digest
}

// set replaces a key's record, or with nil removes it. Several edits of one key are merged
// into one, from the first record before to the last one after.
func (tx *Tx) set(key Key, after *Record) {
	var before *Record
	if record, ok := tx.Get(key); ok {
		before = &record
	}
	if sameRecord(before, after) {
		return
	}
	step := Edit{Key: key, Before: before, After: after}
	edit(&tx.overlay, step)
	if i, again := tx.edited[key]; again {
		tx.edits[i].After = after
		return
	}
	if tx.edited == nil {
		tx.edited = map[Key]int{}
	}
	tx.edited[key] = len(tx.edits)
	tx.edits = append(tx.edits, step)
}

func sameRecord(a, b *Record) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// Edits lists what the write changes so far, one edit to a key.
func (tx *Tx) Edits() []Edit {
	return slices.DeleteFunc(slices.Clone(tx.edits), func(e Edit) bool { return sameRecord(e.Before, e.After) })
}

// check refuses edits that could not be applied, so that they fail alone and
// not with their whole batch.
func (tx *Tx) check(edits []Edit) error {
	for _, e := range edits {
		if len(e.Key) > maxKeySize {
			return ErrKeyTooLong
		}
		if !e.Key.Kind().known() {
			return fmt.Errorf("the key %v is of no known kind", e.Key)
		}
		digest := blobOf(e.After)
		gainsBlob := digest != Digest{} && digest != blobOf(e.Before)
		if !gainsBlob {
			continue
		}
		if _, ok := tx.Blob(digest); !ok {
			return fmt.Errorf("the record %v points at a blob that was never put", e.Key)
		}
	}
	return nil
}

// change makes the edits into the change that follows the snapshot's revision.
func (tx *Tx) change(intent Intent, edits []Edit) Change {
	change := Change{Revision: tx.revision + 1, Time: tx.now, Intent: intent, Edits: edits}
	rand.Read(change.Token[:])
	return change
}
