package storage

import (
	"encoding/binary"
	"iter"
	"time"
)

// VersionKey names one version of a subject.
type VersionKey struct {
	Subject Subject
	Number  int32
}

// Key is the key of the version's record.
func (k VersionKey) Key() Key {
	return KindVersion.Key(string(k.Subject), NumberPart(k.Number))
}

// GUID is Confluent's MD5 digest of a schema. Two schemas can share one.
type GUID [16]byte

// Version is one schema under one subject. It carries all that the indexes
// need, so applying a change never reads a blob.
type Version struct {
	VersionKey
	ID      int32
	Deleted bool
	Time    time.Time
	GUID    GUID
	// Content is the blob with the schema's text, references and contract.
	Content Digest
	// Likeness is 64 bits of the schema's fingerprint, and so is equal for schemas that a
	// lookup treats as the same. It is zero when the text was stored unparsed.
	Likeness uint64
	// References are the versions that the schema refers to.
	References []VersionKey
}

// usualVersionBytes is room on the stack for a record with few references.
const usualVersionBytes = 96

// record encodes the version. The subject and the number are in the key.
//
//	deleted | id | time | GUID | fingerprint | references...
func (v Version) record() Record {
	var space [usualVersionBytes]byte
	b := appendBool(space[:0], v.Deleted)
	b = binary.AppendVarint(b, int64(v.ID))
	b = binary.AppendVarint(b, v.Time.UnixMilli())
	b = append(b, v.GUID[:]...)
	b = binary.AppendUvarint(b, v.Likeness)
	for _, target := range v.References {
		b = appendString(b, string(target.Subject))
		b = binary.AppendVarint(b, int64(target.Number))
	}
	return Record{Value: string(b), Blob: v.Content}
}

// Version reads a record of [KindVersion], such as one side of an [Edit].
func (r Record) Version(key Key) Version {
	subject, rest := cutPart(string(key[1:]))
	number, _ := cutPart(rest)
	v := Version{
		VersionKey: VersionKey{Subject: Subject(subject), Number: partNumber(number)},
		Content:    r.Blob,
	}
	var space [usualVersionBytes]byte
	d := decoder{rest: append(space[:0], r.Value...)}
	v.Deleted = d.bool()
	v.ID = d.int32()
	v.Time = time.UnixMilli(d.int())
	d.fill(v.GUID[:])
	v.Likeness = d.uint()
	for d.more() {
		target := VersionKey{Subject: Subject(d.string()), Number: d.int32()}
		v.References = append(v.References, target)
	}
	if d.broken {
		panic(damaged("the record %v is cut short", key))
	}
	return v
}

// Version reads one version, live or soft-deleted.
func (s *Snapshot) Version(k VersionKey) (Version, bool) {
	key := k.Key()
	e, ok := s.table.get(key)
	if !ok {
		return Version{}, false
	}
	return e.Version(key), true
}

// Versions lists a subject's versions from the lowest number up.
func (s *Snapshot) Versions(subject Subject) iter.Seq[Version] {
	return scanVersions(s.table, subject, ascending)
}

// NewestFirst lists a subject's versions from the highest number down.
func (s *Snapshot) NewestFirst(subject Subject) iter.Seq[Version] {
	return scanVersions(s.table, subject, descending)
}

func scanVersions(t table, subject Subject, o order) iter.Seq[Version] {
	return func(yield func(Version) bool) {
		prefix := KindVersion.Key(string(subject))
		for key, e := range t.scan(under(prefix), o) {
			if !yield(e.Version(key)) {
				return
			}
		}
	}
}

// PutVersion writes a version. A blob that is new to the store must be given
// to [Tx.PutBlob] in the same write.
func (tx *Tx) PutVersion(v Version) {
	tx.Put(v.Key(), v.record())
}
