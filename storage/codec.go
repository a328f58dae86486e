package storage

import (
	"encoding/binary"
	"hash/crc32"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

const checksumSize = crc32.Size

// unsealed starts a value with room for the checksum that seal fills in. size is a guess
// at how many bytes will be appended.
func unsealed(size int) []byte {
	return make([]byte, checksumSize, checksumSize+size)
}

// seal sets a value's checksum. It covers the key too, so that an altered key
// is noticed like an altered value.
func seal(key, value []byte) []byte {
	binary.BigEndian.PutUint32(value, checksum(key, value[checksumSize:]))
	return value
}

// unseal verifies a value's checksum and returns the bytes after it. It panics with damage
// if the checksum is wrong.
func unseal(key, value []byte) []byte {
	body, ok := tryUnseal(key, value)
	if !ok {
		panic(damaged("the entry %.80q fails its checksum", key))
	}
	return body
}

// tryUnseal is unseal for callers that report a wrong checksum in their own way.
func tryUnseal(key, value []byte) (body []byte, ok bool) {
	if len(value) < checksumSize {
		return nil, false
	}
	body = value[checksumSize:]
	return body, binary.BigEndian.Uint32(value) == checksum(key, body)
}

func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

func appendString(b []byte, s string) []byte {
	b = binary.AppendUvarint(b, uint64(len(s)))
	return append(b, s...)
}

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// decoder reads what the append functions wrote. Once the input runs out it
// yields zeros and stays broken, so callers check once, at the end.
type decoder struct {
	rest   []byte
	broken bool
}

// fail marks the input as malformed and drops the rest of it.
func (d *decoder) fail() {
	d.rest = nil
	d.broken = true
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.fail()
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) uint() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

// int reads what binary.AppendVarint wrote, which keeps the sign in the lowest bit.
func (d *decoder) int() int64 {
	zigzag := d.uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (d *decoder) int32() int32 {
	v := d.int()
	if v != int64(int32(v)) {
		d.broken = true
	}
	return int32(v)
}

func (d *decoder) bool() bool {
	b := d.take(1)
	return len(b) == 1 && b[0] != 0
}

func (d *decoder) string() string { return string(d.take(d.uint())) }

// fill reads a field of fixed size, such as a digest, into array.
func (d *decoder) fill(array []byte) { copy(array, d.take(uint64(len(array)))) }

// more reports whether input is left. A list at the end of a value has no count, and is
// read until more is false.
func (d *decoder) more() bool { return len(d.rest) > 0 }
