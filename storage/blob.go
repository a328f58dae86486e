package storage

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// Blob is content in several parts, such as a schema's text and its metadata.
type Blob []string

// Digest names a blob. The zero value names none.
type Digest [sha256.Size]byte

// Digest is the SHA-256 of the blob's parts, each after its length.
func (b Blob) Digest() Digest {
	var space [4 << 10]byte // Most blobs fit, and so stay off the heap.
	buffer := slices.Grow(space[:0], b.size())
	return sha256.Sum256(b.appendTo(buffer))
}

// size is an upper bound on the length of the blob's encoding.
func (b Blob) size() int {
	size := 0
	for _, part := range b {
		size += binary.MaxVarintLen32 + len(part)
	}
	return size
}

func (b Blob) appendTo(encoded []byte) []byte {
	for _, part := range b {
		encoded = appendString(encoded, part)
	}
	return encoded
}

// decodeBlob undoes appendTo, and reports whether the bytes were whole.
func decodeBlob(encoded []byte) (Blob, bool) {
	d := decoder{rest: encoded}
	blob := make(Blob, 0, 8)
	for d.more() {
		blob = append(blob, d.string())
	}
	return blob, !d.broken
}

// heldBlob is an entry of the blobs bucket:
//
//	digest: checksum | revision of its arrival | holders | encoded parts
//
// The parts are missing when a replica or a restore applied a change whose
// blob had been erased by then. A later change removes such an entry.
type heldBlob struct {
	since   uint64 // the revision that stored the blob
	holders uint64 // how many records point at it
	encoded []byte
}

func (h heldBlob) encode(digest Digest) []byte {
	value := unsealed(2*binary.MaxVarintLen64 + len(h.encoded))
	value = binary.AppendUvarint(value, h.since)
	value = binary.AppendUvarint(value, h.holders)
	value = append(value, h.encoded...)
	return seal(digest[:], value)
}

// decodeHeldBlob undoes encode. A nil value, for an absent blob, gives the zero heldBlob.
func decodeHeldBlob(digest Digest, value []byte) heldBlob {
	if value == nil {
		return heldBlob{}
	}
	d := decoder{rest: unseal(digest[:], value)}
	return heldBlob{since: d.uint(), holders: d.uint(), encoded: d.rest}
}
