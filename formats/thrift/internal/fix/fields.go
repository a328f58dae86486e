package fix

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/compare"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// fieldSteps lists the ways to remove a finding about a field of a struct in the new schema's own text.
func fieldSteps(rule *compat.Rule, at *compare.Place) []step {
	old, f := at.Fields.Old, at.Fields.New
	owners := at.Parent.Types
	path := owners.New.Name + "." + at.Fields.Latest().Name
	switch {
	case f == nil:
		// A member of a union costs its writers nothing, but they have to set a required field.
		safety := compat.SafeFix
		if old.IsRequired() {
			safety = compat.RevertFix
		}
		return []step{newStep(safety, func(e *editor) { e.restoreField(old, owners.New) }, "keep %s", path)}
	case old == nil && rule == compare.UnionMemberMissing:
		return []step{newStep(compat.RevertFix, func(e *editor) { e.remove(f.Decl) }, "leave out %s", path)}
	case old == nil:
		return []step{newStep(compat.GuessFix, func(e *editor) { e.setRequiredness(f, tree.Optional) }, "make %s optional", path)}
	case rule == compare.RequiredFieldOptional:
		restore := func(e *editor) { e.setRequiredness(f, old.Requiredness) }
		return []step{newStep(compat.RevertFix, restore, "keep the requiredness of %s", path)}
	case rule == compare.FieldIDChanged:
		return []step{keepIDs(owners)}
	}
	restore := func(e *editor) { e.restoreType(f, old, owners.New) }
	return []step{
		split(at, path),
		newStep(compat.RevertFix, restore, "keep the type of %s, %s", path, old.Type.Label),
	}
}

// split keeps the old field, and makes a new one of the field that has its id.
func split(at *compare.Place, path string) step {
	old, f := at.Fields.Old, at.Fields.New
	owners := at.Parent.Types
	name := f.Name
	for name == old.Name || name != f.Name && owners.New.FieldNamed(name) != nil {
		name += "_v2"
	}
	apply := func(e *editor) {
		e.setID(f, e.unusedID(owners.Old, owners.New))
		if f.IsRequired() {
			e.setRequiredness(f, tree.Optional)
		}
		e.replace(f.NameAt, name)
		e.restoreField(old, owners.New)
	}
	if name == f.Name {
		return newStep(compat.GuessFix, apply, "keep %s.%s, and give %s a new id", owners.New.Name, old.Name, name)
	}
	return newStep(compat.GuessFix, apply, "keep %s as it was, and add %s with a new id", path, name)
}

// keepIDs gives each field of a struct the id that it had, and a new id to each new field that has
// taken one of those. A field whose id came from its place gets it back once the new ones have theirs.
func keepIDs(owners compare.Both[tree.Type]) step {
	var renumbered, intruders []*tree.Field
	safety := compat.SafeFix
	for _, f := range owners.New.Fields {
		namesake, holder := owners.Old.FieldNamed(f.Name), owners.Old.Field(f.ID)
		switch {
		case namesake != nil && namesake.ID != f.ID && namesake.ID > 0:
			renumbered = append(renumbered, f)
			safety = compat.RevertFix
		case namesake == nil && holder != nil && owners.New.FieldNamed(holder.Name) != nil, namesake == nil && holder == nil && f.ID < 0:
			intruders = append(intruders, f)
			if f.IDAt.Start != f.IDAt.End {
				safety = compat.RevertFix
			}
		}
	}
	apply := func(e *editor) {
		for _, f := range renumbered {
			e.setID(f, int(owners.Old.FieldNamed(f.Name).ID))
		}
		for _, f := range intruders {
			e.setID(f, e.unusedID(owners.Old, owners.New))
		}
	}
	if len(intruders) == 0 {
		return newStep(safety, apply, "keep the ids of the fields of %s", owners.New.Name)
	}
	return newStep(safety, apply, "keep the ids of the fields of %s, and give %s a new one", owners.New.Name, intruders[0].Name)
}
