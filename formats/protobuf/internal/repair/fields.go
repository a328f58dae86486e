package repair

import (
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// fields chooses an edit for each change inside a message.
func (r *round) fields(changes []diff.Change) {
	// A field under the wrong number breaks rules that are not its own, so
	// numbers are put right in a round of their own.
	for _, c := range changes {
		d := r.draft(diff.OldNew(r.sides, c.Writer, c.Reader))
		for _, f := range append([]*tree.Field{c.Field()}, c.Crowd...) {
			d.keepNumbersAt(f.Number)
		}
	}
	if len(r.edits) == 0 {
		for _, c := range changes {
			r.draft(diff.OldNew(r.sides, c.Writer, c.Reader)).fix(c)
		}
	}
	for _, d := range r.order {
		d.finish()
	}
}

func (d *draft) fix(c diff.Change) {
	number := c.Field().Number
	old, changed := diff.OldNew(d.sides, c.W, c.R)
	switch {
	case c.Crowd != nil && d.sides.NewReads:
		d.joined(c)
	case c.Crowd != nil:
		for _, f := range c.Crowd {
			if f.Oneof == nil {
				d.moveInto(f, c.Oneof)
			}
		}
	case old != nil && changed != nil:
		d.retyped(c, old, changed)
	case old != nil:
		d.removed(old, d.changed.Wire.Get(number))
	case c.Rule == diff.OneofFieldRemoved:
		d.addedToOneof(changed, d.before.Wire.Get(number))
	default:
		d.relabel(changed, tree.Optional)
	}
}

// retyped prefers a new number, under which the new type stays.
func (d *draft) retyped(c diff.Change, old, changed *tree.Field) {
	required := old.Label == tree.Required || changed.Label == tree.Required
	// Where a referenced message is at fault, there is no spot here to put back.
	stuck := c.Inner != nil && old.Value().Label() == changed.Value().Label()
	switch {
	case d.touched[changed] || old.Key == 0 && changed.Key == 0 && old.IsMap() && changed.IsMap() && old.Type.Path() == changed.Type.Path():
		// The fault is in the entry message, and is put right there.
	case c.Rule == diff.NumericLabelChanged && (required || d.undo):
		d.relabel(changed, d.label(old))
	case stuck && changed.Oneof != nil:
		d.renumber(changed)
		d.renameOneof(changed.Oneof)
	case stuck:
		d.renumber(changed)
	case required || d.undo || d.changed.MapEntry || changed.Oneof != nil && !d.sides.NewReads:
		d.retype(changed, old)
	case changed.Oneof != nil:
		d.succeed(old, changed)
	default:
		d.renumber(changed)
	}
}

// joined takes fields that could be set together and now share a oneof. One of
// them can keep its number, unless the oneof had members before.
func (d *draft) joined(c diff.Change) {
	keep := c.Crowd[len(c.Crowd)-1].Oneof == nil && !d.undo
	for _, old := range c.Crowd {
		switch changed := c.Oneof.Members.Get(old.Number); {
		case old.Oneof != nil:
		case d.undo || old.Label == tree.Required:
			d.moveOut(changed, old)
		case keep:
			keep = false
		default:
			d.renumber(changed)
		}
	}
}

// removed takes a required field or a oneof's member that is not where it was.
// The occupant is the new field with its number, if there is one.
func (d *draft) removed(old, occupant *tree.Field) {
	if occupant != nil && occupant.Name != old.Name && occupant.TypeLabel() != old.TypeLabel() {
		d.giveWay(occupant)
		occupant = nil
	}
	switch {
	case occupant == nil:
		d.restore(old)
	case old.Oneof != nil:
		d.moveInto(occupant, old.Oneof)
	default:
		d.moveOut(occupant, old)
	}
}

// addedToOneof takes a member that old readers do not expect in its oneof.
func (d *draft) addedToOneof(changed, old *tree.Field) {
	if old != nil && old.Oneof != nil {
		d.moveInto(changed, old.Oneof)
	} else {
		d.moveOut(changed, old)
	}
}
