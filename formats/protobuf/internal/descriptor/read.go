package descriptor

import (
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Read converts a descriptor to a tree that is not linked yet. It validates nothing. Weak
// imports are dropped, as they are from a text.
func Read(d *descriptorpb.FileDescriptorProto) *tree.File {
	f := &tree.File{Package: d.GetPackage(), Options: fileOptions.read(d.GetOptions())}
	if syntax := d.GetSyntax(); syntax == "proto2" || syntax == "proto3" {
		f.Syntax = syntax
	}
	public, weak := indexSet(d.GetPublicDependency()), indexSet(d.GetWeakDependency())
	for i, path := range d.GetDependency() {
		if public[i] || !weak[i] {
			f.Imports = append(f.Imports, tree.Import{Path: path, Public: public[i]})
		}
	}
	f.Scope = converter{proto3: f.Proto3()}.scope(d.GetMessageType(), d.GetEnumType(), d.GetExtension())
	for _, service := range d.GetService() {
		f.Services = append(f.Services, readService(service))
	}
	return f
}

// indexSet turns a descriptor's list of indexes into a set.
func indexSet(indexes []int32) map[int]bool {
	set := map[int]bool{}
	for _, i := range indexes {
		set[int(i)] = true
	}
	return set
}

// converter turns the declarations of a descriptor into those of a tree.
type converter struct{ proto3 bool }

// scope converts the declarations of a file or a message. Extensions of the same message share
// one extend block.
func (c converter) scope(messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto,
	extensions []*descriptorpb.FieldDescriptorProto,
) tree.Scope {
	var s tree.Scope
	for _, m := range messages {
		s.Messages = append(s.Messages, c.message(m))
	}
	for _, e := range enums {
		s.Enums = append(s.Enums, readEnum(e))
	}
	byTarget := map[string]*tree.Extend{}
	for _, field := range extensions {
		extend := byTarget[field.GetExtendee()]
		if extend == nil {
			extend = &tree.Extend{Target: tree.Type{Name: field.GetExtendee()}}
			byTarget[field.GetExtendee()] = extend
			s.Extends = append(s.Extends, extend)
		}
		extend.Fields = append(extend.Fields, c.field(field))
	}
	return s
}

// message converts a message. It drops the synthetic oneofs that descriptors wrap around
// proto3 optional fields.
func (c converter) message(d *descriptorpb.DescriptorProto) *tree.Message {
	m := &tree.Message{
		Name:    d.GetName(),
		Scope:   c.scope(d.GetNestedType(), d.GetEnumType(), d.GetExtension()),
		Options: messageOptions.read(d.GetOptions()),
	}
	oneofs := make([]tree.Oneof, len(d.GetOneofDecl()))
	synthetic := map[int]bool{}
	for _, member := range d.GetField() {
		field, at := c.field(member), int(member.GetOneofIndex())
		switch {
		case member.OneofIndex == nil || at < 0 || at >= len(oneofs):
			m.Fields = append(m.Fields, field)
		case member.GetProto3Optional():
			m.Fields = append(m.Fields, field)
			synthetic[at] = true
		default:
			field.Label = tree.NoLabel
			oneofs[at].Fields = append(oneofs[at].Fields, field)
		}
	}
	for i, oneof := range d.GetOneofDecl() {
		if !synthetic[i] || len(oneofs[i].Fields) > 0 {
			oneofs[i].Name, oneofs[i].Options = oneof.GetName(), oneofOptions.read(oneof.GetOptions())
			m.Oneofs = append(m.Oneofs, &oneofs[i])
		}
	}
	for _, reserved := range d.GetReservedRange() {
		m.Reserved = append(m.Reserved, rangeStatement(reserved.GetStart(), reserved.GetEnd()-1))
	}
	m.Reserved = append(m.Reserved, nameStatements(d.GetReservedName())...)
	for _, extensions := range d.GetExtensionRange() {
		statement := rangeStatement(extensions.GetStart(), extensions.GetEnd()-1)
		statement.Options = rangeOptions.read(extensions.GetOptions())
		m.Extensions = append(m.Extensions, statement)
	}
	return m
}

// rangeStatement makes a statement that holds one range of numbers.
func rangeStatement(from, to int32) tree.Ranges {
	return tree.Ranges{Items: []tree.Range{tree.Numbers(from, to)}}
}

// nameStatements makes one reserved statement for each name.
func nameStatements(reserved []string) []tree.Ranges {
	statements := make([]tree.Ranges, len(reserved))
	for i, name := range reserved {
		statements[i].Items = []tree.Range{{Kind: tree.OneName, Name: name}}
	}
	return statements
}

// field converts a field. A descriptor labels every field, so the label that proto3 does not
// write is dropped.
func (c converter) field(d *descriptorpb.FieldDescriptorProto) *tree.Field {
	f := &tree.Field{
		Name: d.GetName(), Number: d.GetNumber(), Type: tree.Type{Name: d.GetTypeName()},
		Label: tree.Optional, Options: fieldOptions.read(d.GetOptions()),
	}
	if kind := d.GetType(); d.TypeName == nil && kind > 0 && kind <= descriptorpb.FieldDescriptorProto_TYPE_SINT64 {
		f.Type = tree.Scalar(kind).Type()
	}
	switch label := d.GetLabel(); {
	case label == descriptorpb.FieldDescriptorProto_LABEL_REPEATED:
		f.Label = tree.Repeated
	case c.proto3 && !d.GetProto3Optional():
		f.Label = tree.NoLabel
	case label == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED:
		f.Label = tree.Required
	}
	// Every default is quoted here. Parsing the printed text removes the quotes again if the field
	// is not a string.
	if d.DefaultValue != nil && !c.proto3 {
		f.Options = append(f.Options, option("default", quoted(d.GetDefaultValue())))
	}
	if d.JsonName != nil {
		f.Options = append(f.Options, option("json_name", quoted(d.GetJsonName())))
	}
	return f
}

func readEnum(d *descriptorpb.EnumDescriptorProto) *tree.Enum {
	e := &tree.Enum{Name: d.GetName(), Options: enumOptions.read(d.GetOptions())}
	for _, value := range d.GetValue() {
		e.Values = append(e.Values, tree.EnumValue{
			Name:    value.GetName(),
			Number:  value.GetNumber(),
			Options: valueOptions.read(value.GetOptions()),
		})
	}
	for _, reserved := range d.GetReservedRange() {
		e.Reserved = append(e.Reserved, rangeStatement(reserved.GetStart(), reserved.GetEnd()))
	}
	e.Reserved = append(e.Reserved, nameStatements(d.GetReservedName())...)
	return e
}

func readService(d *descriptorpb.ServiceDescriptorProto) *tree.Service {
	s := &tree.Service{Name: d.GetName(), Options: serviceOptions.read(d.GetOptions())}
	for _, method := range d.GetMethod() {
		s.Methods = append(s.Methods, &tree.Method{
			Name:  method.GetName(),
			Input: tree.Type{Name: method.GetInputType()}, StreamsInput: method.GetClientStreaming(),
			Output: tree.Type{Name: method.GetOutputType()}, StreamsOutput: method.GetServerStreaming(),
			Options: methodOptions.read(method.GetOptions()),
		})
	}
	return s
}
