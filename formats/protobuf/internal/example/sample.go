package example

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxSampleFields bounds the fields written for one example, and so its size.
	maxSampleFields = 400
	// shownFields is how many scalars a sample message sets beside the required ones.
	shownFields = 2
)

// sampler encodes sample values directly in the wire format. [Finder.verify] then checks and
// re-encodes them with a real codec.
type sampler struct {
	entries tree.Entries
	// written counts the fields so far, against maxSampleFields.
	written int
}

// integers lists sample values of an integer or enum type: an everyday value first, and then
// values that a narrower or differently signed type cannot hold.
func integers(t tree.Type) []int64 {
	if t.Enum != nil {
		var numbers []int64
		for _, value := range t.Enum.Values[:min(len(t.Enum.Values), 4)] {
			numbers = append(numbers, int64(value.Number))
		}
		if len(numbers) == 1 && t.Enum.File.Proto3() {
			numbers = append(numbers, 1) // An open enum can hold a number that has no name.
		}
		if len(numbers) > 0 && numbers[0] == 0 {
			numbers = append(numbers[1:], 0) // Zero is often not written at all.
		}
		return numbers
	}
	switch s := t.Scalar; {
	case s == tree.Bool:
		return []int64{1}
	case s.Bits() == 64:
		return []int64{42, 5_000_000_000, -1} // Unsigned, -1 is the highest value.
	case s.Signed():
		return []int64{42, -1}
	}
	return []int64{42, 4_000_000_000}
}

// scalars lists encoded sample values of a type, without their tags.
func scalars(t tree.Type) [][]byte {
	s := t.Encoding()
	switch s {
	case 0:
		return nil
	case tree.String:
		return [][]byte{protowire.AppendString(nil, "text"), protowire.AppendString(nil, "more")}
	case tree.Bytes:
		return [][]byte{protowire.AppendString(nil, "data"), protowire.AppendString(nil, "\xff\xfe")}
	case tree.Float:
		return [][]byte{
			protowire.AppendFixed32(nil, math.Float32bits(1.5)),
			protowire.AppendFixed32(nil, math.Float32bits(2.5)),
		}
	case tree.Double:
		return [][]byte{
			protowire.AppendFixed64(nil, math.Float64bits(1.5)),
			protowire.AppendFixed64(nil, math.Float64bits(2.5)),
		}
	}
	var encoded [][]byte
	for _, n := range integers(t) {
		switch {
		case s.WireType() == protowire.Fixed32Type:
			encoded = append(encoded, protowire.AppendFixed32(nil, uint32(n)))
		case s.WireType() == protowire.Fixed64Type:
			encoded = append(encoded, protowire.AppendFixed64(nil, uint64(n)))
		case s.Class() == tree.Sint32:
			encoded = append(encoded, protowire.AppendVarint(nil, protowire.EncodeZigZag(n)))
		default:
			encoded = append(encoded, protowire.AppendVarint(nil, uint64(n)))
		}
	}
	return encoded
}

// enclose encodes a message's bytes as the value of the field f.
func enclose(f *tree.Field, body []byte) []byte {
	number := protowire.Number(f.Number)
	if f.Group {
		raw := protowire.AppendTag(nil, number, protowire.StartGroupType)
		raw = append(raw, body...)
		return protowire.AppendTag(raw, number, protowire.EndGroupType)
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), body)
}

// choices lists sample encodings of a field, the smallest first. For a list, the last has two
// elements.
func (s *sampler) choices(m *tree.Message, f *tree.Field) [][]byte {
	var encodings [][]byte
	if body := s.entries.Body(m, f); body != nil {
		encodings = [][]byte{enclose(f, s.message(body))}
	} else {
		for _, value := range scalars(f.Type) {
			tag := protowire.AppendTag(nil, protowire.Number(f.Number), f.Type.Encoding().WireType())
			encodings = append(encodings, append(tag, value...))
		}
	}
	// A list of two shows what a reader of a single value loses.
	if len(encodings) > 0 && f.IsRepeated() && !f.IsMap() {
		encodings = append(encodings, slices.Concat(encodings[0], encodings[min(1, len(encodings)-1)]))
	}
	return encodings
}

// one returns the first sample encoding of a field, or nil once the sample has too many
// fields.
func (s *sampler) one(m *tree.Message, f *tree.Field) []byte {
	s.written++
	if s.written > maxSampleFields {
		return nil
	}
	if encodings := s.choices(m, f); len(encodings) > 0 {
		return encodings[0]
	}
	return nil
}

// message encodes a sample message: a few plain scalars, and all that the message requires.
func (s *sampler) message(m *tree.Message) []byte {
	s.written += len(m.Wire) / 256 // A wide message is work even if little of it is set.
	var raw []byte
	var set []*tree.Field
	for _, f := range m.Wire {
		isPlainScalar := f.Type.Encoding() != 0 && f.Key == 0 && f.Oneof == nil
		if len(set) < shownFields && (isPlainScalar || f == m.Value) {
			raw = append(raw, s.one(m, f)...)
			set = append(set, f)
		}
	}
	return s.complete(m, raw, set...)
}

// complete adds what a message needs beside the fields that are set: its
// required fields, or an entry's key and value.
func (s *sampler) complete(m *tree.Message, raw []byte, set ...*tree.Field) []byte {
	raw = slices.Clip(raw)
	for _, f := range m.Wire {
		needed := f.Label == tree.Required || f == m.Key || f == m.Value
		if needed && !slices.Contains(set, f) {
			raw = append(raw, s.one(m, f)...)
		}
	}
	return raw
}
