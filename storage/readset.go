package storage

import (
	"context"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A result that was computed from snapshots stays right until a change writes something
// that the snapshots read. This file finds that out without being told by the caller:
// a snapshot notes the ranges that it reads in a [ReadSet], and each change notes the
// ranges that it writes in the store's journal.

// rangeID is the hash of a range of keys. A range is all the keys that start with a kind
// and some whole parts, so a key lies in only a few. If two ranges share a hash, a result
// is computed again without need, and nothing worse happens.
type rangeID uint64

var rangeSeed = maphash.MakeSeed()

func rangeUnder(prefix Key) rangeID { return rangeID(maphash.String(rangeSeed, string(prefix))) }

// blobRange is written when a blob is stored or erased.
func blobRange(digest Digest) rangeID { return rangeID(maphash.Bytes(rangeSeed, digest[:])) }

// namesRange is written when a record of a kind is added or removed, but not when one is replaced.
func namesRange(kind Kind) rangeID { return rangeUnder(kind.Key() + "\xFF") }

// maxRanges bounds a read set. One that would be larger depends on everything.
const maxRanges = 1024

// ReadSet is what some snapshots have read. The zero value is empty. One goroutine fills
// it through [TrackReads], and then any number may give it to [Store.Unchanged].
type ReadSet struct {
	// revision is the latest one at which all that was read is known to be the same.
	revision atomic.Uint64
	ranges   []rangeID
	// begun is set by the first snapshot.
	begun bool
	// everything is set by a read that any change may affect, such as that of the revision.
	everything bool
	// wrote is set if a write has gone on to the writer, whose reads are not tracked.
	wrote bool
}

type readSetKey struct{}

// TrackReads returns a context under which every view and write notes its reads in a set.
func TrackReads(ctx context.Context, reads *ReadSet) context.Context {
	return context.WithValue(ctx, readSetKey{}, reads)
}

// readSetOf is nil if the context tracks no reads. A nil set ignores what it is told.
func readSetOf(ctx context.Context) *ReadSet {
	reads, _ := ctx.Value(readSetKey{}).(*ReadSet)
	return reads
}

// Size is roughly the bytes of memory that the set refers to.
func (r *ReadSet) Size() int { return 8 * cap(r.ranges) }

// track has a new snapshot note its reads. Of several snapshots, the first is the oldest.
func (r *ReadSet) track(s *Snapshot) {
	if r == nil {
		return
	}
	if !r.begun {
		r.begun = true
		r.revision.Store(s.revision)
		r.ranges = make([]rangeID, 0, 4)
	}
	s.reads = r
	s.table = &trackedTable{base: s.table, reads: r}
}

func (r *ReadSet) add(id rangeID) {
	switch {
	case r == nil || slices.Contains(r.ranges, id):
	case len(r.ranges) == maxRanges:
		r.everything = true
	default:
		r.ranges = append(r.ranges, id)
	}
}

// addUnder notes the narrowest range that holds all the keys with a prefix.
func (r *ReadSet) addUnder(prefix Key) {
	if prefix == "" {
		r.addEverything()
		return
	}
	lastPartEnd := strings.LastIndexByte(string(prefix), endOfPart)
	r.add(rangeUnder(prefix[:max(1, lastPartEnd+1)]))
}

func (r *ReadSet) addEverything() {
	if r != nil {
		r.everything = true
	}
}

func (r *ReadSet) addWrite() {
	if r != nil {
		r.wrote = true
	}
}

// trackedTable notes each read of a table, whether it finds anything or not.
type trackedTable struct {
	base  table
	reads *ReadSet
}

func (t *trackedTable) get(key Key) (entry, bool) {
	t.reads.addUnder(key)
	return t.base.get(key)
}

func (t *trackedTable) scan(s span, o order) iter.Seq2[Key, entry] {
	// Every key in a span starts with what its two ends have in common.
	common := 0
	for common < min(len(s.from), len(s.to)) && s.from[common] == s.to[common] {
		common++
	}
	t.reads.addUnder(s.from[:common])
	return t.base.scan(s, o)
}

// Unchanged reports whether all the reads in a set would give the same again. It may
// report false although they would. On a replica, call [Store.Confirm] first.
func (s *Store) Unchanged(reads *ReadSet) bool {
	// A change is in the journal before the head moves to it, so the head is read first.
	latest := s.head.Load().revision
	since := reads.revision.Load()
	switch {
	case reads.wrote:
		return false
	case since >= latest:
		return true
	case reads.everything || s.journal.writtenAfter(since, reads.ranges):
		return false
	}
	// So a set that is in use never needs the journal's older part.
	reads.revision.Store(latest)
	return true
}

// journalRanges is how many ranges each half of the journal holds. A registration
// writes about ten that the previous one did not.
const journalRanges = 1 << 15

// journal knows the last revision that wrote each range, for the last few thousand
// changes. A nil journal ignores what it is told.
//
// Changes are noted before they are committed. One that is then rolled back makes some
// read sets look outdated, and never the reverse.
type journal struct {
	mu sync.RWMutex
	// When newer is full, it replaces older.
	newer, older generation
	// forgotten is the latest revision whose ranges may be missing.
	forgotten uint64
}

// generation is one half of a journal.
type generation struct {
	written map[rangeID]uint64
	latest  uint64
}

// note records that a revision wrote a range.
func (j *journal) note(id rangeID, revision uint64) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.newer.written == nil || len(j.newer.written) == journalRanges {
		j.forgotten = max(j.forgotten, j.older.latest)
		j.older = j.newer
		j.newer = generation{written: map[rangeID]uint64{}}
	}
	j.newer.written[id] = revision
	j.newer.latest = max(j.newer.latest, revision)
}

// noteKey records that a revision wrote a key, and so each range that the key lies in.
func (j *journal) noteKey(key Key, revision uint64) {
	for i := range len(key) {
		if i == 0 || key[i] == endOfPart {
			j.note(rangeUnder(key[:i+1]), revision)
		}
	}
}

// writtenAfter reports whether a change after a revision may have written one of some ranges.
func (j *journal) writtenAfter(revision uint64, ranges []rangeID) bool {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return revision < j.forgotten || j.newer.writtenAfter(revision, ranges) || j.older.writtenAfter(revision, ranges)
}

func (g generation) writtenAfter(revision uint64, ranges []rangeID) bool {
	return g.latest > revision && slices.ContainsFunc(ranges, func(id rangeID) bool { return g.written[id] > revision })
}
