package proof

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

// maxLinkedFields bounds the fields that one prover builds descriptors for.
const maxLinkedFields = 100_000

// codec links descriptors for the messages that a record can reach.
//
// Schemas that protoc refuses still get examples, because the descriptors keep
// only what decides the encoding: all messages go into one file with generated
// names, and edition features stand for each one's syntax. Maps are lists of
// entries and enums are int32, as on the wire.
type codec struct {
	entries tree.Entries
	linked  map[*tree.Message]protoreflect.MessageDescriptor
	fields  int

	// queue and names belong to the file being built.
	queue []*tree.Message
	names map[*tree.Message]string
}

// descriptor returns nil if the message cannot be linked within the limit.
func (c *codec) descriptor(root *tree.Message) protoreflect.MessageDescriptor {
	if linked, tried := c.linked[root]; tried {
		return linked
	}
	c.linked[root], c.queue, c.names = nil, nil, map[*tree.Message]string{}
	file := &descriptorpb.FileDescriptorProto{
		Name: new("proof.proto"), Syntax: new("editions"), Edition: descriptorpb.Edition_EDITION_2023.Enum(),
	}
	c.name(root)
	for i := 0; i < len(c.queue); i++ {
		if c.fields += 1 + len(c.queue[i].Wire); c.fields > maxLinkedFields {
			return nil
		}
		file.MessageType = append(file.MessageType, c.message(c.queue[i]))
	}
	linked, err := protodesc.NewFile(file, nil)
	if err != nil {
		return nil
	}
	for i, m := range c.queue {
		c.linked[m] = linked.Messages().Get(i)
	}
	return c.linked[root]
}

func (c *codec) name(m *tree.Message) string {
	if c.names[m] == "" {
		c.names[m], c.queue = "M"+strconv.Itoa(len(c.queue)), append(c.queue, m)
	}
	return c.names[m]
}

func (c *codec) message(m *tree.Message) *descriptorpb.DescriptorProto {
	d := &descriptorpb.DescriptorProto{Name: new(c.name(m))}
	members := map[*tree.Oneof][]*descriptorpb.FieldDescriptorProto{}
	for _, f := range m.Wire {
		switch {
		case !protowire.Number(f.Number).IsValid():
		case f.Oneof != nil && !f.Many():
			members[f.Oneof] = append(members[f.Oneof], c.field(m, f))
		default:
			d.Field = append(d.Field, c.field(m, f))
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

func (c *codec) field(m *tree.Message, f *tree.Field) *descriptorpb.FieldDescriptorProto {
	features := &descriptorpb.FeatureSet{}
	d := &descriptorpb.FieldDescriptorProto{
		Name: new(fmt.Sprint("f", f.Number)), Number: new(f.Number),
		Label:   descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(),
		Type:    descriptorpb.FieldDescriptorProto_TYPE_BYTES.Enum(), // For a type that does not resolve.
		Options: &descriptorpb.FieldOptions{Features: features},
	}
	if body := c.entries.Body(m, f); body != nil {
		d.Type, d.TypeName = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(), new("."+c.name(body))
	} else if scalar := f.Type.Encoding(); scalar != 0 {
		d.Type = descriptorpb.FieldDescriptorProto_Type(scalar).Enum()
	}
	switch {
	case f.Many():
		d.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
		if packed, set := tree.Standard(f.Options, "packed"); packed != "true" && (set || !m.File.Proto3()) {
			features.RepeatedFieldEncoding = descriptorpb.FeatureSet_EXPANDED.Enum()
		}
	case f.Label == tree.Required || f == m.Value && requires(f.Type.Message):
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

// requires reports whether an empty message is invalid. A map reads an entry
// without a value as an empty message, so such a value is in effect required.
func requires(m *tree.Message) bool {
	return m != nil && slices.ContainsFunc(m.Wire, func(f *tree.Field) bool { return f.Label == tree.Required })
}
