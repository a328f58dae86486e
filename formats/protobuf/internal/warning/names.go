package warning

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// checkNamesAndNumbers warns about fields that were renamed or renumbered, and about numbers
// that are used again.
func (w *walker) checkNamesAndNumbers(v *visit) {
	old, changed := diff.OldNew(w.sides, v.Writer, v.Reader)
	step := func(before, after *tree.Field) diff.Step {
		writer, reader := diff.OldNew(w.sides, before, after)
		return diff.Step{Pair: &v.Pair, WriterField: writer, ReaderField: reader}
	}
	var oldNames, newNames map[string]*tree.Field
	var oldReserved, newReserved tree.NumberSet
	for _, f := range changed.Wire {
		before := old.Wire.Get(f.Number)
		if before != nil && before.Name == f.Name {
			continue
		}
		// Most messages have no such field, so the indexes are built on first use.
		if oldNames == nil {
			oldNames, newNames = old.Wire.ByName(), changed.Wire.ByName()
			oldReserved, newReserved = tree.NewNumberSet(old.Reserved), tree.NewNumberSet(changed.Reserved)
			w.budget.Spend(len(old.Wire) + len(changed.Wire) + len(oldReserved) + len(newReserved))
		}
		if before != nil {
			nameMoved := oldNames[f.Name] != nil || newNames[before.Name] != nil
			w.checkRenamed(step(before, f), nameMoved)
		} else if at := step(nil, f); oldReserved.Holds(f.Number) {
			message := fmt.Sprintf("%s has the number %d, which the old schema reserves.", w.sides.Name(at), f.Number)
			w.warn(numberReused, at, nil, message)
		}
		if sameName := oldNames[f.Name]; sameName != nil && !newReserved.Holds(sameName.Number) {
			at := step(sameName, f)
			message := fmt.Sprintf("%s moved from the number %d to %d, so its values are not found across the change.",
				w.sides.Name(at), sameName.Number, f.Number)
			w.warn(renumbered, at, w.examples.Field, message)
		}
	}
}

// checkRenamed warns about two fields that share a number but not a name. They count as
// different fields if their types differ or if either name has moved to another number. A
// change only of case or underscores gets no warning.
func (w *walker) checkRenamed(step diff.Step, nameMoved bool) {
	fold := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	switch {
	case nameMoved || step.WriterField.TypeLabel() != step.ReaderField.TypeLabel():
		findExample := w.examples.Misplaced
		if brokenRule(step.WriterField, step.ReaderField) != nil {
			findExample = w.examples.Field
		}
		w.warn(numberReused, step, findExample, w.sides.Retyped(step)+".")
	case fold(step.WriterField.Name) != fold(step.ReaderField.Name):
		w.warn(renamed, step, nil, w.sides.Retyped(step)+"; if it is a different field, it needs a new number.")
	}
}

// checkEnums warns about an enum value that was renumbered or removed. It warns once for each
// pair of enums, at the first field that holds them.
func (w *walker) checkEnums(step diff.Step, writer, reader *tree.Enum) {
	sameValue := func(a, b tree.EnumValue) bool { return a.Name == b.Name && a.Number == b.Number }
	key := [2]*tree.Enum{writer, reader}
	if w.enums[key] || !w.budget.Spend(len(writer.Values)+len(reader.Values)) {
		return
	}
	w.enums[key] = true
	old, changed := diff.OldNew(w.sides, writer, reader)
	onlyAppended := len(old.Values) <= len(changed.Values) &&
		slices.EqualFunc(old.Values, changed.Values[:len(old.Values)], sameValue)
	if onlyAppended {
		return
	}
	names := changed.Names()
	reserved := tree.NewNumberSet(changed.Reserved)
	numbers := map[string]int32{}
	for _, value := range changed.Values {
		numbers[value.Name] = value.Number
	}
	for _, value := range old.Values {
		name := diff.Shorten(old.Path() + "." + value.Name)
		if number, kept := numbers[value.Name]; kept && number != value.Number {
			message := fmt.Sprintf("The enum value %s moved from the number %d to %d.", name, value.Number, number)
			w.warn(symbolRenumbered, step, nil, message)
			return
		}
		if names[value.Number] == "" && w.sides.NewReads && !reserved.Holds(value.Number) {
			message := fmt.Sprintf("The enum value %s is gone, but old records may hold its number, %d.", name, value.Number)
			w.warn(symbolRemoved, step, nil, message)
			return
		}
	}
}
