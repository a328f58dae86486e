package warning

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// checkNamesAndNumbers warns about fields that were renamed or renumbered, and about numbers
// that are used again. It returns the numbers that now belong to a different field, whose types
// are not worth comparing.
func (w *walker) checkNamesAndNumbers(v *visit) (reassigned map[int32]bool) {
	old, changed := diff.OldNew(w.sides, v.Writer, v.Reader)
	step := func(before, after *tree.Field) diff.Step {
		writer, reader := diff.OldNew(w.sides, before, after)
		return diff.Step{Pair: &v.Pair, WriterField: writer, ReaderField: reader}
	}
	var oldNames, newNames map[string]*tree.Field
	var oldReserved, newReserved tree.NumberSet
	// One field inserted in the middle shifts all later ones, so these are reported together.
	var moved, displaced []diff.Step
	for _, f := range changed.Wire {
		before := old.Wire.Get(f.Number)
		if before != nil && before.Name == f.Name {
			continue
		}
		// Most messages have no such field, so the indexes are built on first use.
		if oldNames == nil {
			oldNames, newNames = old.Wire.ByName(), changed.Wire.ByName()
			oldReserved, newReserved = tree.NewNumberSet(old.Reserved), tree.NewNumberSet(changed.Reserved)
			reassigned = map[int32]bool{}
			w.budget.Spend(len(old.Wire) + len(changed.Wire) + len(oldReserved) + len(newReserved))
		}
		sameName := oldNames[f.Name]
		switch at := step(before, f); {
		case before == nil && oldReserved.Holds(f.Number):
			message := fmt.Sprintf("%s has the number %d, which the old schema reserves.", w.sides.Name(at), f.Number)
			w.warn(numberReused, at, nil, message)
		case before == nil:
		case sameName != nil || newNames[before.Name] != nil:
			reassigned[f.Number] = true
			displaced = append(displaced, at)
		case w.refused[before] && !w.unenforced:
			// The finding gives both names. At level NONE a policy may still rely on the warning.
			reassigned[f.Number] = before.TypeLabel() != f.TypeLabel()
		case before.TypeLabel() != f.TypeLabel():
			reassigned[f.Number] = true
			w.warn(numberReused, at, w.reuseExample, w.sides.Retyped(at)+".")
		default:
			w.warn(renamed, at, nil, w.sides.Retyped(at)+"; if it is a different field, it needs a new number.")
		}
		switch at := step(sameName, f); {
		case sameName == nil:
		case newReserved.Holds(sameName.Number):
			// The reservation shows that the author meant to start a new field.
			message := w.describeMove(at) + " and kept its name, so it is a new field in binary records but the same in JSON."
			w.warn(nameNotReserved, at, nil, message)
		default:
			moved = append(moved, at)
		}
	}
	w.warnShifted(moved, displaced)
	return reassigned
}

// describeMove says how the number of a step's field changed, as a sentence without its full stop.
func (w *walker) describeMove(step diff.Step) string {
	old, changed := diff.OldNew(w.sides, step.WriterField, step.ReaderField)
	return fmt.Sprintf("%s moved from the number %d to %d", w.sides.Name(step), old.Number, changed.Number)
}

// reuseExample finds a record whose value arrives in a different field, or is lost on the way.
func (w *walker) reuseExample(step diff.Step) *compat.Example {
	if brokenRule(step.WriterField, step.ReaderField) != nil {
		return w.examples.Field(step)
	}
	return w.examples.Misplaced(step)
}

// warnShifted gives one warning for all the fields of a message that have moved to another
// number, or have taken the number of one that moved. The warnings about each are folded into it.
func (w *walker) warnShifted(moved, displaced []diff.Step) {
	first := len(w.warnings)
	var names []string
	for _, step := range moved {
		w.warn(renumbered, step, w.examples.Field, w.describeMove(step)+", so its values are not found across the change.")
		names = append(names, step.Field().Name)
	}
	for _, step := range displaced {
		w.warn(numberReused, step, w.reuseExample, w.sides.Retyped(step)+".")
	}
	if len(w.warnings) <= first+1 {
		return
	}
	lead := &w.warnings[first]
	for _, folded := range slices.Backward(w.warnings[first+1:]) {
		folded.Folded = lead.Folded
		lead.Folded = &folded
	}
	if len(names) > 1 {
		lead.Message += " The fields that moved are " + listSome(names, ", ") + "."
	}
	if len(displaced) > 0 && lead.ID == renumbered.ID {
		lead.Message += " " + w.sides.Retyped(displaced[0]) + "."
	}
	w.warnings = w.warnings[:first+1]
}
