package storage

import (
	"cmp"
	"encoding/hex"
	"iter"
)

// The methods in this file answer from the indexes' past entries too. They tell what a
// name, an id or a GUID meant before a permanent delete.

// EverExisted reports whether a subject has a version or has ever had one.
func (s *Snapshot) EverExisted(subject Subject) bool {
	_, ok := first(s.earliestEntries(indexSubject.Key(string(subject))))
	return ok
}

// EverHeld lists the contents that a subject's versions have had under an id. A content
// may be listed several times.
func (s *Snapshot) EverHeld(subject Subject, id int32) iter.Seq[Digest] {
	return func(yield func(Digest) bool) {
		for e := range s.earliestEntries(indexHolder.Key(subject.Context(), NumberPart(id), string(subject))) {
			var content Digest
			copy(content[:], e.Value[1:]) // It follows the flag "deleted".
			if !yield(content) {
				return
			}
		}
	}
}

// FirstContent returns the content that was the first to have a GUID, in any context,
// even if it has been erased since.
func (s *Snapshot) FirstContent(guid GUID) (content Digest, ok bool) {
	var earliest entry
	for e := range s.earliestEntries(indexGUID.Key(hex.EncodeToString(guid[:]))) {
		// One change can import two contents. Their digests then decide, so that the
		// answer never varies.
		order := cmp.Or(cmp.Compare(e.revision, earliest.revision), cmp.Compare(e.Value, earliest.Value))
		if !ok || order < 0 {
			earliest, ok = e, true
		}
	}
	copy(content[:], earliest.Value)
	return content, ok
}

// earliestEntries lists the present entries under a prefix, and for each key that has past
// entries the oldest of those. It seeks past the others, of which a much used schema has
// thousands.
func (s *Snapshot) earliestEntries(prefix Key) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		remaining := under(prefix)
		for _, e := range s.table.scan(remaining, ascending) {
			if !yield(e) {
				return
			}
		}
		past := bucket(s.file, pastBucket)
		for found := true; found; {
			found = false
			for key, oldest := range scanPast(past, remaining) {
				if oldest.revision <= s.revision && !yield(oldest.entry) {
					return
				}
				found = true
				remaining.from = key + "\x01" // after all that is key, endOfKey and a revision
				break
			}
		}
	}
}
