package storage

import (
	"encoding/binary"
	"slices"
)

// Restoration is a restore from a backup, as the history records it. What the registry
// did between the backup and the restore is lost, but clients may remember its ids and
// revisions. So a restoration skips both.
type Restoration struct {
	// Revision is that of the change that the restore added to the backup's history.
	Revision uint64
	// DistrustsFallThrough is the opposite of [RestoreOptions.KeepFallThrough]. It is
	// unset for a restore by the first release, which had no such option.
	DistrustsFallThrough bool
	// revisionOffset is what [Snapshot.PublicRevision] adds from this restoration on.
	revisionOffset uint64
}

// A restoration is a write of the record of unusedContexts, with two more fields than
// other contexts have. The first release neither writes nor reads them.
//
//	listed | last id | revision offset | distrusts fall-through?
func (r Restoration) record(skippedIDs int32) Record {
	value := Context{LastID: skippedIDs}.appendTo(nil)
	value = binary.AppendUvarint(value, r.revisionOffset)
	value = appendBool(value, r.DistrustsFallThrough)
	return Record{Value: string(value)}
}

// Restorations lists the restores that the snapshot's history has been through, oldest first.
func (s *Snapshot) Restorations() []Restoration {
	key := KindContext.Key(unusedContexts)
	s.reads.addUnder(key)
	var writes []entry
	for _, replaced := range scanPast(bucket(s.file, pastBucket), under(key)) {
		writes = append(writes, replaced.entry)
	}
	if latest, ok := newFileTable(s.file).get(key); ok {
		writes = append(writes, latest)
	}

	var (
		restorations []Restoration
		offset       uint64
	)
	for _, write := range writes {
		if write.revision > s.revision {
			break
		}
		d := decoder{rest: []byte(write.Value)}
		d.context(unusedContexts)
		offset = max(offset, d.uint()) // It reads as 0 if it is absent.
		restorations = append(restorations, Restoration{
			Revision:             write.revision,
			DistrustsFallThrough: d.bool(),
			revisionOffset:       offset,
		})
	}
	return restorations
}

// LastIDs returns a context's id counter just before and just after a restoration. The
// restoration skipped the ids that are above the first and not above the second.
func (s *Snapshot) LastIDs(r Restoration, context string) (before, after int32) {
	return s.at(r.Revision - 1).Context(context).LastID, s.at(r.Revision).Context(context).LastID
}

// PublicRevision is the number by which clients know a revision. Inside the file,
// revisions have no gaps. Their public numbers are the same until a restoration, where
// they jump past all that the lost history may have used.
func (s *Snapshot) PublicRevision(revision uint64) uint64 {
	for _, r := range slices.Backward(s.Restorations()) {
		if r.Revision <= revision {
			return revision + r.revisionOffset
		}
	}
	return revision
}

// InternalRevision undoes [Snapshot.PublicRevision]. For a number that a restoration
// skipped, it reports lost and returns the last revision before that restoration.
func (s *Snapshot) InternalRevision(public uint64) (revision uint64, lost bool) {
	revision = public
	for _, r := range s.Restorations() {
		if revision < r.Revision {
			break
		}
		if public < r.Revision+r.revisionOffset {
			return r.Revision - 1, true
		}
		revision = public - r.revisionOffset
	}
	return revision, false
}
