// Package record turns Protobuf records into JSON, and says where a broken one
// stops making sense.
//
// The JSON is Protobuf's own mapping with the declared field names, except that
// Any and FieldMask are shown as plain messages. Fields that the schema does
// not know appear under their numbers. No length in a record is trusted.
package record

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxDepth is where Protobuf's own runtimes stop.
	maxDepth = 100
	// maxFields and maxOutput bound the memory that a small payload can ask for.
	maxFields = 2_000_000
	maxOutput = 64 << 20
)

// Decode reads message indexes, and then a record of the message that they name.
func Decode(f *tree.File, payload []byte) (string, error) {
	d := newDecoder(payload)
	m, start := d.indexes(f)
	return d.run(m, start)
}

// JSON reads a record that has no message indexes.
func JSON(m *tree.Message, record []byte) (string, error) {
	return newDecoder(record).run(m, 0)
}

// piece is one field as it stands in the payload.
type piece struct {
	number int32
	wire   protowire.Type
	// start and end enclose the value, without its tag and length.
	start, end int32
}

// decoder keeps the first error, and then does no more.
type decoder struct {
	payload  []byte
	out      []byte
	path     []string
	fields   int
	entries  tree.Entries
	symbols  map[*tree.Enum]map[int32]string
	required map[*tree.Message]int
	err      *compat.DecodeError
}

func newDecoder(payload []byte) *decoder {
	d := &decoder{payload: payload, entries: tree.Entries{}, symbols: map[*tree.Enum]map[int32]string{}, required: map[*tree.Message]int{}}
	if len(payload) > math.MaxInt32 {
		d.fail(0, "the payload is larger than Protobuf's limit of 2 GiB")
	}
	return d
}

func (d *decoder) run(m *tree.Message, start int) (string, error) {
	if d.err == nil {
		d.path = []string{m.Path()}
		d.message(m, []piece{{start: int32(start), end: int32(len(d.payload))}})
	}
	if d.err != nil {
		return "", d.err
	}
	return string(d.out), nil
}

func (d *decoder) fail(offset int32, format string, args ...any) {
	if d.err == nil {
		d.err = &compat.DecodeError{Offset: int(offset), Field: strings.Join(d.path, "."), Message: fmt.Sprintf(format, args...)}
	}
}

// going reports whether there is reason and room to go on.
func (d *decoder) going(at piece) bool {
	if len(d.out) > maxOutput {
		d.fail(at.start, "the JSON passes the limit of %d bytes", maxOutput)
	}
	return d.err == nil
}

// indexes follows a count and so many positions, all zigzag varints. A count of
// zero stands for the first message.
func (d *decoder) indexes(f *tree.File) (m *tree.Message, end int) {
	next := func() int64 {
		value, length := protowire.ConsumeVarint(d.payload[end:])
		if length < 0 {
			d.fail(int32(end), "the message indexes are cut short")
			return 0
		}
		end += length
		return protowire.DecodeZigZag(value)
	}
	count := next()
	if count < 0 || count > int64(len(d.payload)-end) {
		d.fail(0, "%d cannot be the count of message indexes; was this written by a Protobuf serializer?", count)
	}
	choices, holder := f.Messages, "the schema"
	for i := int64(0); i < max(count, 1) && d.err == nil; i++ {
		at, index := 0, int64(0)
		if count > 0 {
			at = end
			index = next()
		}
		if index < 0 || index >= int64(len(choices)) {
			d.fail(int32(at), "the message index is %d, but %s declares %d messages", index, holder, len(choices))
			break
		}
		m = choices[index]
		choices, holder = m.Messages, m.Path()
	}
	return m, end
}

// split cuts the parts of a message, which a reader merges, into fields sorted by number.
func (d *decoder) split(m *tree.Message, parts []piece) []piece {
	var pieces []piece
	chosen := map[*tree.Oneof]piece{}
	for _, part := range parts {
		for at := part.start; at < part.end && d.err == nil; {
			var p piece
			p, at = d.cut(m, at, part.end)
			if f := known(m, p); f != nil && f.Oneof != nil && chosen[f.Oneof].number != p.number {
				chosen[f.Oneof] = p
			}
			pieces = append(pieces, p)
		}
	}
	pieces = slices.DeleteFunc(pieces, func(p piece) bool {
		f := known(m, p)
		return f != nil && f.Oneof != nil && p.start < chosen[f.Oneof].start
	})
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.number, b.number) })
	return pieces
}

// cut reads the field that starts at an offset, and returns the offset after it.
func (d *decoder) cut(m *tree.Message, at, end int32) (piece, int32) {
	if d.fields++; d.fields > maxFields {
		d.fail(at, "the record has more than the limit of %d fields", maxFields)
	}
	number, wire, tag := protowire.ConsumeTag(d.payload[at:end])
	if tag < 0 || number > tree.MaxNumber || wire == protowire.EndGroupType || wire > protowire.Fixed32Type {
		d.fail(at, "no valid field starts here")
		return piece{}, end
	}
	p := piece{number: int32(number), wire: wire, start: at + int32(tag)}
	rest := d.payload[p.start:end]
	length := protowire.ConsumeFieldValue(number, wire, rest)
	if length < 0 {
		d.broken(m, p, rest)
		return piece{}, end
	}
	after := p.start + int32(length)
	p.end = after
	switch wire {
	case protowire.BytesType:
		value, _ := protowire.ConsumeBytes(rest)
		p.start = after - int32(len(value))
	case protowire.StartGroupType:
		value, _ := protowire.ConsumeGroup(number, rest)
		p.end = p.start + int32(len(value))
	}
	return p, after
}

func (d *decoder) broken(m *tree.Message, p piece, rest []byte) {
	name := fmt.Sprint(p.number)
	if f := m.Wire.Get(p.number); f != nil {
		name = f.RecordName()
	}
	defer d.enter(name)()
	if claimed, length := protowire.ConsumeVarint(rest); p.wire == protowire.BytesType && length > 0 {
		d.fail(p.start, "the value claims %d bytes, but only %d follow", claimed, len(rest)-length)
	}
	d.fail(p.start, "the value is cut short or malformed")
}

func (d *decoder) enter(name string) (leave func()) {
	d.path = append(d.path, name)
	return func() { d.path = d.path[:len(d.path)-1] }
}

// known returns the field that a piece is a value of. Like every runtime, it
// takes a piece of the wrong wire type for an unknown field.
func known(m *tree.Message, p piece) *tree.Field {
	f := m.Wire.Get(p.number)
	if f == nil {
		return nil
	}
	scalar := f.Type.Encoding()
	switch {
	case f.Key != 0:
		scalar = 0
	case p.wire == protowire.StartGroupType && f.Type.Message != nil:
		return f // The stored text of a descriptor shows a group as a message.
	case f.Group:
		return nil
	}
	if p.wire == scalar.WireType() || p.wire == protowire.BytesType && f.Many() {
		return f
	}
	return nil
}
