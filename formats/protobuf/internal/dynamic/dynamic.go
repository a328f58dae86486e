// Package dynamic gives the Protobuf library descriptors for a schema's messages, so that
// its dynamic messages can read and write their records.
package dynamic

import (
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// maxLinkedFields bounds the fields that one Linker builds descriptors for.
const maxLinkedFields = 100_000

// Linker links descriptors for the messages that a record can reach.
//
// Schemas that protoc refuses still get descriptors, because these keep
// only what decides the encoding: all messages go into one file with generated
// names, and edition features stand for each one's syntax. Maps are lists of
// entries and enums are int32, as on the wire.
type Linker struct {
	// Entries holds the entry messages of the maps.
	Entries tree.Entries
	// linked caches the descriptors. It holds nil for a message that could not be linked.
	linked map[*tree.Message]protoreflect.MessageDescriptor
	// Fields counts the fields linked so far, against maxLinkedFields.
	Fields int

	// queue and names belong to the file being built.
	queue []*tree.Message
	names map[*tree.Message]string
}

// NewLinker starts with nothing linked.
func NewLinker() Linker {
	return Linker{Entries: tree.Entries{}, linked: map[*tree.Message]protoreflect.MessageDescriptor{}}
}

// Descriptor links a message and all the messages that it can reach. It returns nil if that
// fails or exceeds the limit.
func (l *Linker) Descriptor(root *tree.Message) protoreflect.MessageDescriptor {
	if linked, tried := l.linked[root]; tried {
		return linked
	}
	l.linked[root] = nil
	l.queue = nil
	l.names = map[*tree.Message]string{}
	file := &descriptorpb.FileDescriptorProto{
		Name:    new("dynamic.proto"),
		Syntax:  new("editions"),
		Edition: descriptorpb.Edition_EDITION_2023.Enum(),
	}
	l.name(root)
	for i := 0; i < len(l.queue); i++ {
		l.Fields += 1 + len(l.queue[i].Wire)
		if l.Fields > maxLinkedFields {
			return nil
		}
		file.MessageType = append(file.MessageType, l.message(l.queue[i]))
	}
	linked, err := protodesc.NewFile(file, nil)
	if err != nil {
		return nil
	}
	for i, m := range l.queue {
		l.linked[m] = linked.Messages().Get(i)
	}
	return l.linked[root]
}

// name returns a message's generated name, and queues the message the first time that it is
// named.
func (l *Linker) name(m *tree.Message) string {
	if l.names[m] == "" {
		l.names[m] = "M" + strconv.Itoa(len(l.queue))
		l.queue = append(l.queue, m)
	}
	return l.names[m]
}

// message builds a message's descriptor. The members of each oneof are declared together, as
// the library demands.
func (l *Linker) message(m *tree.Message) *descriptorpb.DescriptorProto {
	d := &descriptorpb.DescriptorProto{Name: new(l.name(m))}
	members := map[*tree.Oneof][]*descriptorpb.FieldDescriptorProto{}
	for _, f := range m.Wire {
		switch {
		case !protowire.Number(f.Number).IsValid():
			// No record can hold this field, so it is left out.
		case f.Oneof != nil && !f.IsRepeated():
			members[f.Oneof] = append(members[f.Oneof], l.field(m, f))
		default:
			d.Field = append(d.Field, l.field(m, f))
		}
	}
	for _, oneof := range m.Oneofs {
		index := int32(len(d.OneofDecl))
		for _, member := range members[oneof] {
			member.OneofIndex = &index
			d.Field = append(d.Field, member)
		}
		if len(members[oneof]) > 0 {
			d.OneofDecl = append(d.OneofDecl, &descriptorpb.OneofDescriptorProto{Name: new(fmt.Sprint("o", index))})
		}
	}
	return d
}

// field builds a field's descriptor, with the edition features that give it the encoding of
// its own syntax.
func (l *Linker) field(m *tree.Message, f *tree.Field) *descriptorpb.FieldDescriptorProto {
	// Features that are left unset have the defaults of edition 2023: explicit presence, packed
	// lists and checked UTF-8.
	features := &descriptorpb.FeatureSet{}
	d := &descriptorpb.FieldDescriptorProto{
		Name: new(fmt.Sprint("f", f.Number)), Number: new(f.Number),
		Label:   descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(),
		Type:    descriptorpb.FieldDescriptorProto_TYPE_BYTES.Enum(), // For a type that does not resolve.
		Options: &descriptorpb.FieldOptions{Features: features},
	}
	if body := l.Entries.Body(m, f); body != nil {
		d.Type, d.TypeName = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(), new("."+l.name(body))
	} else if scalar := f.Type.Encoding(); scalar != 0 {
		d.Type = descriptorpb.FieldDescriptorProto_Type(scalar).Enum()
	}
	switch {
	case f.IsRepeated():
		d.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
		option, hasOption := tree.Standard(f.Options, "packed")
		isPacked := option == "true" || (!hasOption && m.File.Proto3())
		if !isPacked {
			features.RepeatedFieldEncoding = descriptorpb.FeatureSet_EXPANDED.Enum()
		}
	case f.Label == tree.Required, f == m.Value && hasRequiredField(f.Type.Message):
		features.FieldPresence = descriptorpb.FeatureSet_LEGACY_REQUIRED.Enum()
	case !f.HasPresence():
		features.FieldPresence = descriptorpb.FeatureSet_IMPLICIT.Enum()
	}
	if f.Group {
		features.MessageEncoding = descriptorpb.FeatureSet_DELIMITED.Enum()
	}
	if !m.File.Proto3() {
		features.Utf8Validation = descriptorpb.FeatureSet_NONE.Enum()
	}
	return d
}

// hasRequiredField reports whether an empty message is invalid. A map reads an entry without a
// value as an empty message, so a map value of such a type is in effect required.
func hasRequiredField(m *tree.Message) bool {
	return m != nil && slices.ContainsFunc(m.Wire, func(f *tree.Field) bool { return f.Label == tree.Required })
}
