package storage

import (
	"maps"
	"slices"
	"sort"
	"time"
)

// Change reads the change that made a revision.
func (s *Snapshot) Change(revision uint64) (Change, bool) {
	if revision == 0 || revision > s.revision {
		return Change{}, false
	}
	change, err := decodeChange(s.encodedChange(revision))
	if err != nil {
		panic(damaged("revision %d: %v", revision, err))
	}
	return change, true
}

func (s *Snapshot) encodedChange(revision uint64) []byte {
	key := revisionKey(revision)
	value := bucket(s.file, changeBucket).Get(key)
	if value == nil {
		panic(damaged("revision %d is missing from the history", revision))
	}
	return unseal(key, value)
}

// header reads a change without its edits. Revision 0 has the zero header.
func (s *Snapshot) header(revision uint64) Change {
	if revision == 0 {
		return Change{}
	}
	d := decoder{rest: s.encodedChange(revision)}
	d.uint()
	return d.changeHeader()
}

// RevisionAt is the revision that was the latest at a moment.
func (s *Snapshot) RevisionAt(moment time.Time) uint64 {
	return uint64(sort.Search(int(s.revision), func(before int) bool {
		return s.header(uint64(before) + 1).Time.After(moment)
	}))
}

// Touched lists, in ascending order, the revisions up to the snapshot's that
// changed a record under one of the prefixes. It costs by the history of those
// records, not by that of the registry.
func (s *Snapshot) Touched(prefixes ...Key) []uint64 {
	seen := map[uint64]bool{}
	now, past := newFileTable(s.file), bucket(s.file, pastBucket)
	for _, prefix := range prefixes {
		for _, e := range now.scan(under(prefix), ascending) {
			seen[e.revision] = true
		}
		for _, e := range scanPast(past, under(prefix)) {
			seen[e.revision], seen[e.ended] = true, true
		}
	}
	maps.DeleteFunc(seen, func(revision uint64, _ bool) bool { return revision > s.revision })
	return slices.Sorted(maps.Keys(seen))
}
