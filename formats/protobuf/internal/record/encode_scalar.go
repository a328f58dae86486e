package record

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// scalar reads a value of any type but a message. A type that does not resolve is taken for
// bytes, as it is in decoding.
func (e *encoder) scalar(t tree.Type, v jsontree.Value) (protoreflect.Value, error) {
	switch s := t.Scalar; {
	case t.Enum != nil:
		number, err := e.symbol(t.Enum, v)
		return protoreflect.ValueOfInt32(number), err
	case s == tree.Bool && v.Kind() == jsontree.Bool:
		return protoreflect.ValueOfBool(v.True()), nil
	case s == tree.String && v.Kind() == jsontree.String:
		return protoreflect.ValueOfString(v.Str()), nil
	case s == tree.Bool || s == tree.String:
		return protoreflect.Value{}, fmt.Errorf("expected a %s but found %s", s, jsonrecord.Describe(v))
	case s == tree.Float:
		number, err := jsonrecord.Float(unquoted(v), 32)
		return protoreflect.ValueOfFloat32(float32(number)), err
	case s == tree.Double:
		number, err := jsonrecord.Float(unquoted(v), 64)
		return protoreflect.ValueOfFloat64(number), err
	case s.Bits() > 0:
		return integerValue(s, v)
	default:
		raw, err := fromBase64(v)
		return protoreflect.ValueOfBytes(raw), err
	}
}

// unquoted gives the number that a string holds, since Protobuf's JSON may put any number in
// quotes. It returns every other value as it is.
func unquoted(v jsontree.Value) jsontree.Value {
	if v.Kind() != jsontree.String {
		return v
	}
	number, err := jsontree.Parse(v.Str(), jsontree.Options{BoundNumbers: true})
	if err != nil || number.Kind() != jsontree.Number {
		return v
	}
	return number
}

// integer reads a number of an integer type.
func integer(s tree.Scalar, v jsontree.Value) (int64, error) {
	number := unquoted(v)
	if number.Kind() != jsontree.Number {
		return 0, fmt.Errorf("expected an integer but found %s", jsonrecord.Describe(v))
	}
	return jsonrecord.Integer(number.Raw(), s.Bits(), s.Signed())
}

// integerValue is integer as the Go type that the library has for it.
func integerValue(s tree.Scalar, v jsontree.Value) (protoreflect.Value, error) {
	number, err := integer(s, v)
	switch {
	case s.Bits() == 32 && s.Signed():
		return protoreflect.ValueOfInt32(int32(number)), err
	case s.Bits() == 32:
		return protoreflect.ValueOfUint32(uint32(number)), err
	case s.Signed():
		return protoreflect.ValueOfInt64(number), err
	default:
		return protoreflect.ValueOfUint64(uint64(number)), err
	}
}

// symbol reads an enum's value by its name or its number.
func (e *encoder) symbol(enum *tree.Enum, v jsontree.Value) (int32, error) {
	switch {
	case v.Kind() == jsontree.Null && enum.FullName == nullValue:
		return 0, nil
	case v.Kind() == jsontree.Number:
		number, err := integer(tree.Int32, v)
		return int32(number), err
	}
	if e.numbers[enum] == nil {
		e.numbers[enum] = map[string]int32{}
		for _, value := range enum.Values {
			e.numbers[enum][value.Name] = value.Number
		}
	}
	number, known := e.numbers[enum][v.Str()]
	if !known {
		return 0, fmt.Errorf("%s is not a value of the enum %.120s", jsonrecord.Describe(v), enum.Path())
	}
	return number, nil
}

// fromBase64 reads bytes in either alphabet, padded or not.
func fromBase64(v jsontree.Value) ([]byte, error) {
	alphabet := base64.RawStdEncoding
	if strings.ContainsAny(v.Str(), "-_") {
		alphabet = base64.RawURLEncoding
	}
	raw, err := alphabet.Strict().DecodeString(strings.TrimRight(v.Str(), "="))
	if err != nil || v.Kind() != jsontree.String {
		return nil, fmt.Errorf("expected bytes in base64 but found %s", jsonrecord.Describe(v))
	}
	return raw, nil
}

// unknown takes a member that names no field. It must be a list under a field number, as
// [decoder.unknown] writes it.
func (e *encoder) unknown(into target, member jsontree.Member, at *jsonrecord.Path) *jsonrecord.Refusal {
	parsed, err := strconv.ParseInt(member.Key, 10, 32)
	number := protowire.Number(parsed)
	if err != nil || !number.IsValid() || member.Value.Kind() != jsontree.Array {
		return at.Refuse("message %.120s has no field %.80q", into.declared.Path(), member.Key)
	}
	raw := into.GetUnknown()
	for i, element := range member.Value.Elements() {
		at := at.Member(member.Key).Element(i)
		wire, value, err := unknownValue(number, element, e.choices.At(at))
		if err != nil {
			return at.Refuse("%v", err)
		}
		if f := declaredField(into.declared, wireField{number: int32(number), wire: wire}); f != nil {
			return at.Refuse("the number %d belongs to the field %.80q; use its name", number, f.RecordName())
		}
		raw = append(protowire.AppendTag(raw, number, wire), value...)
	}
	into.SetUnknown(raw)
	return nil
}

// unknownValue encodes what follows the tag of an unknown field. Unless one of
// [markedWireTypes] is named, a string is length-delimited and a number is a varint.
func unknownValue(number protowire.Number, v jsontree.Value, wireName string) (protowire.Type, []byte, error) {
	switch {
	case wireName == markedWireTypes[protowire.Fixed32Type]:
		bits, err := integer(tree.Fixed32, v)
		return protowire.Fixed32Type, protowire.AppendFixed32(nil, uint32(bits)), err
	case wireName == markedWireTypes[protowire.Fixed64Type]:
		bits, err := integer(tree.Fixed64, v)
		return protowire.Fixed64Type, protowire.AppendFixed64(nil, uint64(bits)), err
	case wireName == markedWireTypes[protowire.StartGroupType]:
		raw, err := fromBase64(v)
		group := protowire.AppendGroup(nil, number, raw)
		if err == nil && protowire.ConsumeFieldValue(number, protowire.StartGroupType, group) != len(group) {
			err = errors.New("these bytes are not the fields of a group")
		}
		return protowire.StartGroupType, group, err
	case wireName != "":
		return 0, nil, fmt.Errorf("%.80q is not fixed32, fixed64 or group", wireName)
	case v.Kind() == jsontree.String:
		raw, err := fromBase64(v)
		return protowire.BytesType, protowire.AppendBytes(nil, raw), err
	default:
		bits, err := integer(tree.Uint64, v)
		return protowire.VarintType, protowire.AppendVarint(nil, uint64(bits)), err
	}
}
