package descriptor

import (
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Read makes a tree that is not linked yet. Nothing in it is checked.
func Read(d *descriptorpb.FileDescriptorProto) *tree.File {
	f := &tree.File{Package: d.GetPackage(), Options: fileOptions.read(d.GetOptions())}
	if syntax := d.GetSyntax(); syntax == "proto2" || syntax == "proto3" {
		f.Syntax = syntax
	}
	for _, path := range d.GetDependency() {
		f.Imports = append(f.Imports, tree.Import{Path: path})
	}
	for _, i := range d.GetPublicDependency() {
		if i >= 0 && int(i) < len(f.Imports) {
			f.Imports[i].Public = true
		}
	}
	f.Scope = reader{proto3: f.Proto3()}.scope(d.GetMessageType(), d.GetEnumType(), d.GetExtension())
	for _, service := range d.GetService() {
		f.Services = append(f.Services, readService(service))
	}
	return f
}

type reader struct{ proto3 bool }

func (r reader) scope(messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto,
	extensions []*descriptorpb.FieldDescriptorProto,
) tree.Scope {
	var s tree.Scope
	for _, m := range messages {
		s.Messages = append(s.Messages, r.message(m))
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
		extend.Fields = append(extend.Fields, r.field(field))
	}
	return s
}

func (r reader) message(d *descriptorpb.DescriptorProto) *tree.Message {
	m := &tree.Message{
		Name:    d.GetName(),
		Scope:   r.scope(d.GetNestedType(), d.GetEnumType(), d.GetExtension()),
		Options: messageOptions.read(d.GetOptions()),
	}
	oneofs, synthetic := make([]tree.Oneof, len(d.GetOneofDecl())), map[int]bool{}
	for _, member := range d.GetField() {
		field, at := r.field(member), int(member.GetOneofIndex())
		switch {
		case member.OneofIndex == nil || at < 0 || at >= len(oneofs):
			m.Fields = append(m.Fields, field)
		case member.GetProto3Optional():
			m.Fields, synthetic[at] = append(m.Fields, field), true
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
		m.Reserved = append(m.Reserved, numbers(reserved.GetStart(), reserved.GetEnd()-1))
	}
	m.Reserved = append(m.Reserved, names(d.GetReservedName())...)
	for _, extensions := range d.GetExtensionRange() {
		statement := numbers(extensions.GetStart(), extensions.GetEnd()-1)
		statement.Options = rangeOptions.read(extensions.GetOptions())
		m.Extensions = append(m.Extensions, statement)
	}
	return m
}

func numbers(from, to int32) tree.Ranges {
	return tree.Ranges{Items: []tree.Range{tree.Numbers(from, to)}}
}

func names(reserved []string) []tree.Ranges {
	statements := make([]tree.Ranges, len(reserved))
	for i, name := range reserved {
		statements[i].Items = []tree.Range{{Kind: tree.OneName, Name: name}}
	}
	return statements
}

func (r reader) field(d *descriptorpb.FieldDescriptorProto) *tree.Field {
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
	case r.proto3 && !d.GetProto3Optional():
		f.Label = tree.NoLabel
	case label == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED:
		f.Label = tree.Required
	}
	// Parsing the printed text takes the quotes from a default that is no string.
	if d.DefaultValue != nil && !r.proto3 {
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
		e.Values = append(e.Values, tree.EnumValue{Name: value.GetName(), Number: value.GetNumber(), Options: valueOptions.read(value.GetOptions())})
	}
	for _, reserved := range d.GetReservedRange() {
		e.Reserved = append(e.Reserved, numbers(reserved.GetStart(), reserved.GetEnd()))
	}
	e.Reserved = append(e.Reserved, names(d.GetReservedName())...)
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
