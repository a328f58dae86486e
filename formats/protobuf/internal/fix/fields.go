package fix

import (
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// fixFields chooses an edit for each breaking change inside a message.
func (r *round) fixFields(changes []diff.Change) {
	// A renumbered field is compared with the wrong old field, which causes misleading
	// changes. So numbers are restored first, in a round of their own.
	for _, c := range changes {
		m := r.editorFor(diff.OldNew(r.sides, c.Writer, c.Reader))
		for _, f := range append([]*tree.Field{c.Field()}, c.Merged...) {
			m.restoreNumbersAt(f.Number)
		}
	}
	if len(r.edits) == 0 {
		for _, c := range changes {
			r.editorFor(diff.OldNew(r.sides, c.Writer, c.Reader)).fix(c)
		}
	}
	for _, m := range r.order {
		m.finish()
	}
}

// fix makes the edit for one breaking change.
func (m *messageEditor) fix(c diff.Change) {
	number := c.Field().Number
	old, changed := diff.OldNew(m.sides, c.WriterField, c.ReaderField)
	switch {
	case c.Merged != nil && m.sides.NewReads:
		m.fixMerged(c)
	case c.Merged != nil:
		// The old schema reads, so the new one has taken these fields out of its oneof.
		for _, f := range c.Merged {
			if f.Oneof == nil {
				m.moveInto(f, c.Oneof)
			}
		}
	case old != nil && changed != nil:
		m.fixRetyped(c, old, changed)
	case old != nil:
		m.fixRemoved(old, m.changed.Wire.Get(number))
	case c.Rule == diff.OneofFieldRemoved:
		m.fixAddedMember(changed, m.before.Wire.Get(number))
	default:
		// All that is left is a required field that only the new schema has.
		m.relabel(changed, tree.Optional)
	}
}

// fixRetyped fixes a field whose type or label changed. It prefers to give the field a new
// number, which keeps the new type, and restores the old type where that is not enough.
func (m *messageEditor) fixRetyped(c diff.Change, old, changed *tree.Field) {
	required := old.Label == tree.Required || changed.Label == tree.Required
	// If the change is inside a referenced message, this file has no old type to restore.
	changedInReference := c.Inner != nil && old.Value().Label() == changed.Value().Label()
	bothUseEntries := old.Key == 0 && changed.Key == 0 && old.IsMap() && changed.IsMap()
	sameEntry := bothUseEntries && old.Type.Path() == changed.Type.Path()
	// An old reader would not know the member under a new number.
	memberForOldReader := changed.Oneof != nil && !m.sides.NewReads
	switch {
	case m.touched[changed]:
		// This round has edited the field already.
	case sameEntry:
		// The change is in the map's entry message, and is fixed there.
	case c.Rule == diff.NumericLabelChanged && (required || m.undo || m.stillReads(c)):
		m.relabel(changed, m.allowedLabel(old))
	case changedInReference && (m.stillReads(c) || changesMembersOnly(c.Inner)):
		// A new number would lose all the values that still read. The fix belongs in the reference.
	case changedInReference && changed.Oneof != nil:
		m.renumber(changed)
		m.renameOneof(changed.Oneof)
	case changedInReference:
		m.renumber(changed)
	case required || m.undo || m.changed.MapEntry || memberForOldReader || m.stillReads(c):
		m.retype(changed, old)
	case changed.Oneof != nil:
		m.keepBothMembers(old, changed)
	default:
		m.renumber(changed)
	}
}

// stillReads reports whether only a precaution refuses a field's new type or label, so that a
// new number would lose values that the reader can read.
func (m *messageEditor) stillReads(c diff.Change) bool {
	switch {
	case c.WriterField.Name != c.ReaderField.Name:
		return false
	case c.Rule == diff.NumericLabelChanged && m.mutual:
		return false // One of the two directions reads a list as one value.
	case c.Rule != diff.NumericLabelChanged && c.Rule != diff.NamedTypeChanged:
		return false
	case c.Inner != nil && m.sides.Renamed(*c.Inner, m.budget) != "", m.sides.Renamed(c, m.budget) != "":
		return true
	}
	return m.examples.Change(c) == nil && m.examples.Exhaustive()
}

// changesMembersOnly reports whether a referenced message only gained or lost a nested message
// or a member of a oneof, which leaves its other fields readable.
func changesMembersOnly(c *diff.Change) bool {
	return c.Rule == diff.MessageRemoved || c.Rule == diff.OneofFieldRemoved
}

// replacesField reports whether a field is certain not to read the values of the old field with
// its number. Only then does a new number lose nothing. Two messages may share some fields, and
// bytes or a string may hold an encoded message.
func replacesField(old, changed *tree.Field) bool {
	before, after := old.Value().Encoding(), changed.Value().Encoding()
	bothDelimited := !before.Packable() && !after.Packable()
	return !bothDelimited && before.Class() != after.Class()
}

// fixMerged fixes fields that could be set together and now share a oneof. One of them can
// keep its number, unless the oneof had members before.
func (m *messageEditor) fixMerged(c diff.Change) {
	oneMayStay := c.Merged[len(c.Merged)-1].Oneof == nil && !m.undo
	for _, old := range c.Merged {
		changed := c.Oneof.Members.Get(old.Number)
		switch {
		case old.Oneof != nil:
			// This one was in a oneof before, so it stays.
		case m.undo || old.Label == tree.Required:
			m.moveOut(changed, old)
		case oneMayStay:
			oneMayStay = false
		default:
			m.renumber(changed)
		}
	}
}

// fixRemoved brings back a required field or a oneof's member that is not where it was.
// occupant is the new field with its number, if there is one.
func (m *messageEditor) fixRemoved(old, occupant *tree.Field) {
	if occupant != nil && occupant.Name != old.Name && occupant.TypeLabel() != old.TypeLabel() {
		m.vacateNumber(occupant)
		occupant = nil
	}
	switch {
	case occupant == nil:
		m.restore(old)
	case old.Oneof != nil:
		m.moveInto(occupant, old.Oneof)
	default:
		m.moveOut(occupant, old)
	}
}

// fixAddedMember moves a member out of a oneof in which old readers do not expect it. old is
// the old field with its number, if there is one.
func (m *messageEditor) fixAddedMember(changed, old *tree.Field) {
	if old != nil && old.Oneof != nil {
		m.moveInto(changed, old.Oneof)
	} else {
		m.moveOut(changed, old)
	}
}
