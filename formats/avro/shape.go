package avro

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontags"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// plainKinds gives the format-neutral kind of each type that has no logical type.
var plainKinds = [...]compat.Kind{
	kindNull:    compat.KindNull,
	kindBoolean: compat.KindBool,
	kindInt:     compat.KindInt32,
	kindLong:    compat.KindInt64,
	kindFloat:   compat.KindFloat,
	kindDouble:  compat.KindDouble,
	kindBytes:   compat.KindBytes,
	kindString:  compat.KindString,
	kindArray:   compat.KindList,
	kindMap:     compat.KindMap,
	kindUnion:   compat.KindUnion,
	kindRecord:  compat.KindRecord,
	kindEnum:    compat.KindEnum,
	kindFixed:   compat.KindFixed,
}

// Shape describes the schema in the terms that all formats share.
func (s *schema) Shape() []*compat.Type {
	shapes := shaper{schema: s, lines: jsontree.NewLocator(s.src.Text), named: make([]*compat.Type, len(s.types))}
	return []*compat.Type{shapes.of(s.root.node)}
}

// shaper converts the nodes of a schema to [compat.Type].
type shaper struct {
	*schema
	lines *jsontree.Locator
	// named holds the shapes made so far, by ordinal.
	named []*compat.Type
}

// of converts a type. A named type is converted once, so recursion becomes a cycle.
func (s shaper) of(n *node) *compat.Type {
	if n.kind.named() && s.named[n.ordinal] != nil {
		return s.named[n.ordinal]
	}
	l := n.logical()
	t := &compat.Type{
		Kind:       cmp.Or(l.meaning, plainKinds[n.kind]),
		Label:      n.label(),
		Tags:       jsontags.Of(n.json),
		Precision:  l.precision,
		Scale:      l.scale,
		Attributes: typeAttributes(n),
	}
	switch {
	case n.kind.named():
		s.named[n.ordinal] = t
		t.Name = n.name.full
		t.Doc = n.json.Get("doc").Str()
		t.Size = n.size
		t.Ordered = true
		t.Symbols = slices.Clone(n.symbols)
		for i := range n.fields {
			t.Fields = append(t.Fields, s.field(&n.fields[i]))
		}
	case n.kind == kindUnion:
		for _, branch := range n.inner {
			t.Branches = append(t.Branches, s.of(branch.node))
		}
	case n.kind == kindMap:
		t.Key = s.of(&barePrimitives[kindString])
		t.Element = s.of(n.element().node)
	case n.kind == kindArray:
		t.Element = s.of(n.element().node)
	}
	return t
}

// field converts a field. One that comes from a reference gets no position.
func (s shaper) field(f *field) compat.Field {
	shape := compat.Field{
		Name:       f.name,
		Doc:        f.json.Get("doc").Str(),
		Type:       s.of(f.typ.node),
		Default:    string(f.appendDefault(nil, false)),
		Aliases:    slices.Clone(f.aliases),
		Tags:       jsontags.Of(f.json),
		Attributes: attributes(f.json, func(key string) bool { return key == "order" || isFieldProperty(key) }),
	}
	if s.owns(f.json) {
		shape.Position = s.lines.Position(f.json.Start())
	}
	return shape
}

// typeAttributes lists what a type's JSON says beyond its label, doc, tags and members.
func typeAttributes(n *node) []compat.Attribute {
	logicalName := n.logical().name
	labelledAsLogical := logicalName != "" && n.kind != kindArray && n.kind != kindRecord
	return attributes(n.json, func(key string) bool {
		switch key {
		case "logicalType":
			return !labelledAsLogical
		case "precision", "scale":
			return logicalName != "decimal"
		case "size":
			return labelledAsLogical
		case "aliases", "default":
			return true
		default:
			return n.kind.isProperty(key)
		}
	})
}

// attributes lists the wanted members of an object, other than its tags.
func attributes(object jsontree.Value, wanted func(key string) bool) []compat.Attribute {
	var list []compat.Attribute
	for key, value := range object.Members() {
		if key != jsontags.Key && wanted(key) {
			text := jsontree.Style{SortKeys: true}.Append(nil, value)
			list = append(list, compat.Attribute{Name: key, Value: string(text)})
		}
	}
	return list
}
