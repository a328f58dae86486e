package storage

import "encoding/binary"

// Record is what a key holds: a small value and, optionally, the digest of a blob. The
// value stays in the history for ever, while the blob can be erased.
type Record struct {
	Value string
	Blob  Digest
}

func (r Record) appendTo(b []byte) []byte {
	hasBlob := r.Blob != Digest{}
	b = appendBool(b, hasBlob)
	if hasBlob {
		b = append(b, r.Blob[:]...)
	}
	return appendString(b, r.Value)
}

func (d *decoder) record() Record {
	var r Record
	hasBlob := d.bool()
	if hasBlob {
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
	value = binary.AppendUvarint(value, e.revision)
	value = e.appendTo(value)
	return seal(key, value)
}

func decodeEntry(key, value []byte) entry {
	d := decoder{rest: unseal(key, value)}
	e := entry{revision: d.uint(), Record: d.record()}
	if d.broken {
		panic(damaged("the entry %.80q is cut short", key))
	}
	return e
}
