// Package record decodes Protobuf records to JSON, and encodes that JSON again. For a
// malformed record it reports the offset and the field at which decoding failed.
//
// The JSON is Protobuf's own mapping with the declared field names, except that a
// FieldMask, and an Any of an unknown type, are shown as plain messages. Fields that the schema does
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
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxDepth bounds the nesting of messages, at the same limit as Protobuf's own runtimes.
	maxDepth = 100
	// maxFields and maxOutput bound the memory that a small payload can ask for.
	maxFields = 2_000_000
	maxOutput = 64 << 20
)

// Decode reads message indexes, and then a record of the message that they name.
func Decode(f *tree.File, payload []byte) (compat.Record, error) {
	d := newDecoder(payload)
	d.types = &typeIndex{file: f}
	m, start := d.indexes(f)
	text, err := d.run(m, start)
	if err != nil {
		return compat.Record{}, err
	}
	branches, err := jsonrecord.Branches(text, d.marks)
	return compat.Record{JSON: text, Type: m.FullName, Branches: branches}, err
}

// JSON reads a record that has no message indexes. It shows every Any as a plain message.
func JSON(m *tree.Message, record []byte) (string, error) {
	return newDecoder(record).run(m, 0)
}

// wireField is one occurrence of a field in the payload. A list, or a message that is
// written in several parts, has many occurrences under one number.
type wireField struct {
	number int32
	wire   protowire.Type
	// start and end enclose the value, without its tag and length.
	start, end int32
}

// decoder writes one payload as JSON. It keeps the first error, and does no more work after
// it.
type decoder struct {
	payload []byte
	out     []byte
	// path names the field being decoded, for errors.
	path []string
	// fields counts the wire fields read so far, against maxFields.
	fields  int
	entries tree.Entries
	// symbols and required cache each enum's names and each message's count of required fields.
	symbols  map[*tree.Enum]map[int32]string
	required map[*tree.Message]int
	// types finds the message in an Any. It is nil if they are not to be opened.
	types *typeIndex
	// marks holds the wire types of unknown fields, where the JSON does not tell them.
	marks []jsonrecord.Mark
	err   *compat.DecodeError
}

func newDecoder(payload []byte) *decoder {
	d := &decoder{
		payload:  payload,
		entries:  tree.Entries{},
		symbols:  map[*tree.Enum]map[int32]string{},
		required: map[*tree.Message]int{},
	}
	if len(payload) > math.MaxInt32 {
		d.fail(0, "the payload is larger than Protobuf's limit of 2 GiB")
	}
	return d
}

// run decodes the payload from the offset start as the message m.
func (d *decoder) run(m *tree.Message, start int) (string, error) {
	if d.err == nil {
		d.path = []string{m.Path()}
		d.message(m, []wireField{{start: int32(start), end: int32(len(d.payload))}})
	}
	if d.err != nil {
		return "", d.err
	}
	return string(d.out), nil
}

// fail records an error at an offset in the payload, unless there is an earlier error.
func (d *decoder) fail(offset int32, format string, args ...any) {
	if d.err == nil {
		d.err = &compat.DecodeError{Offset: int(offset), Field: strings.Join(d.path, "."), Message: fmt.Sprintf(format, args...)}
	}
}

// canContinue reports whether there has been no error. It fails at the given field once the
// output exceeds its limit.
func (d *decoder) canContinue(at wireField) bool {
	if len(d.out) > maxOutput {
		d.fail(at.start, "the JSON passes the limit of %d bytes", maxOutput)
	}
	return d.err == nil
}

// indexes reads the message indexes that Confluent's serializers put before a record, and
// returns the message that they select and the offset after them. They are a count and then
// one position for each level of nesting, all zigzag varints. A count of zero selects the
// first message.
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
	choices, parent := f.Messages, "the schema"
	for i := int64(0); i < max(count, 1) && d.err == nil; i++ {
		at, index := 0, int64(0)
		if count > 0 {
			at = end
			index = next()
		}
		if index < 0 || index >= int64(len(choices)) {
			d.fail(int32(at), "the message index is %d, but %s declares %d messages", index, parent, len(choices))
			break
		}
		m = choices[index]
		choices, parent = m.Messages, m.Path()
	}
	return m, end
}

// split cuts a message into its wire fields, sorted by number. A message may be written in
// several parts, which a reader merges. Of a oneof, only the member that was set last is kept.
func (d *decoder) split(m *tree.Message, parts []wireField) []wireField {
	var values []wireField
	// chosen holds, for each oneof, the wire field at which its current member took over.
	chosen := map[*tree.Oneof]wireField{}
	for _, part := range parts {
		for at := part.start; at < part.end && d.err == nil; {
			var wf wireField
			wf, at = d.readField(m, at, part.end)
			if f := declaredField(m, wf); f != nil && f.Oneof != nil && chosen[f.Oneof].number != wf.number {
				chosen[f.Oneof] = wf
			}
			values = append(values, wf)
		}
	}
	// Setting a member of a oneof discards all that the oneof held before.
	values = slices.DeleteFunc(values, func(wf wireField) bool {
		f := declaredField(m, wf)
		return f != nil && f.Oneof != nil && wf.start < chosen[f.Oneof].start
	})
	slices.SortStableFunc(values, func(a, b wireField) int { return cmp.Compare(a.number, b.number) })
	return values
}

// readField reads the field that starts at an offset, and returns the offset after it.
func (d *decoder) readField(m *tree.Message, at, end int32) (wireField, int32) {
	d.fields++
	if d.fields > maxFields {
		d.fail(at, "the record has more than the limit of %d fields", maxFields)
	}
	number, wire, tagLength := protowire.ConsumeTag(d.payload[at:end])
	startsValue := wire != protowire.EndGroupType && wire <= protowire.Fixed32Type
	if tagLength < 0 || number > tree.MaxNumber || !startsValue {
		d.fail(at, "no valid field starts here")
		return wireField{}, end
	}
	wf := wireField{number: int32(number), wire: wire, start: at + int32(tagLength)}
	rest := d.payload[wf.start:end]
	length := protowire.ConsumeFieldValue(number, wire, rest)
	if length < 0 {
		d.failValue(m, wf, rest)
		return wireField{}, end
	}
	after := wf.start + int32(length)
	// Narrow the span to the value itself, without its length prefix or end-group tag.
	wf.end = after
	switch wire {
	case protowire.BytesType:
		value, _ := protowire.ConsumeBytes(rest)
		wf.start = after - int32(len(value))
	case protowire.StartGroupType:
		value, _ := protowire.ConsumeGroup(number, rest)
		wf.end = wf.start + int32(len(value))
	}
	return wf, after
}

// failValue reports a field whose value is truncated or malformed. rest is the input after the
// tag.
func (d *decoder) failValue(m *tree.Message, wf wireField, rest []byte) {
	name := fmt.Sprint(wf.number)
	if f := m.Wire.Get(wf.number); f != nil {
		name = f.RecordName()
	}
	defer d.enter(name)()
	if claimed, length := protowire.ConsumeVarint(rest); wf.wire == protowire.BytesType && length > 0 {
		d.fail(wf.start, "the value claims %d bytes, but only %d follow", claimed, len(rest)-length)
	}
	d.fail(wf.start, "the value is cut short or malformed")
}

// enter adds a name to the path that errors report, until leave is called.
func (d *decoder) enter(name string) (leave func()) {
	d.path = append(d.path, name)
	return func() { d.path = d.path[:len(d.path)-1] }
}

// declaredField returns the field of the message that a wire field is a value of, or nil. Like
// every Protobuf runtime, it treats a value of the wrong wire type as an unknown field.
func declaredField(m *tree.Message, wf wireField) *tree.Field {
	f := m.Wire.Get(wf.number)
	if f == nil {
		return nil
	}
	scalar := f.Type.Encoding()
	switch {
	case f.Key != 0:
		scalar = 0 // A map is encoded as messages, whatever its value type.
	case wf.wire == protowire.StartGroupType && f.Type.Message != nil:
		return f // The stored text of a descriptor shows a group as a message.
	case f.Group:
		return nil
	}
	mayBePacked := wf.wire == protowire.BytesType && f.IsRepeated()
	if wf.wire == scalar.WireType() || mayBePacked {
		return f
	}
	return nil
}
