package proof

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

// maxJSON bounds the text of an example, which long names can swell.
const maxJSON = 8 << 10

// harm says whether a reader's message shows the fault, given the writer's.
type harm func(written, seen protoreflect.Message) bool

// judge runs a record through the writer's codec and then the reader's. It
// returns an example if the reader rejects the bytes or comes to harm at the site.
func (p *Prover) judge(at site, raw []byte, harmed harm) *compat.Example {
	writer, reader := p.codec.descriptor(at.root.Writer), p.codec.descriptor(at.root.Reader)
	if writer == nil || reader == nil {
		p.cutShort = true
		return nil
	}
	encode := proto.MarshalOptions{Deterministic: true}.Marshal
	written, seen := dynamicpb.NewMessage(writer), dynamicpb.NewMessage(reader)
	if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(raw, written) != nil {
		p.cutShort = true
		return nil
	}
	raw, err := encode(written)
	if err != nil {
		p.cutShort = true // The required fields did not fit.
		return nil
	}
	err = proto.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}.Unmarshal(raw, seen)
	if err == nil && !harmedAt(written, seen, at.route, harmed) {
		return nil
	}
	var kept []byte
	if err == nil {
		kept, err = encode(seen) // This is where missing required fields count.
	}
	example := &compat.Example{Bytes: append([]byte{}, raw...), Type: at.root.Writer.FullName}
	if err != nil {
		example.Rejection = rejection(at, raw)
	} else if example.Seen, err = record.JSON(at.root.Reader, kept); err != nil {
		return nil
	}
	if example.JSON, err = record.JSON(at.root.Writer, raw); err != nil || len(example.JSON)+len(example.Seen)+len(example.Rejection) > maxJSON {
		p.cutShort = true
		return nil
	}
	return example
}

// rejection says with the schema's names what the codec says with generated ones.
func rejection(at site, raw []byte) string {
	_, err := record.JSON(at.root.Reader, raw)
	if refusal, ok := errors.AsType[*compat.DecodeError](err); ok {
		return "in " + refusal.Field + ", " + refusal.Message
	}
	return "the bytes are not a valid " + at.root.Reader.Path()
}

func harmedAt(written, seen protoreflect.Message, route []hop, harmed harm) bool {
	for _, step := range route {
		w, r := held(written, step.field.Number), held(seen, step.field.Number)
		if len(w) == 0 || len(r) == 0 {
			return len(w) > 0
		}
		var isMessage bool
		written = w[0].Message()
		if seen, isMessage = r[0].Interface().(protoreflect.Message); !isMessage {
			return true
		}
	}
	return harmed(written, seen)
}

// held lists what a message holds under a number. A field without presence
// always holds a value.
func held(m protoreflect.Message, number int32) []protoreflect.Value {
	field := m.Descriptor().Fields().ByNumber(protowire.Number(number))
	switch {
	case field == nil || field.HasPresence() && !m.Has(field):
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

// misread reports whether a field that was written is lost or has other values.
// Names and types do not count: 1 is true, "a" is its bytes, and 1 is [1].
func misread(written, seen protoreflect.Message, number int32) bool {
	field := written.Descriptor().Fields().ByNumber(protowire.Number(number))
	return field != nil && written.Has(field) && !slices.EqualFunc(held(written, number), held(seen, number), sameValue)
}

func sameValue(written, seen protoreflect.Value) bool {
	w, wIsMessage := written.Interface().(protoreflect.Message)
	r, rIsMessage := seen.Interface().(protoreflect.Message)
	if !wIsMessage || !rIsMessage {
		return wIsMessage == rIsMessage && spelling(written) == spelling(seen)
	}
	same := true
	w.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		same = !misread(w, r, int32(field.Number()))
		return same
	})
	return same
}

func spelling(v protoreflect.Value) string {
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
