package storage

import "encoding/binary"

// Record is what a key holds: a small value, which stays in the history for
// ever, and perhaps a pointer to a blob, which does not.
type Record struct {
	Value string
	Blob  Digest
}

func (r Record) appendTo(b []byte) []byte {
	b = appendBool(b, r.Blob != Digest{})
	if r.Blob != (Digest{}) {
		b = append(b, r.Blob[:]...)
	}
	return appendString(b, r.Value)
}

func (d *decoder) record() Record {
	var r Record
	if d.bool() {
		d.fill(r.Blob[:])
	}
	r.Value = d.string()
	return r
}

// entry is a record as the state and past buckets hold it:
//
//	key: checksum | revision that wrote it | has a blob? | digest | value
type entry struct {
	Record
	revision uint64
}

func (e entry) encode(key []byte) []byte {
	value := unsealed(2*binary.MaxVarintLen64 + len(e.Blob) + len(e.Value))
	return seal(key, e.appendTo(binary.AppendUvarint(value, e.revision)))
}

func decodeEntry(key, value []byte) entry {
	d := decoder{rest: unseal(key, value)}
	e := entry{revision: d.uint(), Record: d.record()}
	if d.broken {
		panic(damaged("the entry %.80q is cut short", key))
	}
	return e
}
