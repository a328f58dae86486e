// Package example finds a record that shows a change, and proves it: the record is written
// with the writer's schema and read with the reader's, both through Apache's Go library.
package example

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/compare"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/record"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

const (
	// maxValues bounds the values that are tried for one example. Required fields can make
	// the smallest record of a struct huge, or endless.
	maxValues = 500
	// maxDepth bounds the nesting of a sample, and that of the structs around a change.
	maxDepth = 16
	// stepsPerValue is what it costs of the budget to make, write and read one value.
	stepsPerValue = 20
)

// For returns nil if it finds no record that the reader rejects or misreads.
func For(change compare.Change, direction compat.Direction, budget *compat.Budget) *compat.Example {
	at := change.At
	if at == nil || at.Types.Reader(direction) == nil && at.Parent == nil {
		return nil
	}
	s := sampler{direction: direction}
	value, at := s.showing(change)
	for depth := 0; at.Parent != nil && (depth < maxDepth || !isStruct(at)); depth++ {
		value = s.around(at, value)
		at = at.Parent
	}
	if !budget.Spend(stepsPerValue*s.values) || s.failed || !isStruct(at) {
		return nil
	}
	return prove(value, at.Types.Writer(direction), at.Types.Reader(direction))
}

func isStruct(at *compare.Place) bool {
	old, changed := at.Types.Old, at.Types.New
	return old != nil && changed != nil && old.Kind == tree.Struct && changed.Kind == tree.Struct
}

func prove(json string, writer, reader *tree.Type) *compat.Example {
	payload, err := record.Encode(writer, json, record.Binary)
	if err != nil {
		return nil
	}
	written, _ := record.ReadAs(writer, payload)
	example := &compat.Example{JSON: written, Bytes: payload, Type: writer.Label}
	seen, rejection := record.ReadAs(reader, payload)
	switch {
	case rejection != nil:
		example.Rejection = "in " + rejection.Field + ": " + rejection.Message
	case seen == written:
		return nil
	default:
		example.Seen = seen
	}
	return example
}

// sampler writes the JSON of small values of the writer's types.
type sampler struct {
	direction compat.Direction
	values    int
	// failed is set once a type has turned out to have no small value.
	failed bool
}

// showing gives the value that shows a change, and the place that it is for.
func (s *sampler) showing(change compare.Change) (string, *compare.Place) {
	at := change.At
	writer := at.Types.Writer(s.direction)
	switch {
	case change.Rule == compare.RequiredFieldMissing, change.Rule == compare.RequiredFieldOptional:
		return s.fields(at.Parent, nil, "", at.Fields.Writer(s.direction)), at.Parent
	case change.Rule == compare.StructReadAsUnion && len(writer.Required) == 1 && len(writer.Fields) > 1:
		// With its required field alone, the struct would pass for a union.
		second := writer.Fields[slices.IndexFunc(writer.Fields, func(f *tree.Field) bool { return !f.IsRequired() })]
		return s.fields(at, second, s.value(second.Type, 0), nil), at
	case change.Value != nil:
		return jsontree.Quote(change.Value.Name), at
	default:
		return s.value(writer, 0), at
	}
}

// around gives the smallest value of a place's parent that holds a value at that place.
func (s *sampler) around(at *compare.Place, value string) string {
	holder := at.Parent.Types.Writer(s.direction)
	switch {
	case holder.Kind == tree.Struct:
		return s.fields(at.Parent, at.Fields.Writer(s.direction), value, nil)
	case at.IsKey:
		return entry(holder, value, s.value(holder.Element, 0))
	case holder.Kind == tree.Map:
		return entry(holder, s.value(holder.Key, 0), value)
	default:
		return "[" + value + "]"
	}
}

// fields gives a value of the writer's struct that has one field set to a value and lacks another.
// Either may be nil. It sets what the reader requires too, so that no other change hides this one.
func (s *sampler) fields(at *compare.Place, set *tree.Field, value string, unset *tree.Field) string {
	writer, reader := at.Types.Writer(s.direction), at.Types.Reader(s.direction)
	var members []string
	for _, f := range writer.Fields {
		read := reader.Field(f.ID)
		wanted := f.IsRequired() || read != nil && read.IsRequired()
		if writer.IsUnion() {
			wanted = set == nil && len(members) == 0
		}
		switch {
		case f == set:
			members = append(members, jsontree.Quote(f.Name)+":"+value)
		case wanted && f != unset:
			members = append(members, jsontree.Quote(f.Name)+":"+s.value(f.Type, 0))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func entry(t *tree.Type, key, value string) string {
	layout := t.MapLayout()
	return string(layout.Open) + layout.BeforeKey + key + layout.AfterKey + value + layout.AfterValue + string(layout.Close)
}

// value gives a value that is not its type's zero, so that its loss shows.
func (s *sampler) value(t *tree.Type, depth int) string {
	s.values++
	if s.values > maxValues || depth > maxDepth {
		s.failed = true
		return "null"
	}
	switch t.Kind {
	case tree.Bool:
		return "true"
	case tree.Double:
		return "1.5"
	case tree.String:
		return `"a"`
	case tree.Binary:
		return `"YQ=="`
	case tree.UUID:
		return `"00000000-0000-4000-8000-000000000001"`
	case tree.Enum:
		if len(t.Values) == 0 {
			return "0"
		}
		return jsontree.Quote(t.Values[0].Name)
	case tree.List, tree.Set, tree.Map:
		return s.container(t, depth)
	case tree.Struct:
		return s.smallest(t, depth)
	default:
		return "7"
	}
}

// container has one element at the top of a sample. Deeper down it is empty, which ends any recursion.
func (s *sampler) container(t *tree.Type, depth int) string {
	switch {
	case depth > 0 && t.Kind == tree.Map && t.HasStringKeys():
		return "{}"
	case depth > 0:
		return "[]"
	case t.Kind == tree.Map:
		return entry(t, s.value(t.Key, depth), s.value(t.Element, depth))
	default:
		return "[" + s.value(t.Element, depth) + "]"
	}
}

// smallest gives a struct its required fields, and a union its simplest member.
func (s *sampler) smallest(t *tree.Type, depth int) string {
	fields := t.Required
	if t.IsUnion() && len(t.Fields) > 0 {
		simplest := max(slices.IndexFunc(t.Fields, func(f *tree.Field) bool { return f.Type.Kind != tree.Struct }), 0)
		fields = t.Fields[simplest : simplest+1]
	}
	var members []string
	for _, f := range fields {
		if s.failed {
			break
		}
		members = append(members, jsontree.Quote(f.Name)+":"+s.value(f.Type, depth+1))
	}
	return "{" + strings.Join(members, ",") + "}"
}
