package avro

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Values of no bytes at all, such as nulls, let a tiny payload stand for endless
// JSON, so the JSON is bounded in proportion to the payload.
const (
	minJSONLimit = 1 << 20
	maxJSONLimit = 64 << 20
	jsonPerByte  = 256
	// maxValueDepth keeps the JSON within what common parsers read.
	maxValueDepth = 2000
)

// Decode turns a payload in Avro's binary encoding into JSON.
func (s *schema) Decode(payload []byte) (string, error) {
	return s.decoder(payload).run(s.root.node)
}

// DecodeRecord is Decode with the name of the record's type and the branches of its unions.
func (s *schema) DecodeRecord(payload []byte) (compat.Record, error) {
	d := s.decoder(payload)
	text, err := d.run(s.root.node)
	if err != nil {
		return compat.Record{}, err
	}
	record := compat.Record{JSON: text}
	written := s.root.node
	if written.kind == kindUnion {
		index, _ := binary.Varint(payload)
		written = written.inner[index].node
	}
	if written.kind.named() {
		record.Type = written.name.full
	}
	record.Branches, err = jsonrecord.Branches(text, d.marks)
	return record, err
}

// isBareBytes reports whether a payload is the value itself. For a schema that is just
// bytes, Confluent's serializers write no length.
func isBareBytes(root *node) bool { return root.kind == kindBytes }

// FromGlue cuts off the length of bare bytes, since Glue's framing holds plain Avro.
func (s *schema) FromGlue(payload []byte) (prefix, rest []byte, err error) {
	if !isBareBytes(s.root.node) {
		return nil, payload, nil
	}
	length, size := binary.Varint(payload)
	if size <= 0 || length != int64(len(payload)-size) {
		return nil, nil, &compat.DecodeError{Message: "these bytes do not start with their length"}
	}
	return nil, payload[size:], nil
}

// decoder prepares to read a payload as a serializer wrote it.
func (s *schema) decoder(payload []byte) *decoder {
	counted := min(len(payload), maxJSONLimit/jsonPerByte) // This keeps the product from overflowing.
	limit := min(minJSONLimit+jsonPerByte*counted, maxJSONLimit)
	return &decoder{payload: payload, limit: limit, bareBytes: isBareBytes(s.root.node)}
}

// decode turns a value in Avro's binary encoding into at most about limit bytes of JSON.
func decode(n *node, payload []byte, limit int) (string, error) {
	d := decoder{payload: payload, limit: limit}
	return d.run(n)
}

// run reads the whole payload as one value of the type n.
func (d *decoder) run(n *node) (string, error) {
	if n.kind == kindRecord {
		d.path = []string{n.name.short}
	}
	d.value(n, 0)
	if d.pos < len(d.payload) {
		d.path = nil
		d.fail(d.pos, "the record ends with %d of %d bytes left over; was it written with another schema?",
			len(d.payload)-d.pos, len(d.payload))
	}
	if d.err != nil {
		return "", d.err
	}
	return string(d.out), nil
}

// decoder reads a payload and appends its JSON to out. It never allocates memory for a
// length that the payload merely claims. After its first error it reads zeros, so callers
// need to check err only in loops.
type decoder struct {
	payload []byte
	pos     int
	out     []byte
	// limit is the most bytes that out may hold.
	limit int
	// path holds the names that lead to the field being decoded.
	path []string
	// bareBytes is set if the payload is a byte string without its length.
	bareBytes bool
	// marks names the branch of each union that offers a choice.
	marks []jsonrecord.Mark
	err   *compat.DecodeError
}

// fail records an error with the end of the current field path, unless there is an error
// already.
func (d *decoder) fail(offset int, format string, args ...any) {
	if d.err == nil {
		path := d.path[max(0, len(d.path)-2*maxListed):]
		d.err = &compat.DecodeError{Offset: offset, Field: strings.Join(path, "."), Message: fmt.Sprintf(format, args...)}
	}
}

// take consumes the next length bytes, and gives nil if there are not enough. start and
// what are the offset and the name of the value, for the error.
func (d *decoder) take(length int64, start int, what string) []byte {
	if left := len(d.payload) - d.pos; length < 0 || length > int64(left) {
		d.fail(start, "this %s has a length of %d, but the payload has %d bytes left", what, length, left)
	}
	if d.err != nil {
		return nil
	}
	d.pos += int(length)
	return d.payload[d.pos-int(length) : d.pos]
}

// long reads a variable-length zigzag integer.
func (d *decoder) long(what string) int64 {
	number, length := binary.Varint(d.payload[d.pos:])
	switch {
	case length == 0:
		d.fail(d.pos, "the payload ends before this %s is complete", what)
	case length < 0:
		d.fail(d.pos, "this %s does not fit in 64 bits", what)
	}
	if d.err != nil {
		return 0
	}
	d.pos += length
	return number
}

// choice reads the index of a branch or a symbol, and reports whether it is below count.
func (d *decoder) choice(n *node, count int, what string) (int, bool) {
	start := d.pos
	i := d.long(what + " index")
	if i < 0 || i >= int64(count) {
		d.fail(start, "%s has no %s with the index %d", n.title(), what, i)
	}
	return int(i), d.err == nil
}

// sized reads a length and then that many bytes.
func (d *decoder) sized(what string) []byte {
	start := d.pos
	return d.take(d.long(what), start, what)
}

// byteString reads a value of the type bytes.
func (d *decoder) byteString() []byte {
	if d.bareBytes {
		return d.take(int64(len(d.payload)), 0, "byte string")
	}
	return d.sized("byte string")
}

// text reads a string, which must be valid UTF-8.
func (d *decoder) text() string {
	start := d.pos
	text := d.sized("string")
	if !utf8.Valid(text) {
		d.fail(start, "this string is not valid UTF-8")
	}
	return string(text)
}

// value decodes one value of the type n.
func (d *decoder) value(n *node, depth int) {
	if depth > maxValueDepth {
		d.fail(d.pos, "values are nested deeper than the limit of %d", maxValueDepth)
		return
	}
	switch n.kind {
	case kindRecord:
		d.record(n, depth)
	case kindArray:
		d.blocks(n, depth, '[', ']')
	case kindMap:
		d.blocks(n, depth, '{', '}')
	case kindUnion:
		d.union(n, depth)
	case kindEnum:
		if i, ok := d.choice(n, len(n.symbols), "symbol"); ok {
			d.out = jsontree.AppendString(d.out, n.symbols[i])
		}
	case kindFixed:
		d.out = n.logical().appendBytes(d.out, d.take(int64(n.size), d.pos, "fixed"))
	default:
		d.primitive(n)
	}
	if len(d.out) > d.limit {
		d.fail(d.pos, "the JSON for this payload would be longer than its limit of %d bytes", d.limit)
	}
}

// union decodes the value of a union, and marks its branch if the JSON may not tell it.
func (d *decoder) union(n *node, depth int) {
	i, ok := d.choice(n, len(n.inner), "branch")
	if !ok {
		return
	}
	branch := n.inner[i].node
	if branch.kind != kindNull && n.offersChoice() {
		if len(d.marks) == jsonrecord.MaxValues {
			d.fail(d.pos, "the record has more than the limit of %d unions", jsonrecord.MaxValues)
		}
		d.marks = append(d.marks, jsonrecord.Mark{Offset: len(d.out), Branch: branch.branchName()})
	}
	d.value(branch, depth)
}

// offersChoice reports whether a union has several branches besides null.
func (n *node) offersChoice() bool {
	return len(n.inner) > 2 || len(n.inner) == 2 && n.inner[0].kind != kindNull && n.inner[1].kind != kindNull
}

// branchName is what Avro's JSON encoding calls a type in a union.
func (n *node) branchName() string {
	if n.kind.named() {
		return n.name.full
	}
	return n.kind.String()
}

// primitive decodes a primitive, and shows it as its logical type if it has one.
func (d *decoder) primitive(n *node) {
	switch start := d.pos; n.kind {
	case kindNull:
		d.out = append(d.out, "null"...)
	case kindBoolean:
		b := d.word(1, "boolean")
		if b > 1 {
			d.fail(start, "a boolean is 0 or 1, not %d", b)
		}
		d.out = strconv.AppendBool(d.out, b == 1)
	case kindInt, kindLong:
		number := d.long(n.kind.String())
		if n.kind == kindInt && int64(int32(number)) != number {
			d.fail(start, "%d does not fit in an int", number)
		}
		d.out = n.logical().appendInteger(d.out, number)
	case kindFloat:
		number := math.Float32frombits(uint32(d.word(4, "float")))
		d.out = jsontree.AppendFloat(d.out, float64(number), 32)
	case kindDouble:
		d.out = jsontree.AppendFloat(d.out, math.Float64frombits(d.word(8, "double")), 64)
	case kindBytes:
		d.out = n.logical().appendBytes(d.out, d.byteString())
	default:
		d.out = jsontree.AppendString(d.out, d.text())
	}
}

// word reads a little-endian number of up to 8 bytes.
func (d *decoder) word(length int64, what string) uint64 {
	var word [8]byte
	copy(word[:], d.take(length, d.pos, what))
	return binary.LittleEndian.Uint64(word[:])
}

// record decodes the fields in order, and keeps path up to date for errors.
func (d *decoder) record(n *node, depth int) {
	d.out = append(d.out, '{')
	for i := 0; i < len(n.fields) && d.err == nil; i++ {
		d.path = append(d.path, clip(n.fields[i].name))
		d.out = jsontree.AppendKey(d.out, n.fields[i].name)
		d.value(n.fields[i].typ.node, depth+1)
		d.out = append(d.out, ',')
		d.path = d.path[:len(d.path)-1]
	}
	d.out = jsontree.Close(d.out, '}')
}

// blocks decodes an array or a map, which is a series of blocks that ends with an empty
// one.
func (d *decoder) blocks(n *node, depth int, opener, closer byte) {
	d.out = append(d.out, opener)
	for count := d.blockCount(); count > 0 && d.err == nil; count = d.blockCount() {
		for ; count > 0 && d.err == nil; count-- {
			if n.kind == kindMap {
				d.out = jsontree.AppendKey(d.out, d.text())
			}
			d.value(n.element().node, depth+1)
			d.out = append(d.out, ',')
		}
	}
	d.out = jsontree.Close(d.out, closer)
}

// blockCount reads the head of a block. A negative count comes with the block's
// size, which only a reader that skips has a use for.
func (d *decoder) blockCount() uint64 {
	count := d.long("item count")
	if count < 0 {
		d.long("block size")
		return -uint64(count)
	}
	return uint64(count)
}
