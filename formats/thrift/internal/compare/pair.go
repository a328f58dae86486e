package compare

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// This file decides which types are compared at the top, where no field leads to them.

func typesOfIncludes(file *tree.File) map[string]*tree.Type {
	types := map[string]*tree.Type{}
	for _, included := range slices.Backward(file.Includes) {
		for _, t := range slices.Concat(included.Structs, included.Enums) {
			types[t.Name] = t
			types[t.Label] = t
		}
	}
	return types
}

// topTypes lists a file's structs, the outermost first, and then its enums. A file that only
// includes others stands for them.
func topTypes(file *tree.File) []*tree.Type {
	files := []*tree.File{file}
	if file.DefinesNothing() {
		files = file.Includes
	}
	var outermost, nested, enums []*tree.Type
	for _, f := range files {
		for _, t := range f.Structs {
			if t.Nested {
				nested = append(nested, t)
			} else {
				outermost = append(outermost, t)
			}
		}
		enums = append(enums, f.Enums...)
	}
	return slices.Concat(outermost, nested, enums)
}

// namesake finds the new version of an old struct or enum by its name. That may now be
// a typedef's, or the type may have moved to an included file or out of one.
func (w *walk) namesake(old *tree.Type) *tree.Type {
	t := cmp.Or(w.files.New.Type(old.Name), w.included[old.Name])
	if old.File != w.files.Old {
		t = cmp.Or(w.included[old.Label], t)
	}
	if t == nil || t.Kind != old.Kind {
		return nil
	}
	return t
}

// records starts at the struct that messages hold, so that paths start there where they can.
func (w *walk) records() {
	old, changed := w.files.Old.Record, w.files.New.Record
	switch {
	case old == nil:
	case changed == nil:
		w.report(recordChanged, topOf(old, nil), "was the schema's record, and the new schema defines no struct.")
	case w.isSameRecord(old, changed):
		w.top(topOf(old, changed))
	default:
		at := topOf(old, changed)
		at.position = changed.Position
		w.report(recordChanged, at, "is now taken for the schema's record, in place of %s.", old.Label)
	}
}

// isSameRecord reports whether the new schema's record is the old one's, perhaps under a new name.
func (w *walk) isSameRecord(old, changed *tree.Type) bool {
	namesake := w.namesake(old)
	switch {
	case namesake == changed, old.IsMarkedRecord() && changed.IsMarkedRecord():
		return true
	case namesake != nil, w.files.Old.Type(changed.Name) != nil:
		return false
	case !w.files.New.RecordIsGuess:
		return true
	}
	// The old record's name is gone, and the new record is only the first of several structs.
	isNested := func(t *tree.Type) bool { return t.Nested }
	if successor := w.successor(old, slices.DeleteFunc(w.addedStructs(), isNested)); successor != nil {
		return successor == changed
	}
	return !w.files.Old.RecordIsGuess || sharedFields(old, changed) > 0
}

// namesakes compares the structs and enums that have kept their names.
func (w *walk) namesakes() {
	for _, old := range topTypes(w.files.Old) {
		if changed := w.namesake(old); changed != nil {
			w.top(topOf(old, changed))
		}
	}
}

// typedefs compares what each typedef stood for with what its name now stands for.
func (w *walk) typedefs() {
	for _, old := range w.files.Old.Typedefs {
		w.budget.Spend(len(old.Type.Label))
		changed := cmp.Or(w.files.New.Type(old.Name), w.included[old.Name])
		var position compat.Position
		if definition := w.files.New.Definition(old.Name); definition != nil {
			position = definition.Position
		}
		switch {
		case changed == nil:
			w.add(Change{Rule: typeRemoved, Path: old.Name}, "is not in the new schema.")
		case tree.SameOnWire(old.Type, changed):
			w.aliased(old.Type, changed, position)
		default:
			change := Change{Rule: typedefChanged, Path: old.Name, Position: position}
			w.add(change, "stood for %s, and now stands for %s.", old.Type.Label, changed.Label)
		}
	}
}

// aliased compares the structs and enums in the two versions of a typedef, which are alike on the wire.
func (w *walk) aliased(old, changed *tree.Type, position compat.Position) {
	switch {
	case old == nil:
	case old.Decl != nil && old.Kind == changed.Kind:
		at := topOf(old, changed)
		at.position = position
		w.top(at)
	default:
		w.aliased(old.Key, changed.Key, position)
		w.aliased(old.Element, changed.Element, position)
	}
}

// leftovers deals with the old types that nothing has led to. They were renamed or removed.
func (w *walk) leftovers() {
	added := w.addedStructs()
	types := topTypes(w.files.Old)
	for _, old := range types {
		if w.paired[old] || !w.standsAlone(old) {
			continue
		}
		if successor := w.successor(old, added); successor != nil {
			w.top(topOf(old, successor))
		}
	}
	for _, old := range types {
		switch {
		case w.paired[old]:
		case w.standsAlone(old) && w.direction == compat.NewReadsOld:
			w.report(StructRemoved, topOf(old, nil), "is not in the new schema, which therefore cannot read its records.")
		default:
			w.report(typeRemoved, topOf(old, nil), "is not in the new schema.")
		}
	}
}

// standsAlone reports whether an old type is a record by itself.
func (w *walk) standsAlone(old *tree.Type) bool {
	return old.Kind == tree.Struct && (!old.Nested || old == w.files.Old.Record)
}

// addedStructs lists the structs of the new schema that no old one is known to have become.
func (w *walk) addedStructs() []*tree.Type {
	return slices.DeleteFunc(topTypes(w.files.New), func(t *tree.Type) bool {
		return t.Kind != tree.Struct || w.paired[t] || w.files.Old.Type(t.Name) != nil
	})
}

// successor finds the struct that an old one was renamed to, or returns nil. More than half of the
// fields of each must be shared. Among several, it takes the one that differs in the fewest.
func (w *walk) successor(old *tree.Type, candidates []*tree.Type) *tree.Type {
	if len(old.Fields) == 0 || !w.budget.Spend(len(old.Fields)*len(candidates)) {
		return nil
	}
	var best *tree.Type
	fewest := 0
	for _, t := range candidates {
		shared := sharedFields(old, t)
		differing := len(old.Fields) + len(t.Fields) - 2*shared
		alike := 2*shared > max(len(old.Fields), len(t.Fields))
		if alike && (best == nil || differing < fewest) {
			best = t
			fewest = differing
		}
	}
	return best
}

// sharedFields counts the fields that have the same id and name in two structs.
func sharedFields(a, b *tree.Type) int {
	count := 0
	for _, f := range a.Fields {
		if counterpart := b.Field(f.ID); counterpart != nil && counterpart.Name == f.Name {
			count++
		}
	}
	return count
}
