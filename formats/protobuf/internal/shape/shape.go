// Package shape describes a linked file in the terms that all formats share.
//
// Well-known messages become the kinds that they stand for, and keep their full
// names. Members of a oneof are ordinary optional fields. Documentation is the
// doc of Confluent's meta options, since comments are not stored.
package shape

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

var scalarKinds = map[tree.Scalar]compat.Kind{
	tree.Bool: compat.KindBool, tree.Float: compat.KindFloat, tree.Double: compat.KindDouble,
	tree.String: compat.KindString, tree.Bytes: compat.KindBytes,
	tree.Int32: compat.KindInt32, tree.Sint32: compat.KindInt32, tree.Sfixed32: compat.KindInt32,
	tree.Int64: compat.KindInt64, tree.Sint64: compat.KindInt64, tree.Sfixed64: compat.KindInt64,
	tree.Uint32: compat.KindUint32, tree.Fixed32: compat.KindUint32,
	tree.Uint64: compat.KindUint64, tree.Fixed64: compat.KindUint64,
}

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

type shaper struct {
	position func(compat.Position) compat.Position
	messages map[*tree.Message]*compat.Type
	enums    map[*tree.Enum]*compat.Type
	// unfilled holds the records that lack their fields, so that a long chain of
	// messages needs no deep stack.
	unfilled []*tree.Message
}

// Of lists the file's top-level messages, leaving out map entries. It passes the
// places of the file's own fields through position.
func Of(f *tree.File, position func(compat.Position) compat.Position) []*compat.Type {
	s := shaper{position: position, messages: map[*tree.Message]*compat.Type{}, enums: map[*tree.Enum]*compat.Type{}}
	var roots []*compat.Type
	for _, m := range f.Messages {
		if !m.MapEntry {
			roots = append(roots, s.message(m))
		}
	}
	for i := 0; i < len(s.unfilled); i++ {
		m := s.unfilled[i]
		declared := slices.SortedStableFunc(slices.Values(m.Declared()), func(a, b *tree.Field) int { return int(a.Start - b.Start) })
		for _, field := range declared {
			s.messages[m].Fields = append(s.messages[m].Fields, s.field(m, field))
		}
	}
	return roots
}

func named(kind compat.Kind, use tree.Type, meta tree.Value) *compat.Type {
	name, _ := use.Definition()
	return &compat.Type{Kind: kind, Name: name, Label: use.Label(), Doc: meta.GetText("doc"), Tags: meta.Tags()}
}

func (s *shaper) message(m *tree.Message) *compat.Type {
	if t := s.messages[m]; t != nil {
		return t
	}
	t := named(compat.KindRecord, tree.Type{Message: m}, tree.Meta(m.Options, tree.MessageMeta))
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

func (s *shaper) enum(e *tree.Enum) *compat.Type {
	if s.enums[e] == nil {
		t := named(compat.KindEnum, tree.Type{Enum: e}, tree.Meta(e.Options, tree.EnumMeta))
		for _, value := range e.Values {
			t.Symbols = append(t.Symbols, value.Name)
		}
		s.enums[e] = t
	}
	return s.enums[e]
}

func (s *shaper) use(t tree.Type) *compat.Type {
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

func (s *shaper) field(m *tree.Message, f *tree.Field) compat.Field {
	meta := tree.Meta(f.Options, tree.FieldMeta)
	t := s.use(f.Value())
	if t.Kind == compat.KindDecimal {
		t = decimal(*t, meta)
	}
	if key, _, ok := f.Map(); ok {
		t = &compat.Type{Kind: compat.KindMap, Label: f.TypeLabel(), Key: s.use(key), Element: t}
	} else if f.Many() {
		t = &compat.Type{Kind: compat.KindList, Label: f.TypeLabel(), Element: t}
	}
	field := compat.Field{
		Name: f.RecordName(), Number: int(f.Number), Type: t, Default: defaultJSON(f),
		Optional: f.HasPresence() && f.Label != tree.Required,
		Doc:      meta.GetText("doc"), Tags: meta.Tags(),
	}
	if !m.File.Referenced {
		field.Position = s.position(f.Position())
	}
	return field
}

// decimal is a type of its own for each field, which holds its precision and scale.
func decimal(t compat.Type, meta tree.Value) *compat.Type {
	if len(meta.Get("params")) == 0 {
		t.Scale = -1 // Each value has its own.
	}
	for _, param := range meta.Get("params") {
		switch n, _ := strconv.Atoi(param.GetText("value")); param.GetText("key") {
		case "precision":
			t.Precision = n
		case "scale":
			t.Scale = n
		}
	}
	return &t
}

func defaultJSON(f *tree.Field) string {
	value, ok := tree.Standard(f.Options, "default")
	if !ok {
		return ""
	}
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
