package storage

import (
	"bytes"
	"iter"
)

// Counts says how much a registry holds, soft-deleted or not.
type Counts struct {
	Contexts, Subjects, Versions int
	// Schemas counts the ids in use.
	Schemas int
}

// Count counts what the file holds, whatever the snapshot's revision. It visits
// a key for each version, but decodes none.
func (s *Snapshot) Count() Counts {
	s.reads.addEverything()
	counts := Counts{Contexts: 1}
	for c := range s.Contexts() {
		if c.Listed && c.Name != DefaultContext {
			counts.Contexts++
		}
	}
	for range s.rawKeys(indexSubject) {
		counts.Subjects++
	}
	// Holder keys start with a context and an id, so the versions of one id are adjacent.
	var idPrefix []byte
	for key := range s.rawKeys(indexHolder) {
		counts.Versions++
		if idPrefix != nil && bytes.HasPrefix(key, idPrefix) {
			continue
		}
		counts.Schemas++
		idStart := bytes.IndexByte(key, endOfPart) + 1
		idEnd := idStart + len(NumberPart(0))
		idPrefix = key[:min(len(key), idEnd)]
	}
	return counts
}

// rawKeys lists the file's current keys of one kind, without verifying checksums.
func (s *Snapshot) rawKeys(kind Kind) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		cursor := bucket(s.file, stateBucket).Cursor()
		key, _ := cursor.Seek([]byte{byte(kind)})
		for len(key) > 0 && Kind(key[0]) == kind {
			if !yield(key) {
				return
			}
			key, _ = cursor.Next()
		}
	}
}

// FileSize is the part of the database file that has ever been used, in bytes.
func (s *Snapshot) FileSize() int64 {
	s.reads.addEverything()
	return s.file.Size()
}

// Waiting is the number of writes in the queue or in the commit under way.
func (s *Store) Waiting() int { return int(s.waiting.Load()) }
