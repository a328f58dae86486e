// Package shape describes a Thrift file in the terms that all formats share.
//
// A union is a record whose fields are all optional, and a set is a list. Typedefs, constants and
// methods are attributes of the file, since a record holds none of them.
package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

var kinds = [...]compat.Kind{
	tree.Bool: compat.KindBool, tree.I8: compat.KindInt32, tree.I16: compat.KindInt32, tree.I32: compat.KindInt32,
	tree.I64: compat.KindInt64, tree.Double: compat.KindDouble, tree.String: compat.KindString, tree.Binary: compat.KindBytes,
	tree.UUID: compat.KindUUID, tree.Enum: compat.KindEnum, tree.List: compat.KindList, tree.Set: compat.KindList,
	tree.Map: compat.KindMap, tree.Struct: compat.KindRecord,
}

// Of describes a file. Its roots are its structs, with the record first.
func Of(file *tree.File) compat.Description {
	s := shaper{types: map[*tree.Type]*compat.Type{}}
	d := compat.Description{RootKeyword: "struct", Nameless: true, Attributes: attributes(file)}
	if file.Record != nil {
		d.Roots = append(d.Roots, s.typeOf(file.Record))
	}
	for _, t := range file.Structs {
		if t != file.Record {
			d.Roots = append(d.Roots, s.typeOf(t))
		}
	}
	for _, t := range file.Enums {
		d.Declarations = append(d.Declarations, compat.Declaration{Keyword: "enum", Name: t.Name, Type: s.typeOf(t)})
	}
	for i := 0; i < len(s.unfilled); i++ {
		t := s.unfilled[i]
		for _, f := range t.Fields {
			s.types[t].Fields = append(s.types[t].Fields, s.field(f))
		}
	}
	return d
}

// shaper converts each type once, so recursive types become cycles of pointers.
type shaper struct {
	types map[*tree.Type]*compat.Type
	// unfilled queues the structs whose fields are still to be converted.
	unfilled []*tree.Type
}

func (s *shaper) typeOf(t *tree.Type) *compat.Type {
	if t == nil || s.types[t] != nil {
		return s.types[t]
	}
	shape := &compat.Type{Kind: kinds[t.Kind], Label: t.Label, Key: s.typeOf(t.Key), Element: s.typeOf(t.Element)}
	s.types[t] = shape
	if t.Decl == nil {
		return shape
	}
	shape.Name = t.FullName()
	shape.Doc = t.Doc
	shape.Attributes = t.Annotations
	for _, v := range t.Values {
		shape.Symbols = append(shape.Symbols, v.Name)
		shape.Values = append(shape.Values, compat.EnumValue{Name: v.Name, Number: int(v.Number), Doc: v.Doc, Attributes: v.Annotations})
	}
	if t.Kind == tree.Struct {
		s.unfilled = append(s.unfilled, t)
	}
	if t.Kind == tree.Struct && t.Keyword != "struct" {
		shape.Attributes = append(slices.Clip(t.Annotations), compat.Attribute{Name: "kind", Value: t.Keyword})
	}
	return shape
}

func (s *shaper) field(f *tree.Field) compat.Field {
	field := compat.Field{
		Name:       f.Name,
		Doc:        f.Doc,
		Type:       s.typeOf(f.Type),
		Optional:   !f.IsRequired(),
		Default:    f.Default,
		Number:     int(f.ID),
		Position:   f.Position,
		Attributes: f.Annotations,
	}
	if f.Requiredness == tree.DefaultRequiredness {
		field.Attributes = append(slices.Clip(f.Annotations), compat.Attribute{Name: "requiredness", Value: "default"})
	}
	return field
}

func attributes(file *tree.File) []compat.Attribute {
	list := slices.Clone(file.Headers)
	for _, t := range file.Typedefs {
		list = append(list, compat.Attribute{Name: "typedef " + t.Name, Value: t.Type.Label})
	}
	for _, c := range file.Constants {
		list = append(list, compat.Attribute{Name: "const " + c.Name, Value: c.Type.Label + " = " + c.JSON})
	}
	for _, service := range file.Services {
		declared := compat.Attribute{Name: "service " + service.Name}
		if base := service.Extends; base != nil {
			declared.Value = "extends " + base.File.Prefix + base.Name
		}
		list = append(list, declared)
		for _, m := range service.Methods {
			list = append(list, compat.Attribute{Name: "method " + service.Name + "." + m.Name, Value: signature(m)})
		}
	}
	return list
}

// signature gives a method without its name, as in "(1: i64 id) returns Order throws (1: Missing e)".
func signature(m *tree.Method) string {
	text := "(" + parameters(m.Arguments) + ") returns " + m.Returns()
	if thrown := parameters(m.Result); thrown != "" {
		text += " throws (" + thrown + ")"
	}
	if m.Oneway {
		text += ", oneway"
	}
	return text
}

func parameters(t *tree.Type) string {
	var list []string
	for _, f := range t.Fields {
		if f.ID == 0 {
			continue
		}
		text := f.Type.Label + " " + f.Name
		if f.IsRequired() {
			text = "required " + text
		}
		if f.Default != "" {
			text += " = " + f.Default
		}
		list = append(list, fmt.Sprintf("%d: %s", f.ID, text))
	}
	return strings.Join(list, ", ")
}

// Numbers lists the ids of a file's fields and arguments, and the numbers of its enum values.
func Numbers(file *tree.File) []compat.Numbered {
	var all []compat.Numbered
	for _, t := range file.AllStructs() {
		for _, f := range t.Fields {
			all = append(all, compat.Numbered{Owner: t.Label, Name: f.Name, Number: int(f.ID), Type: f.Type.Label, Position: f.Position})
		}
	}
	for _, t := range file.Enums {
		for _, v := range t.Values {
			all = append(all, compat.Numbered{Owner: t.Label, Name: v.Name, Number: int(v.Number), Position: v.Position})
		}
	}
	return all
}
