package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// Both holds the old and the new version of something. Either may be nil.
type Both[T any] struct{ Old, New *T }

// Writer is the version that writes records in a direction.
func (b Both[T]) Writer(d compat.Direction) *T {
	if d == compat.OldReadsNew {
		return b.New
	}
	return b.Old
}

// Reader is the version that reads them.
func (b Both[T]) Reader(d compat.Direction) *T {
	return Both[T]{Old: b.New, New: b.Old}.Writer(d)
}

// Latest is the new version if there is one, and otherwise the old.
func (b Both[T]) Latest() *T { return cmp.Or(b.New, b.Old) }

// Place is where an old and a new type meet in a record.
type Place struct {
	Types Both[tree.Type]
	// Parent is nil at the top of a record.
	Parent *Place
	// Fields leads here from a struct, and IsKey marks the keys of a map.
	Fields Both[tree.Field]
	IsKey  bool
	// Method is set in the arguments and the result of a method, but not in the structs that those hold.
	Method Both[tree.Method]

	// position is the nearest one in the new schema's own text.
	position compat.Position
	// swapped is set if the old type still exists, and another has taken its place here.
	swapped bool
}

// field is the place of a field of the structs that meet here.
func (p *Place) field(fields Both[tree.Field]) *Place {
	inner := &Place{Parent: p, Fields: fields, Method: p.Method, position: p.position}
	if fields.Old != nil {
		inner.Types.Old = fields.Old.Type
	}
	if fields.New != nil {
		inner.Types.New = fields.New.Type
		inner.position = cmp.Or(fields.New.Position, p.position)
	}
	return inner
}

// inside is the place of the keys or the elements of the containers that meet here.
func (p *Place) inside(isKey bool) *Place {
	types := Both[tree.Type]{Old: p.Types.Old.Element, New: p.Types.New.Element}
	if isKey {
		types = Both[tree.Type]{Old: p.Types.Old.Key, New: p.Types.New.Key}
	}
	return &Place{Types: types, Parent: p, IsKey: isKey, Method: p.Method, position: p.position}
}

// EnclosingField is the place of the field that holds a value, through any containers. It is nil at the top.
func (p *Place) EnclosingField() *Place {
	for p != nil && p.Fields.Latest() == nil {
		p = p.Parent
	}
	return p
}

// SwappedField is the place of the outermost field on the way here that was given another
// struct or enum, and is itself in a file. It is nil if there is none.
func (p *Place) SwappedField(file *tree.File) *Place {
	var field *Place
	for ; p != nil; p = p.Parent {
		if p.swapped && p.EnclosingField().Parent.Types.New.File == file {
			field = p.EnclosingField()
		}
	}
	return field
}

// maxPathSteps is how much of the end of a long path is shown.
const maxPathSteps = 16

// path names the place, as in "Order.lines[].price". It is the same in both directions.
func (p *Place) path() string {
	var steps []string
	for ; p != nil && len(steps) < maxPathSteps; p = p.Parent {
		switch {
		case p.Parent == nil:
			steps = append(steps, p.Types.Latest().Label)
		case p.Fields.Latest() != nil:
			steps = append(steps, "."+p.Fields.Latest().Name)
		case p.IsKey:
			steps = append(steps, "{key}")
		default:
			steps = append(steps, "[]")
		}
	}
	if p != nil {
		steps = append(steps, "…")
	}
	slices.Reverse(steps)
	return strings.Join(steps, "")
}

// Change is a breach of a rule, which may be a warning.
type Change struct {
	Rule *compat.Rule
	// At is nil for a change of a service or a method as a whole.
	At *Place
	// Value is the writer's value of an enum that the change is about.
	Value   *tree.Value
	Service Both[tree.Service]
	Method  Both[tree.Method]

	Path     string
	Position compat.Position
	Message  string
}
