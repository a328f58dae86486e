package storage

import (
	"maps"
	"slices"
	"sort"
	"time"
)

// Change reads the change that made a revision.
func (s *Snapshot) Change(revision uint64) (Change, bool) {
	if revision == 0 || revision > s.Revision() {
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
	d.uint() // Skip the format version.
	return d.changeHeader()
}

// RevisionAt is the revision that was the latest at a moment.
func (s *Snapshot) RevisionAt(moment time.Time) uint64 {
	// Revisions count from 1, so the index of the first change after the moment is
	// the revision of the last change up to it.
	index := sort.Search(int(s.Revision()), func(i int) bool {
		return s.header(uint64(i) + 1).Time.After(moment)
	})
	return uint64(index)
}

// nextChangeTime is the time for the change that follows the snapshot. It is never
// before the last change's, even if the clock was set back, since RevisionAt
// relies on the order.
func (s *Snapshot) nextChangeTime() time.Time {
	now := time.Now()
	last := s.header(s.revision).Time
	if now.Before(last) {
		return last
	}
	return now
}

// Touched lists, in ascending order, the revisions up to the snapshot's that changed a
// record under one of the prefixes. Its cost grows with the history of those records, not
// with that of the whole registry.
func (s *Snapshot) Touched(prefixes ...Key) []uint64 {
	seen := map[uint64]bool{}
	now := newFileTable(s.file)
	past := bucket(s.file, pastBucket)
	for _, prefix := range prefixes {
		s.reads.addUnder(prefix)
		for _, e := range now.scan(under(prefix), ascending) {
			seen[e.revision] = true
		}
		for _, e := range scanPast(past, under(prefix)) {
			seen[e.revision] = true
			seen[e.ended] = true
		}
	}
	maps.DeleteFunc(seen, func(revision uint64, _ bool) bool { return revision > s.revision })
	return slices.Sorted(maps.Keys(seen))
}
