package example

import (
	"errors"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/record"
)

// maxJSON bounds the text of an example, which long field names can make large.
const maxJSON = 8 << 10

// misreadCheck reports whether the message that the reader saw shows the problem in question,
// given the message that was written.
type misreadCheck func(written, seen protoreflect.Message) bool

// verify runs a candidate through the writer's codec and then the reader's. It returns an
// example if the reader rejects the bytes or misreads them at the site, and otherwise nil.
func (e *Finder) verify(at site, raw []byte, isMisread misreadCheck) *compat.Example {
	writer, reader := e.linker.Descriptor(at.root.Writer), e.linker.Descriptor(at.root.Reader)
	if writer == nil || reader == nil {
		e.cutShort = true
		return nil
	}
	// Decoding and encoding with the writer's type gives the bytes that a real writer would send.
	encode := proto.MarshalOptions{Deterministic: true}.Marshal
	written, seen := dynamicpb.NewMessage(writer), dynamicpb.NewMessage(reader)
	if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(raw, written) != nil {
		e.cutShort = true
		return nil
	}
	raw, err := encode(written)
	if err != nil {
		e.cutShort = true // The required fields did not fit within maxSampleFields.
		return nil
	}
	err = proto.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}.Unmarshal(raw, seen)
	if err == nil && !misreadAt(written, seen, at.route, isMisread) {
		return nil
	}
	// Encode what the reader has kept, to show it as JSON.
	var kept []byte
	if err == nil {
		kept, err = encode(seen) // This fails if a required field is missing, which is a rejection.
	}
	example := &compat.Example{Bytes: append([]byte{}, raw...), Type: at.root.Writer.FullName}
	if err != nil {
		example.Rejection = rejection(at, raw)
	} else if example.Seen, err = record.JSON(at.root.Reader, kept); err != nil {
		return nil
	}
	example.JSON, err = record.JSON(at.root.Writer, raw)
	size := len(example.JSON) + len(example.Seen) + len(example.Rejection)
	if err != nil || size > maxJSON {
		e.cutShort = true
		return nil
	}
	return example
}

// rejection words why the reader rejects a record. It decodes the record again, because the
// codec's own error has only generated names.
func rejection(at site, raw []byte) string {
	_, err := record.JSON(at.root.Reader, raw)
	if refusal, ok := errors.AsType[*compat.DecodeError](err); ok {
		return "in " + refusal.Field + ", " + refusal.Message
	}
	return "the bytes are not a valid " + at.root.Reader.Path()
}

// misreadAt follows the route down both messages and applies the check at its end. A message
// that the reader loses on the way counts as misread.
func misreadAt(written, seen protoreflect.Message, route []hop, isMisread misreadCheck) bool {
	for _, step := range route {
		w, r := valuesAt(written, step.field.Number), valuesAt(seen, step.field.Number)
		if len(w) == 0 || len(r) == 0 {
			return len(w) > 0
		}
		next, isMessage := r[0].Interface().(protoreflect.Message)
		if !isMessage {
			return true
		}
		written, seen = w[0].Message(), next
	}
	return isMisread(written, seen)
}

// valuesAt lists the values that a message holds under a number. A field without presence
// always holds one, which may be zero.
func valuesAt(m protoreflect.Message, number int32) []protoreflect.Value {
	field := m.Descriptor().Fields().ByNumber(protowire.Number(number))
	switch {
	case field == nil, field.HasPresence() && !m.Has(field):
		return nil
	case !field.IsList():
		return []protoreflect.Value{m.Get(field)}
	}
	list := m.Get(field).List()
	values := make([]protoreflect.Value, list.Len())
	for i := range values {
		values[i] = list.Get(i)
	}
	return values
}

// misread reports whether the reader lost a field that was written, or sees other values in
// it. A change of type alone does not count: 1 equals true, "a" equals its bytes, and 1 equals
// [1].
func misread(written, seen protoreflect.Message, number int32) bool {
	field := written.Descriptor().Fields().ByNumber(protowire.Number(number))
	return field != nil && written.Has(field) && !slices.EqualFunc(valuesAt(written, number), valuesAt(seen, number), sameValue)
}

// sameValue reports whether the reader saw the value that was written, comparing messages
// field by field.
func sameValue(written, seen protoreflect.Value) bool {
	w, wIsMessage := written.Interface().(protoreflect.Message)
	r, rIsMessage := seen.Interface().(protoreflect.Message)
	if !wIsMessage || !rIsMessage {
		return wIsMessage == rIsMessage && comparableText(written) == comparableText(seen)
	}
	same := true
	w.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		same = !misread(w, r, int32(field.Number()))
		return same
	})
	return same
}

// comparableText renders a scalar so that equal values of different types have the same text.
func comparableText(v protoreflect.Value) string {
	switch value := v.Interface().(type) {
	case string:
		return strconv.Quote(value)
	case []byte:
		return strconv.Quote(string(value))
	case bool:
		if value {
			return "1"
		}
		return "0"
	}
	return v.String()
}
