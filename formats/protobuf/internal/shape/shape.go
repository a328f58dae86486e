// Package shape describes a linked file in the terms that all formats share.
//
// Well-known messages become the kinds that they stand for, and keep their full
// names. Members of a oneof are optional fields that name it. Documentation is the
// doc of Confluent's meta options, since the stored text has no comments.
package shape

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// scalarKinds maps each Protobuf scalar to its format-neutral kind.
var scalarKinds = map[tree.Scalar]compat.Kind{
	tree.Bool: compat.KindBool, tree.Float: compat.KindFloat, tree.Double: compat.KindDouble,
	tree.String: compat.KindString, tree.Bytes: compat.KindBytes,
	tree.Int32: compat.KindInt32, tree.Sint32: compat.KindInt32, tree.Sfixed32: compat.KindInt32,
	tree.Int64: compat.KindInt64, tree.Sint64: compat.KindInt64, tree.Sfixed64: compat.KindInt64,
	tree.Uint32: compat.KindUint32, tree.Fixed32: compat.KindUint32,
	tree.Uint64: compat.KindUint64, tree.Fixed64: compat.KindUint64,
}

// knownKinds maps well-known messages to the kinds that they stand for.
var knownKinds = map[string]compat.Kind{
	"google.protobuf.Timestamp": compat.KindTimestamp,
	"google.protobuf.Struct":    compat.KindAny,
	"google.protobuf.Value":     compat.KindAny,
	"google.protobuf.ListValue": compat.KindAny,
	"google.type.Date":          compat.KindDate,
	"google.type.TimeOfDay":     compat.KindTime,
	"confluent.type.Decimal":    compat.KindDecimal,
	"confluent.type.Variant":    compat.KindAny,
}

// shaper converts the types of one file. It converts each message and enum once, so recursive
// types become cycles of pointers.
type shaper struct {
	position func(compat.Position) compat.Position
	messages map[*tree.Message]*compat.Type
	enums    map[*tree.Enum]*compat.Type
	// unfilled queues the messages whose fields are still to be converted. A queue, unlike
	// recursion, needs no deep stack for a long chain of messages.
	unfilled []*tree.Message
}

// Of describes a file. Its roots are the top-level messages, without map entries. It passes
// the places of the file's own fields through position.
func Of(f *tree.File, position func(compat.Position) compat.Position) compat.Description {
	s := shaper{position: position, messages: map[*tree.Message]*compat.Type{}, enums: map[*tree.Enum]*compat.Type{}}
	d := compat.Description{RootKeyword: "message", Attributes: fileAttributes(f)}
	for _, m := range f.Messages {
		if !m.MapEntry {
			d.Roots = append(d.Roots, s.message(m))
		}
	}
	d.Declarations = s.enumsAndExtensions(f, &f.Scope)
	for m := range f.AllMessages() {
		if m.Parent != nil && !m.MapEntry {
			d.Declarations = append(d.Declarations, compat.Declaration{Keyword: "message", Name: m.Path(), Type: s.message(m)})
		}
		d.Declarations = append(d.Declarations, s.enumsAndExtensions(f, &m.Scope)...)
	}
	for i := 0; i < len(s.unfilled); i++ {
		m := s.unfilled[i]
		bySourceOrder := func(a, b *tree.Field) int { return int(a.Start - b.Start) }
		declared := slices.SortedStableFunc(slices.Values(m.Declared()), bySourceOrder)
		for _, field := range declared {
			s.messages[m].Fields = append(s.messages[m].Fields, s.field(m.File, field))
		}
	}
	return d
}

// enumsAndExtensions lists the enums and extend blocks of one scope. All blocks that extend
// the same message become one record.
func (s *shaper) enumsAndExtensions(f *tree.File, scope *tree.Scope) []compat.Declaration {
	var list []compat.Declaration
	for _, e := range scope.Enums {
		list = append(list, compat.Declaration{Keyword: "enum", Name: e.Path(), Type: s.enum(e)})
	}
	extended := map[string]*compat.Type{}
	for _, block := range scope.Extends {
		target := typeName(block.Target)
		if extended[target] == nil {
			extended[target] = &compat.Type{Kind: compat.KindRecord, Name: target, Label: block.Target.Label()}
			list = append(list, compat.Declaration{Keyword: "extend", Name: target, Type: extended[target]})
		}
		for _, field := range block.Fields {
			extended[target].Fields = append(extended[target].Fields, s.field(f, field))
		}
	}
	return list
}

// namedType starts the type of a message or an enum, with the documentation and tags in meta.
func namedType(kind compat.Kind, use tree.Type, meta tree.Value) *compat.Type {
	name, _ := use.Definition()
	return &compat.Type{Kind: kind, Name: name, Label: use.Label(), Doc: meta.GetText("doc"), Tags: meta.Tags()}
}

// message returns the type of a message, and queues it if its fields need converting.
func (s *shaper) message(m *tree.Message) *compat.Type {
	if t := s.messages[m]; t != nil {
		return t
	}
	t := namedType(compat.KindRecord, tree.Type{Message: m}, tree.Meta(m.Options, tree.MessageMeta))
	t.Attributes = messageAttributes(m)
	s.messages[m] = t
	switch kind, known := knownKinds[m.FullName]; {
	case known && m.File.Referenced:
		t.Kind = kind
	case m.Wraps() != 0 && m.File.Referenced:
		t.Kind = scalarKinds[m.Wraps()]
	default:
		s.unfilled = append(s.unfilled, m)
	}
	return t
}

// enum returns the type of an enum, and converts it on first use.
func (s *shaper) enum(e *tree.Enum) *compat.Type {
	if s.enums[e] == nil {
		t := namedType(compat.KindEnum, tree.Type{Enum: e}, tree.Meta(e.Options, tree.EnumMeta))
		t.Attributes = slices.Concat(options(e.Options, tree.EnumMeta), ranges("reserved", e.Reserved))
		for _, value := range e.Values {
			meta := tree.Meta(value.Options, tree.EnumValueMeta)
			t.Symbols = append(t.Symbols, value.Name)
			t.Values = append(t.Values, compat.EnumValue{
				Name:       value.Name,
				Number:     int(value.Number),
				Doc:        meta.GetText("doc"),
				Tags:       meta.Tags(),
				Attributes: options(value.Options, tree.EnumValueMeta),
			})
		}
		s.enums[e] = t
	}
	return s.enums[e]
}

// typeOf converts the type that a field refers to. A name that does not resolve becomes
// KindAny.
func (s *shaper) typeOf(t tree.Type) *compat.Type {
	switch {
	case t.Message != nil:
		return s.message(t.Message)
	case t.Enum != nil:
		return s.enum(t.Enum)
	case t.Scalar != 0:
		return &compat.Type{Kind: scalarKinds[t.Scalar], Label: t.Name}
	}
	return &compat.Type{Kind: compat.KindAny, Label: t.Name}
}

// field converts a field of a file, wrapping its type in a map or a list if it is one.
func (s *shaper) field(file *tree.File, f *tree.Field) compat.Field {
	meta := tree.Meta(f.Options, tree.FieldMeta)
	t := s.typeOf(f.Value())
	if t.Kind == compat.KindDecimal {
		t = decimal(*t, meta)
	}
	if key, _, ok := f.Map(); ok {
		t = &compat.Type{Kind: compat.KindMap, Label: f.TypeLabel(), Key: s.typeOf(key), Element: t}
	} else if f.IsRepeated() {
		t = &compat.Type{Kind: compat.KindList, Label: f.TypeLabel(), Element: t}
	}
	field := compat.Field{
		Name:       f.RecordName(),
		Number:     int(f.Number),
		Type:       t,
		Default:    defaultJSON(f),
		Optional:   f.HasPresence() && f.Label != tree.Required,
		Doc:        meta.GetText("doc"),
		Tags:       meta.Tags(),
		Attributes: options(f.Options, tree.FieldMeta),
	}
	if f.Oneof != nil {
		field.Oneof = f.Oneof.Name
	}
	if !file.Referenced {
		field.Position = s.position(f.Position())
	}
	return field
}

// decimal copies the decimal type for one field, because the precision and scale are options
// of the field.
func decimal(t compat.Type, meta tree.Value) *compat.Type {
	if len(meta.Get("params")) == 0 {
		t.Scale = -1 // Each value has its own.
	}
	for _, param := range meta.Get("params") {
		n, _ := strconv.Atoi(param.GetText("value"))
		switch param.GetText("key") {
		case "precision":
			t.Precision = n
		case "scale":
			t.Scale = n
		}
	}
	return &t
}

// defaultJSON returns a field's default value as JSON, or "" if it has none.
func defaultJSON(f *tree.Field) string {
	value, ok := tree.Standard(f.Options, "default")
	if !ok {
		return ""
	}
	// A number or a bool is written bare. Integers in hex or octal become decimal.
	if f.Type.Scalar.Packable() {
		if n, err := strconv.ParseInt(value, 0, 64); err == nil {
			return strconv.FormatInt(n, 10)
		}
		if json.Valid([]byte(value)) {
			return value
		}
	}
	quoted, _ := json.Marshal(value)
	return string(quoted)
}
