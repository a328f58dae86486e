package storage

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"
)

const (
	// firstFormat is that of a new file. A file's format rises only with the first
	// record that an older release would misread, so that release can open it until then.
	firstFormat = 1
	// valuesFormat has configs whose large values are in records of [KindValue], and records of
	// [KindSource] and of Glue's kinds, which an older release would neither obey nor erase with their versions.
	valuesFormat = 2
	// formatVersion is the highest format of a file that this release reads.
	formatVersion = valuesFormat

	// changeFormat is the layout of a change and of a backup. A new kind of record does
	// not raise it, because every release refuses a change with a kind that it does not know.
	changeFormat = 1
)

// formatOf returns a file's format, or 0 if it has none.
func formatOf(file *bolt.Tx) uint64 {
	format, _ := binary.Uvarint(bucket(file, metaBucket).Get([]byte(formatKey)))
	return format
}

func putFormat(file *bolt.Tx, format uint64) error {
	return bucket(file, metaBucket).Put([]byte(formatKey), binary.AppendUvarint(nil, format))
}

// raiseFormat gives a file the format that a record of some kind needs, unless it has that.
func raiseFormat(file *bolt.Tx, kind Kind) error {
	isGlue := KindGlueEntry <= kind && kind <= KindGlueUUID
	needsIt := kind == KindValue || kind == KindSource || isGlue
	if !needsIt || formatOf(file) >= valuesFormat {
		return nil
	}
	return putFormat(file, valuesFormat)
}
