package compare

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// stepsPerField is what the comparison of one field costs of the budget.
const stepsPerField = 4

// structs compares two structs, unions or exceptions, or the arguments or results of a method.
func (w *walk) structs(at *Place) {
	old, changed := at.Types.Old, at.Types.New
	if !w.budget.Spend(stepsPerField * (1 + len(old.Fields) + len(changed.Fields))) {
		return
	}
	writer, reader := at.Types.Writer(w.direction), at.Types.Reader(w.direction)
	alwaysOne := writer.IsUnion() || len(writer.Fields) == 1 && writer.Fields[0].IsRequired()
	if reader.IsUnion() && !alwaysOne {
		w.report(StructReadAsUnion, at, "is a union in {reader}, but in {writer} it need not have exactly one field.")
	}
	moved := w.movedFields(at)
	for _, f := range old.Fields {
		if counterpart := changed.Field(f.ID); !moved[f] && !moved[counterpart] {
			w.fields(at.field(Both[tree.Field]{Old: f, New: counterpart}))
		}
	}
	for _, f := range changed.Fields {
		if counterpart := old.Field(f.ID); !moved[f] && counterpart == nil {
			w.fields(at.field(Both[tree.Field]{New: f}))
		}
	}
}

// movedFields reports the fields that have kept their names under other ids. It returns both
// versions of those that are refused, since their ids say nothing more.
func (w *walk) movedFields(at *Place) map[*tree.Field]bool {
	moved := map[*tree.Field]bool{}
	for _, old := range at.Types.Old.Fields {
		changed := at.Types.New.FieldNamed(old.Name)
		if changed == nil || changed.ID == old.ID {
			continue
		}
		w.budget.Spend(len(old.Type.Label))
		place := at.field(Both[tree.Field]{Old: old, New: changed})
		if !tree.SameOnWire(old.Type, changed.Type) {
			w.report(FieldReplaced, place, "was %s with the id %d, and is now %s with the id %d, so its values do not carry over.",
				old.Type.Label, old.ID, changed.Type.Label, changed.ID)
			continue
		}
		moved[old] = true
		moved[changed] = true
		w.report(FieldIDChanged, place, "had the id %d and now has %d, so {reader} does not find its value.", old.ID, changed.ID)
	}
	return moved
}

// fields compares what two structs have under one id.
func (w *walk) fields(at *Place) {
	old, changed := at.Fields.Old, at.Fields.New
	if old == nil || changed == nil {
		w.loneField(at)
		return
	}
	writer, reader := at.Fields.Writer(w.direction), at.Fields.Reader(w.direction)
	if old.Type.Kind.Wire() != changed.Type.Kind.Wire() {
		w.report(FieldTypeChanged, at, "is %s, but the id %d was %s, so {reader} skips the value.", changed.Type.Label, old.ID, declared(old, changed))
		return
	}
	if reader.IsRequired() && !writer.IsRequired() {
		w.report(RequiredFieldOptional, at, "is required in {reader}, but {writer} may leave it out.")
	}
	switch {
	case old.Name != changed.Name && !sameType(old.Type, changed.Type):
		w.report(FieldIDReused, at, "has the id %d, which was that of %s (%s).", old.ID, old.Name, old.Type.Label)
	case old.Name != changed.Name:
		w.report(fieldRenamed, at, "has the id %d, which was called %s.", old.ID, old.Name)
	case old.Default != changed.Default && old.Type.Kind == changed.Type.Kind && !(old.IsRequired() && changed.IsRequired()):
		w.report(defaultChanged, at, "has the default %.200s, where it had %.200s.", cmp.Or(changed.Default, "(none)"), cmp.Or(old.Default, "(none)"))
	}
	w.types(at)
}

// declared is an old field's type, with its name if that has changed.
func declared(old, changed *tree.Field) string {
	if old.Name == changed.Name {
		return old.Type.Label
	}
	return old.Name + " (" + old.Type.Label + ")"
}

// sameType reports whether two types are the same in generated code, wherever they are defined.
func sameType(a, b *tree.Type) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Decl != nil && b.Decl != nil:
		return a.Name == b.Name
	default:
		return a.Kind == b.Kind && sameType(a.Key, b.Key) && sameType(a.Element, b.Element)
	}
}

// loneField judges a field whose id only one of two structs has.
func (w *walk) loneField(at *Place) {
	f := at.Fields.Latest()
	onlyWritten := at.Fields.Reader(w.direction) == nil
	readerOwner := at.Parent.Types.Reader(w.direction)
	inResult := at.Method.Old != nil && readerOwner == at.Method.Reader(w.direction).Result
	switch {
	case inResult && f.ID == 0:
		// The comparison of the methods has found that one is void.
	case inResult && onlyWritten:
		w.report(ExceptionMissing, at, "can be thrown in {writer}, but {reader} does not declare the id %d.", f.ID)
	case readerOwner.IsUnion() && onlyWritten:
		w.report(UnionMemberMissing, at, "can be set in {writer}, but the union in {reader} has no member with the id %d.", f.ID)
	case f.IsRequired() && !onlyWritten:
		w.report(RequiredFieldMissing, at, "is required in {reader}, but {writer} has no field with the id %d.", f.ID)
	case at.Fields.New == nil && at.Parent.Types.New.FieldNamed(f.Name) == nil:
		w.report(fieldRemoved, at, "is gone, and nothing keeps a later field from taking its id %d.", f.ID)
	}
}

// types compares two types of one wire type.
func (w *walk) types(at *Place) {
	w.budget.Spend(1)
	old, changed := at.Types.Old, at.Types.New
	reader := at.Types.Reader(w.direction)
	switch {
	case old.Kind == changed.Kind && old.Decl != nil:
		w.named(at)
	case old.Element != nil:
		w.containers(at)
	case old.Kind == changed.Kind:
	case reader.Kind == tree.Enum:
		w.report(EnumValueMissing, at, "can be any i32 in {writer}, but {reader} knows only the values of %s.", reader.Label)
	case reader.Kind == tree.String:
		w.report(bytesAsString, at, "is binary in {writer}, and {reader} reads it as a string.")
	default:
		w.report(typeChanged, at, "was %s, and is now %s.", old.Label, changed.Label)
	}
}

func (w *walk) containers(at *Place) {
	for _, isKey := range []bool{true, false} {
		inner := at.inside(isKey)
		old, changed := inner.Types.Old, inner.Types.New
		switch {
		case old == nil: // Only a map has keys.
		case old.Kind.Wire() != changed.Kind.Wire():
			w.report(ElementTypeChanged, inner, "was %s and is now %s, but {reader} does not check what a container holds.", old.Label, changed.Label)
		default:
			w.types(inner)
		}
	}
}

// enums compares two enums by their numbers.
func (w *walk) enums(at *Place) {
	old, changed := at.Types.Old, at.Types.New
	if !w.budget.Spend(1 + len(old.Values) + len(changed.Values)) {
		return
	}
	reader := at.Types.Reader(w.direction)
	for _, written := range at.Types.Writer(w.direction).Values {
		change := Change{At: at, Value: written}
		if v := cmp.Or(changed.ValueNamed(written.Name), changed.Value(written.Number)); v != nil {
			change.Position = v.Position
		}
		namesake, sameNumber := reader.ValueNamed(written.Name), reader.Value(written.Number)
		switch {
		case namesake != nil && namesake.Number != written.Number:
			change.Rule = EnumValueRenumbered
			w.add(change, "has %s as %d in {writer}, but as %d in {reader}.", written.Name, written.Number, namesake.Number)
		case sameNumber == nil:
			change.Rule = EnumValueMissing
			w.add(change, "can be %s in {writer}, but {reader} has no value with the number %d.", written.Name, written.Number)
		}
	}
	for _, v := range old.Values {
		successor := changed.Value(v.Number)
		if successor != nil && changed.ValueNamed(v.Name) == nil && old.ValueNamed(successor.Name) == nil {
			change := Change{Rule: valueRenamed, Path: changed.Label + "." + successor.Name, Position: cmp.Or(successor.Position, at.position)}
			w.add(change, "has the number %d, which was called %s.", v.Number, v.Name)
		}
	}
}
