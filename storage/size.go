package storage

import "bytes"

// Counts says how much a registry holds, soft-deleted or not.
type Counts struct {
	Contexts, Subjects, Versions int
	// Schemas counts the ids in use.
	Schemas int
}

// Count counts what the file holds, whatever the snapshot's revision. It visits
// a key for each version, but decodes none.
func (s *Snapshot) Count() Counts {
	counts := Counts{Contexts: 1}
	for c := range s.Contexts() {
		if c.Listed && c.Name != DefaultContext {
			counts.Contexts++
		}
	}
	cursor := bucket(s.file, stateBucket).Cursor()
	for key, _ := cursor.Seek([]byte{byte(indexSubject)}); len(key) > 0 && Kind(key[0]) == indexSubject; key, _ = cursor.Next() {
		counts.Subjects++
	}
	var id []byte // a holder's key up to its id
	for key, _ := cursor.Seek([]byte{byte(indexHolder)}); len(key) > 0 && Kind(key[0]) == indexHolder; key, _ = cursor.Next() {
		if counts.Versions++; id == nil || !bytes.HasPrefix(key, id) {
			counts.Schemas++
			id = key[:min(len(key), bytes.IndexByte(key, endOfPart)+1+len(NumberPart(0)))]
		}
	}
	return counts
}

// FileSize is the part of the database file that has ever been used, in bytes.
func (s *Snapshot) FileSize() int64 { return s.file.Size() }

// Waiting is the number of writes in the queue or in the commit under way.
func (s *Store) Waiting() int { return int(s.waiting.Load()) }
