package storage

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/tidwall/btree"
	bolt "go.etcd.io/bbolt"
)

// table is a sorted set of entries. It has three implementations: fileTable is the current
// state, overlay adds the edits of a pending write, and pastTable shows an earlier
// revision.
type table interface {
	get(key Key) (entry, bool)
	scan(s span, o order) iter.Seq2[Key, entry]
}

// order is the direction of a scan.
type order bool

const (
	ascending  order = false
	descending order = true
)

// before reports whether a scan in this order reaches a before b.
func (o order) before(a, b Key) bool {
	if o == descending {
		return a > b
	}
	return a < b
}

// fileTable is the state bucket.
//
// A corrupted key would make its record look absent, and an absent id counter would make
// the registry reuse ids. So when a key is not found, and at the ends of a scan, the
// checksums of the neighbouring entries are verified too.
type fileTable struct {
	bucket *bolt.Bucket
	// idle is a cursor kept for reuse, since creating one costs as much as a seek.
	idle *bolt.Cursor
}

func newFileTable(file *bolt.Tx) *fileTable { return &fileTable{bucket: bucket(file, stateBucket)} }

// borrow returns a cursor for the caller's sole use, until giveBack. A read inside
// a scan finds no idle cursor, and gets a new one.
func (f *fileTable) borrow() *bolt.Cursor {
	cursor := f.idle
	if cursor == nil {
		return f.bucket.Cursor()
	}
	f.idle = nil
	return cursor
}

func (f *fileTable) giveBack(cursor *bolt.Cursor) { f.idle = cursor }

func (f *fileTable) get(key Key) (entry, bool) {
	raw := []byte(key)
	cursor := f.borrow()
	defer f.giveBack(cursor)
	found, value := cursor.Seek(raw)
	if bytes.Equal(found, raw) {
		return decodeEntry(raw, value), true
	}
	// The key is absent. Verify the entries above and below where it would be.
	checkNotBelow(raw, found, value)
	stepBack(cursor, raw)
	return entry{}, false
}

func (f *fileTable) scan(s span, o order) iter.Seq2[Key, entry] {
	return func(yield func(Key, entry) bool) {
		from, to := []byte(s.from), []byte(s.to)
		cursor := f.borrow()
		defer f.giveBack(cursor)
		start := from
		if o == descending {
			start = to
		}
		key, value := cursor.Seek(start)
		checkNotBelow(start, key, value)
		// Stepping back verifies the entry below the start. A descending scan begins
		// with that entry, and an ascending one has to move forward again.
		below, belowValue := stepBack(cursor, start)
		switch {
		case o == descending:
			key, value = below, belowValue
		case below != nil:
			key, value = cursor.Next()
		default:
			key, value = cursor.Seek(start)
		}
		for key != nil {
			e := decodeEntry(key, value)
			inSpan := bytes.Compare(key, from) >= 0 && bytes.Compare(key, to) < 0
			if !inSpan || !yield(Key(key), e) {
				return
			}
			if o == descending {
				key, value = stepBack(cursor, key)
			} else {
				key, value = cursor.Next()
			}
		}
	}
}

// checkNotBelow verifies the entry that a seek has found, if there is one: its checksum
// must match, and its key must not sort before the one that was sought.
func checkNotBelow(sought, key, value []byte) {
	if key == nil {
		return
	}
	unseal(key, value)
	if bytes.Compare(key, sought) < 0 {
		panic(damaged("the entry %.80q is out of order", key))
	}
}

// stepBack moves a cursor from the sought key to the entry below it, and verifies that
// entry. The key is nil if there is none.
func stepBack(cursor *bolt.Cursor, sought []byte) (key, value []byte) {
	key, value = cursor.Prev()
	if key == nil && cursor.Bucket().Writable() {
		// bbolt's Prev also returns nil on a page that the open transaction has
		// emptied. Only the bucket's first key tells whether this is really the start.
		first, _ := cursor.Bucket().Cursor().First()
		if first == nil || bytes.Compare(first, sought) >= 0 {
			return nil, nil
		}
		// Skip the empty pages. The bound keeps a damaged file from looping for ever.
		maxPages := cursor.Bucket().Tx().Size() / minPageSize
		for skipped := int64(0); key == nil && skipped < maxPages; skipped++ {
			key, value = cursor.Prev()
		}
	}
	if key == nil {
		return nil, nil
	}
	unseal(key, value)
	if bytes.Compare(key, sought) >= 0 {
		panic(damaged("the entry %.80q is out of order", key))
	}
	return key, value
}

// overlay is a table with edits that can be thrown away. It may be edited
// while it is scanned.
type overlay struct {
	base     table
	revision uint64
	edits    btree.Map[Key, *entry] // nil hides the base's entry
	// unused remembers the answers of [overlay.lacks].
	unused map[Kind]bool
}

// manyEdits is the size from which a write gains by asking which kinds are unused.
const manyEdits = 256

// lacks reports whether a kind is known to have no entries. A large write asks about the
// policies, blocks, consumers and so on of each of its subjects, and most registries use
// only some of those kinds. One look at the whole kind then answers for all subjects.
func (v *overlay) lacks(kind Kind) bool {
	if v.edits.Len() < manyEdits {
		return false
	}
	if unused, known := v.unused[kind]; known {
		return unused
	}
	unused := true
	v.merge(under(kind.Key()), ascending, func(Key, entry) bool {
		unused = false
		return false
	})
	if v.unused == nil {
		v.unused = map[Kind]bool{}
	}
	v.unused[kind] = unused
	return unused
}

// set replaces a key's record, or with nil removes it.
func (v *overlay) set(key Key, record *Record) {
	if v.unused[key.Kind()] {
		v.unused[key.Kind()] = false
	}
	if record == nil {
		v.edits.Set(key, nil)
		return
	}
	v.edits.Set(key, &entry{Record: *record, revision: v.revision})
}

func (v *overlay) get(key Key) (entry, bool) {
	if v.lacks(key.Kind()) {
		return entry{}, false
	}
	edited, ok := v.edits.Get(key)
	switch {
	case !ok:
		return v.base.get(key)
	case edited == nil:
		return entry{}, false
	default:
		return *edited, true
	}
}

func (v *overlay) scan(s span, o order) iter.Seq2[Key, entry] {
	if v.edits.Len() == 0 {
		return v.base.scan(s, o)
	}
	return func(yield func(Key, entry) bool) {
		oneKind := s.from != "" && s.from.Kind() == s.to.Kind()
		if !oneKind || !v.lacks(s.from.Kind()) {
			v.merge(s, o, yield)
		}
	}
}

// merge yields two sorted sequences as one, the base's entries and the edits. Where both
// have a key, the edit wins.
func (v *overlay) merge(s span, o order, yield func(Key, entry) bool) {
	remaining := s
	editKey, edited := v.takeEdit(&remaining, o)
	for key, e := range v.base.scan(s, o) {
		replaced := false
		for editKey != "" && !o.before(key, editKey) {
			replaced = editKey == key
			if edited != nil && !yield(editKey, *edited) {
				return
			}
			editKey, edited = v.takeEdit(&remaining, o)
		}
		if !replaced && !yield(key, e) {
			return
		}
	}
	// These edits come after the base's last entry.
	for editKey != "" {
		if edited != nil && !yield(editKey, *edited) {
			return
		}
		editKey, edited = v.takeEdit(&remaining, o)
	}
}

// takeEdit returns the first edit in a span, and shrinks the span to exclude it.
// The key is empty when there is none. It searches anew on each call, because the
// edits may change during a scan.
func (v *overlay) takeEdit(s *span, o order) (found Key, edited *entry) {
	visit := func(key Key, e *entry) (goOn bool) {
		if key >= s.from && key < s.to {
			found, edited = key, e
		}
		// Descend starts at s.to itself, which is outside the span.
		return o == descending && key == s.to
	}
	if o == ascending {
		v.edits.Ascend(s.from, visit)
		s.from = found + "\x00" // the smallest key after found
	} else {
		v.edits.Descend(s.to, visit)
		s.to = found
	}
	return found, edited
}

// pastTable is the state as it was at a revision. An entry that is replaced or
// removed moves to the past bucket, under
//
//	key | endOfKey | revision that ended it
//
// so an insert, by far the commonest edit, costs no history.
type pastTable struct {
	now      *fileTable
	past     *bolt.Bucket
	revision uint64
}

func pastKey(key Key, ended uint64) []byte {
	raw := append([]byte(key), endOfKey)
	return binary.BigEndian.AppendUint64(raw, ended)
}

// pastEntry is an entry and the revision that ended it.
type pastEntry struct {
	entry
	ended uint64
}

// scanPast lists the replaced and removed entries in a span, by key and then from
// the oldest to the newest.
func scanPast(past *bolt.Bucket, s span) iter.Seq2[Key, pastEntry] {
	const revisionSize = 8
	return func(yield func(Key, pastEntry) bool) {
		cursor := past.Cursor()
		to := []byte(s.to)
		raw, value := cursor.Seek([]byte(s.from))
		for raw != nil && bytes.Compare(raw, to) < 0 {
			e := decodeEntry(raw, value)
			revisionAt := len(raw) - revisionSize
			key := Key(raw[:revisionAt-1]) // without endOfKey
			ended := binary.BigEndian.Uint64(raw[revisionAt:])
			if !yield(key, pastEntry{entry: e, ended: ended}) {
				return
			}
			raw, value = cursor.Next()
		}
	}
}

func (p pastTable) get(key Key) (entry, bool) {
	if e, ok := p.now.get(key); ok && e.revision <= p.revision {
		return e, true
	}
	// Of the key's entries that ended after the revision, only the oldest can have
	// existed at it.
	endedLater := span{from: Key(pastKey(key, p.revision+1)), to: key + "\x01"}
	for _, e := range scanPast(p.past, endedLater) {
		if e.revision > p.revision {
			break
		}
		return e.entry, true
	}
	return entry{}, false
}

// scan lays the past entries that existed at the revision over the current state,
// and leaves out the current entries that were written later.
func (p pastTable) scan(s span, o order) iter.Seq2[Key, entry] {
	return func(yield func(Key, entry) bool) {
		then := overlay{base: p.now}
		for key, e := range scanPast(p.past, s) {
			if e.revision <= p.revision && p.revision < e.ended {
				then.edits.Set(key, &e.entry)
			}
		}
		for key, e := range then.scan(s, o) {
			if e.revision <= p.revision && !yield(key, e) {
				return
			}
		}
	}
}
