package hazard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// identities looks for names and numbers that have parted.
func (w *walker) identities(v *visit) {
	old, changed := diff.OldNew(w.sides, v.Writer, v.Reader)
	step := func(before, after *tree.Field) diff.Step {
		writer, reader := diff.OldNew(w.sides, before, after)
		return diff.Step{Pair: &v.Pair, W: writer, R: reader}
	}
	var oldNames, newNames map[string]*tree.Field
	var oldReserved, newReserved tree.NumberSet
	for _, f := range changed.Wire {
		before := old.Wire.Get(f.Number)
		if before != nil && before.Name == f.Name {
			continue
		}
		if oldNames == nil {
			oldNames, newNames = old.Wire.ByName(), changed.Wire.ByName()
			oldReserved, newReserved = tree.NewNumberSet(old.Reserved), tree.NewNumberSet(changed.Reserved)
			w.budget.Spend(len(old.Wire) + len(changed.Wire) + len(oldReserved) + len(newReserved))
		}
		if before != nil {
			w.otherName(step(before, f), oldNames[f.Name] != nil || newNames[before.Name] != nil)
		} else if at := step(nil, f); oldReserved.Holds(f.Number) {
			w.warn(numberReused, at, nil, fmt.Sprintf("%s has the number %d, which the old schema reserves.", w.sides.Name(at), f.Number))
		}
		if namesake := oldNames[f.Name]; namesake != nil && !newReserved.Holds(namesake.Number) {
			at := step(namesake, f)
			w.warn(renumbered, at, w.prover.Field, fmt.Sprintf("%s moved from the number %d to %d, so its values are not found across the change.",
				w.sides.Name(at), namesake.Number, f.Number))
		}
	}
}

// otherName takes two fields of one number. If one of their names has moved to
// another number, they are surely different fields.
func (w *walker) otherName(step diff.Step, moved bool) {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	switch {
	case moved || step.W.TypeLabel() != step.R.TypeLabel():
		example := w.prover.Misplaced
		if broken(step.W, step.R) != nil {
			example = w.prover.Field
		}
		w.warn(numberReused, step, example, w.sides.Retyped(step)+".")
	case plain(step.W.Name) != plain(step.R.Name):
		w.warn(renamed, step, nil, w.sides.Retyped(step)+"; if it is a different field, it needs a new number.")
	}
}

// enum warns once for each pair of enums, at the first field that has them.
func (w *walker) enum(step diff.Step, writer, reader *tree.Enum) {
	sameValue := func(a, b tree.EnumValue) bool { return a.Name == b.Name && a.Number == b.Number }
	key := [2]*tree.Enum{writer, reader}
	if w.enums[key] || !w.budget.Spend(len(writer.Values)+len(reader.Values)) {
		return
	}
	w.enums[key] = true
	old, changed := diff.OldNew(w.sides, writer, reader)
	if len(old.Values) <= len(changed.Values) && slices.EqualFunc(old.Values, changed.Values[:len(old.Values)], sameValue) {
		return
	}
	names, numbers, reserved := changed.Names(), map[string]int32{}, tree.NewNumberSet(changed.Reserved)
	for _, value := range changed.Values {
		numbers[value.Name] = value.Number
	}
	for _, value := range old.Values {
		name := diff.Shorten(old.Path() + "." + value.Name)
		if number, kept := numbers[value.Name]; kept && number != value.Number {
			w.warn(symbolRenumbered, step, nil, fmt.Sprintf("The enum value %s moved from the number %d to %d.", name, value.Number, number))
			return
		}
		if names[value.Number] == "" && w.sides.NewReads && !reserved.Holds(value.Number) {
			w.warn(symbolRemoved, step, nil, fmt.Sprintf("The enum value %s is gone, but old records may hold its number, %d.", name, value.Number))
			return
		}
	}
}
