package storage

import (
	"encoding/binary"
	"hash/crc32"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

const checksumSize = crc32.Size

// unsealed starts a value with room for the checksum that seal fills in.
func unsealed(size int) []byte {
	return make([]byte, checksumSize, checksumSize+size)
}

// seal sets a value's checksum. It covers the key too, so that an altered key
// is noticed like an altered value.
func seal(key, value []byte) []byte {
	binary.BigEndian.PutUint32(value, checksum(key, value[checksumSize:]))
	return value
}

// unseal checks a value and returns what follows its checksum.
func unseal(key, value []byte) []byte {
	if len(value) < checksumSize || binary.BigEndian.Uint32(value) != checksum(key, value[checksumSize:]) {
		panic(damaged("the entry %.80q fails its checksum", key))
	}
	return value[checksumSize:]
}

func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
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

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.rest, d.broken = nil, true
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) uint() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.rest, d.broken = nil, true
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

func (d *decoder) int() int64 {
	zigzag := d.uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (d *decoder) int32() int32 {
	v := d.int()
	d.broken = d.broken || v != int64(int32(v))
	return int32(v)
}

func (d *decoder) bool() bool {
	b := d.take(1)
	return len(b) == 1 && b[0] != 0
}

func (d *decoder) string() string { return string(d.take(d.uint())) }

func (d *decoder) fill(array []byte) { copy(array, d.take(uint64(len(array)))) }

// more reports whether another item of a list that runs to the end follows.
func (d *decoder) more() bool { return len(d.rest) > 0 }
