package record

import (
	"encoding/binary"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/dynamic"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Encode fills a dynamic message from JSON, and has the Protobuf library write it.
//
// The library's own JSON reader would not do: it needs a schema that protoc accepts, rounds
// floats without a word, gives no path in its errors, and cannot take unknown fields.
func Encode(f *tree.File, record compat.Record) (compat.Payload, error) {
	m, refusal := messageCalled(f, record.Type)
	if refusal != nil {
		return compat.Payload{}, refusal.Err()
	}
	v, err := jsonrecord.Parse(record.JSON, true)
	if err != nil {
		return compat.Payload{}, err
	}
	e := encoder{
		linker:  dynamic.NewLinker(),
		types:   typeIndex{file: f},
		choices: jsonrecord.NewChoices(record.Branches),
		keys:    map[*tree.Message]map[string]*tree.Field{},
		numbers: map[*tree.Enum]map[string]int32{},
	}
	at := jsonrecord.Root(m.Path())
	data, refusal := e.marshal(m, at, func(into target) *jsonrecord.Refusal { return e.message(into, v, at) })
	if refusal != nil {
		return compat.Payload{}, refusal.Err()
	}
	if err := e.choices.Check(); err != nil {
		return compat.Payload{}, err
	}
	return compat.Payload{Indexes: indexesOf(m), Data: data}, nil
}

// messageCalled finds one of the file's own messages by its name, with or without the
// package. Without a name it is the first.
func messageCalled(f *tree.File, name string) (*tree.Message, *jsonrecord.Refusal) {
	const maxListed = 8
	var names []string
	for m := range f.AllMessages() {
		if name == "" || strings.TrimPrefix(name, ".") == m.FullName || name == m.Path() {
			return m, nil
		}
		if len(names) < maxListed && !m.MapEntry {
			names = append(names, m.FullName)
		}
	}
	if len(names) == 0 {
		return nil, jsonrecord.Root("").Refuse("the schema declares no message")
	}
	return nil, jsonrecord.Root("").Refuse("the schema has no message %.120q; it begins with %.600s", name, strings.Join(names, ", "))
}

// indexesOf gives the message indexes that select a message. See [decoder.indexes].
func indexesOf(m *tree.Message) []byte {
	var positions []int
	for ; m.Parent != nil; m = m.Parent {
		positions = append(positions, slices.Index(m.Parent.Messages, m))
	}
	positions = append(positions, slices.Index(m.File.Messages, m))
	if slices.Equal(positions, []int{0}) {
		return []byte{0}
	}
	indexes := binary.AppendVarint(nil, int64(len(positions)))
	for _, position := range slices.Backward(positions) {
		indexes = binary.AppendVarint(indexes, int64(position))
	}
	return indexes
}

// encoder fills the dynamic messages of one record.
type encoder struct {
	linker  dynamic.Linker
	types   typeIndex
	choices *jsonrecord.Choices
	// keys and numbers cache each message's fields and each enum's values by their names in JSON.
	keys    map[*tree.Message]map[string]*tree.Field
	numbers map[*tree.Enum]map[string]int32
	// depth counts the fields around the current value, and values all that were made.
	depth, values int
}

// target is a dynamic message that is being filled, with its declaration.
type target struct {
	protoreflect.Message
	declared *tree.Message
}

// descriptorOf is the library's descriptor of a field, or nil if its number is not valid.
func (t target) descriptorOf(f *tree.Field) protoreflect.FieldDescriptor {
	return t.Descriptor().Fields().ByNumber(protoreflect.FieldNumber(f.Number))
}

// marshal makes a message of the type m, has it filled, and returns its bytes.
func (e *encoder) marshal(m *tree.Message, at *jsonrecord.Path, fill func(target) *jsonrecord.Refusal) ([]byte, *jsonrecord.Refusal) {
	descriptor := e.linker.Descriptor(m)
	if descriptor == nil {
		return nil, at.Refuse("the Protobuf library cannot write %.120s, which is too large or not a valid message", m.Path())
	}
	message := dynamicpb.NewMessage(descriptor)
	if refusal := fill(target{Message: message, declared: m}); refusal != nil {
		return nil, refusal
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		return nil, at.Refuse("the Protobuf library cannot write it: %v", err)
	}
	return data, nil
}

// message fills a message from an object, or from its special form if it is a well-known type.
func (e *encoder) message(into target, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if e.depth >= maxDepth {
		return at.Refuse("messages nest deeper than the limit of %d levels", maxDepth)
	}
	if special, refusal := e.wellKnown(into, v, at); special {
		return refusal
	}
	if v.Kind() != jsontree.Object {
		return at.Mismatch("an object for "+into.declared.Path(), v)
	}
	return e.members(into, v.Sorted(), at)
}

// members sets the fields of a message from the members of an object.
func (e *encoder) members(into target, members []jsontree.Member, at *jsonrecord.Path) *jsonrecord.Refusal {
	given := map[*tree.Field]string{}
	chosen := map[*tree.Oneof]string{}
	for _, member := range members {
		f := e.fieldCalled(into.declared, member.Key)
		if f == nil {
			if refusal := e.unknown(into, member, at); refusal != nil {
				return refusal
			}
			continue
		}
		if member.Value.Kind() == jsontree.Null && !holdsNull(f) {
			continue // In Protobuf's JSON, null means that the field is absent.
		}
		if other, taken := given[f]; taken {
			return at.Refuse("%.80q and %.80q are the same field", other, member.Key)
		}
		given[f] = member.Key
		if other, taken := chosen[f.Oneof]; taken && f.Oneof != nil {
			return at.Refuse("%.80q and %.80q are both in the oneof %.80s, which holds only one", other, member.Key, f.Oneof.Name)
		}
		chosen[f.Oneof] = member.Key
		if refusal := e.field(into, f, member.Value, at.Member(member.Key)); refusal != nil {
			return refusal
		}
	}
	// Checking a wide message is work too, so it counts against the limit on values.
	e.values += len(into.declared.Wire) / 64
	for _, f := range into.declared.Wire {
		if _, isGiven := given[f]; f.Label == tree.Required && !isGiven {
			return at.Refuse("the required field %.80q is missing", f.RecordName())
		}
	}
	return nil
}

// fieldCalled finds a field by its declared name, or else by its name in Protobuf's JSON.
func (e *encoder) fieldCalled(m *tree.Message, key string) *tree.Field {
	if e.keys[m] == nil {
		keys := map[string]*tree.Field{}
		for _, f := range m.Wire {
			if f.Extend == nil {
				keys[f.JSONName()] = f
			}
		}
		for _, f := range m.Wire {
			keys[f.RecordName()] = f
		}
		e.keys[m] = keys
	}
	return e.keys[m][key]
}

// field sets one field of a message.
func (e *encoder) field(into target, f *tree.Field, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	e.depth++
	defer func() { e.depth-- }()
	descriptor := into.descriptorOf(f)
	switch {
	case descriptor == nil:
		return at.Refuse("the schema gives this field the number %d, which no record can hold", f.Number)
	case f.IsMap() && descriptor.IsList():
		return e.entries(into.Mutable(descriptor).List(), e.linker.Entries.Body(into.declared, f), v, at)
	case descriptor.IsList():
		return e.list(into.Mutable(descriptor).List(), f.Type, v, at)
	}
	value, refusal := e.value(f.Type, into.NewField(descriptor), v, at)
	if refusal == nil {
		into.Set(descriptor, value)
	}
	return refusal
}

// list fills a repeated field from an array.
func (e *encoder) list(list protoreflect.List, t tree.Type, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if v.Kind() != jsontree.Array {
		return at.Mismatch("an array", v)
	}
	for i, element := range v.Elements() {
		value, refusal := e.value(t, list.NewElement(), element, at.Element(i))
		if refusal != nil {
			return refusal
		}
		list.Append(value)
	}
	return nil
}

// entries fills a map, which is a list of entry messages, from an object.
func (e *encoder) entries(list protoreflect.List, entry *tree.Message, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if v.Kind() != jsontree.Object {
		return at.Mismatch("an object", v)
	}
	// An entry message that the schema spells out may use a number twice.
	ownNumbers := entry.Wire.Get(entry.Key.Number) == entry.Key && entry.Wire.Get(entry.Value.Number) == entry.Value
	if !ownNumbers || !entry.Key.Type.Scalar.CanBeMapKey() {
		return at.Refuse("the schema gives this map no valid entry")
	}
	for key, member := range v.Members() {
		into := target{Message: list.AppendMutable().Message(), declared: entry}
		keyValue := v.Key(key)
		if entry.Key.Type.Scalar != tree.String {
			// Taking only the plain spelling keeps two keys from being the same number.
			keyValue, _ = jsontree.Parse(key, jsontree.Options{BoundNumbers: true})
			isPlain := keyValue.Raw() == key && key != "-0" && (keyValue.IsInteger() || keyValue.Kind() == jsontree.Bool)
			if !isPlain {
				return at.Refuse("the key %.80q is not a plain %s", key, entry.Key.Type.Scalar)
			}
		}
		if refusal := e.field(into, entry.Key, keyValue, at.Member(key)); refusal != nil {
			return refusal
		}
		if refusal := e.field(into, entry.Value, member, at.Member(key)); refusal != nil {
			return refusal
		}
	}
	return nil
}

// value makes one value of the type t. blank is a new value of that type, to be filled if it
// is a message.
func (e *encoder) value(
	t tree.Type, blank protoreflect.Value, v jsontree.Value, at *jsonrecord.Path,
) (protoreflect.Value, *jsonrecord.Refusal) {
	e.values++
	if e.values > jsonrecord.MaxValues {
		return blank, at.Refuse("the record has more than the limit of %d values", jsonrecord.MaxValues)
	}
	if t.Message != nil {
		return blank, e.message(target{Message: blank.Message(), declared: t.Message}, v, at)
	}
	value, err := e.scalar(t, v)
	if err != nil {
		return blank, at.Refuse("%v", err)
	}
	return value, nil
}
