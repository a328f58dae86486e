package storage

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/tidwall/btree"
	bolt "go.etcd.io/bbolt"
)

// table is a sorted set of entries. The file is one; a pending write and an
// earlier revision are layers over it.
type table interface {
	get(key Key) (entry, bool)
	scan(s span, o order) iter.Seq2[Key, entry]
}

// editable is a table that a change can be applied to.
type editable interface {
	table
	// set replaces a key's record, or with nil removes it.
	set(key Key, record *Record)
}

type order bool

const (
	ascending  order = false
	descending order = true
)

// fileTable is the state bucket.
//
// An altered key would make its record look absent, and an absent counter means
// a reused id. So the entries on both sides of a gap are checked too.
type fileTable struct {
	bucket *bolt.Bucket
	// idle is a cursor that nobody uses, since a new one costs as much as its search.
	idle *bolt.Cursor
}

func newFileTable(file *bolt.Tx) *fileTable { return &fileTable{bucket: bucket(file, stateBucket)} }

func (f *fileTable) borrow() (cursor *bolt.Cursor) {
	if cursor, f.idle = f.idle, nil; cursor == nil {
		cursor = f.bucket.Cursor()
	}
	return cursor
}

func (f *fileTable) giveBack(cursor *bolt.Cursor) { f.idle = cursor }

func (f *fileTable) get(key Key) (entry, bool) {
	raw, cursor := []byte(key), f.borrow()
	defer f.giveBack(cursor)
	found, value := cursor.Seek(raw)
	if bytes.Equal(found, raw) {
		return decodeEntry(raw, value), true
	}
	checkNotBelow(raw, found, value)
	stepBack(cursor, raw)
	return entry{}, false
}

func (f *fileTable) scan(s span, o order) iter.Seq2[Key, entry] {
	return func(yield func(Key, entry) bool) {
		from, to, cursor := []byte(s.from), []byte(s.to), f.borrow()
		defer f.giveBack(cursor)
		start := from
		if o == descending {
			start = to
		}
		key, value := cursor.Seek(start)
		checkNotBelow(start, key, value)
		switch below, belowValue := stepBack(cursor, start); {
		case o == descending:
			key, value = below, belowValue
		case below != nil:
			key, value = cursor.Next()
		default:
			key, value = cursor.Seek(start)
		}
		for key != nil {
			e := decodeEntry(key, value)
			if bytes.Compare(key, from) < 0 || bytes.Compare(key, to) >= 0 || !yield(Key(key), e) {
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

// checkNotBelow checks the entry that a seek has found, if there is one.
func checkNotBelow(sought, key, value []byte) {
	if key == nil {
		return
	}
	if unseal(key, value); bytes.Compare(key, sought) < 0 {
		panic(damaged("the entry %.80q is out of order", key))
	}
}

// stepBack moves a cursor that has sought a key to the entry below, and checks
// that entry. bbolt's Prev also gives nil on a page that the open transaction
// has emptied, so only the first key tells whether the start has been reached.
func stepBack(cursor *bolt.Cursor, sought []byte) (key, value []byte) {
	if key, value = cursor.Prev(); key == nil && cursor.Bucket().Writable() {
		if first, _ := cursor.Bucket().Cursor().First(); first == nil || bytes.Compare(first, sought) >= 0 {
			return nil, nil
		}
		for pages := cursor.Bucket().Tx().Size() / minPageSize; key == nil && pages > 0; pages-- {
			key, value = cursor.Prev()
		}
	}
	if key == nil {
		return nil, nil
	}
	if unseal(key, value); bytes.Compare(key, sought) >= 0 {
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
}

func (v *overlay) set(key Key, record *Record) {
	if record == nil {
		v.edits.Set(key, nil)
		return
	}
	v.edits.Set(key, &entry{*record, v.revision})
}

func (v *overlay) get(key Key) (entry, bool) {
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
		left := s
		next, edited := v.take(&left, o)
		for key, e := range v.base.scan(s, o) {
			hidden := false
			for ; next != "" && (next == key || (next < key) == (o == ascending)); next, edited = v.take(&left, o) {
				hidden = next == key
				if edited != nil && !yield(next, *edited) {
					return
				}
			}
			if !hidden && !yield(key, e) {
				return
			}
		}
		for ; next != ""; next, edited = v.take(&left, o) {
			if edited != nil && !yield(next, *edited) {
				return
			}
		}
	}
}

// take finds the first edit in a span and shrinks the span past it. The key is
// empty when there is none.
func (v *overlay) take(s *span, o order) (found Key, edited *entry) {
	visit := func(key Key, e *entry) bool {
		if key >= s.from && key < s.to {
			found, edited = key, e
		}
		return o == descending && key == s.to
	}
	if o == ascending {
		v.edits.Ascend(s.from, visit)
		s.from = found + "\x00"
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
	return binary.BigEndian.AppendUint64(append([]byte(key), endOfKey), ended)
}

// pastEntry is an entry and the revision that ended it.
type pastEntry struct {
	entry
	ended uint64
}

func scanPast(past *bolt.Bucket, s span) iter.Seq2[Key, pastEntry] {
	const suffix = 1 + 8
	return func(yield func(Key, pastEntry) bool) {
		cursor, to := past.Cursor(), []byte(s.to)
		for key, value := cursor.Seek([]byte(s.from)); key != nil && bytes.Compare(key, to) < 0; key, value = cursor.Next() {
			e := decodeEntry(key, value)
			if !yield(Key(key[:len(key)-suffix]), pastEntry{e, binary.BigEndian.Uint64(key[len(key)-8:])}) {
				return
			}
		}
	}
}

func (p pastTable) get(key Key) (entry, bool) {
	if e, ok := p.now.get(key); ok && e.revision <= p.revision {
		return e, true
	}
	for _, e := range scanPast(p.past, span{Key(pastKey(key, p.revision+1)), key + "\x01"}) {
		if e.revision > p.revision {
			break
		}
		return e.entry, true
	}
	return entry{}, false
}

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
