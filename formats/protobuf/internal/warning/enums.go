package warning

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// checkDeclaredEnums compares the enums that have the same name in two scopes.
func (w *walker) checkDeclaredEnums(writer, reader *tree.Scope) {
	if len(writer.Enums) == 0 {
		return
	}
	byName := map[string]*tree.Enum{}
	for _, e := range reader.Enums {
		byName[e.Name] = e
	}
	for _, we := range writer.Enums {
		if re := byName[we.Name]; re != nil && w.firstVisit(we, re) {
			old, changed := diff.OldNew(w.sides, we, re)
			at := spot{path: changed.Path()}
			if !changed.File.Referenced {
				at.position = changed.Position()
			}
			w.checkEnumValues(at, old, changed)
		}
	}
}

// firstVisit reports whether two enums have yet to be compared, and pays for the comparison.
func (w *walker) firstVisit(writer, reader *tree.Enum) bool {
	key := [2]*tree.Enum{writer, reader}
	if writer == reader || w.enums[key] {
		return false
	}
	w.enums[key] = true
	return w.budget.Spend(len(writer.Values) + len(reader.Values))
}

// checkEnumField compares the enums that two fields hold. It warns once for each pair of enums,
// at the first field that holds them.
func (w *walker) checkEnumField(step diff.Step, writer, reader *tree.Enum) {
	if !w.firstVisit(writer, reader) {
		return
	}
	old, changed := diff.OldNew(w.sides, writer, reader)
	if sameType(tree.Type{Enum: old}, tree.Type{Enum: changed}) {
		w.checkEnumValues(w.spotOf(step), old, changed)
		return
	}
	numbers := numbersByName(changed)
	for _, value := range old.Values {
		if number, kept := numbers[value.Name]; kept && number == value.Number {
			continue
		}
		meaning := "has no name"
		if name := changed.Names()[value.Number]; name != "" {
			meaning = "is " + diff.Shorten(name)
		}
		message := fmt.Sprintf("%s. The value %d was %s and now %s.", w.sides.Retyped(step), value.Number, diff.Shorten(value.Name), meaning)
		w.warn(enumSwapped, step, nil, message)
		return
	}
	// An enum that has only moved to another scope or package is the same to every reader.
	if old.Name != changed.Name {
		w.warnReadable(step)
	}
}

// numbersByName indexes the numbers of an enum's values by their names.
func numbersByName(e *tree.Enum) map[string]int32 {
	numbers := make(map[string]int32, len(e.Values))
	for _, value := range e.Values {
		numbers[value.Name] = value.Number
	}
	return numbers
}

// checkEnumValues compares two versions of an enum, and gives at most one warning of each kind.
func (w *walker) checkEnumValues(at spot, old, changed *tree.Enum) {
	oldNumbers, newNumbers := numbersByName(old), numbersByName(changed)
	newNames := changed.Names()
	var renumbered, renamed []string
	var removed []member
	for _, value := range old.Values {
		number, nameKept := newNumbers[value.Name]
		successor := newNames[value.Number]
		successorWas, successorIsOld := oldNumbers[successor]
		switch {
		case nameKept && number == value.Number:
		case nameKept:
			renumbered = append(renumbered, fmt.Sprintf("%s moved from the number %d to %d", value.Name, value.Number, number))
		case successor == "":
			removed = append(removed, member{name: value.Name, number: value.Number})
		case successorIsOld && successorWas != value.Number:
			// Another value has moved here, which is reported as its renumbering.
		default:
			renamed = append(renamed, fmt.Sprintf("the number %d was %s and is now %s", value.Number, value.Name, successor))
		}
	}
	oldReserved := tree.NewNumberSet(old.Reserved)
	var reused []string
	var reusedNumbers []int32
	for _, value := range changed.Values {
		if oldReserved.Holds(value.Number) {
			reused = append(reused, fmt.Sprintf("%s has the number %d, which the old schema reserves", value.Name, value.Number))
			reusedNumbers = append(reusedNumbers, value.Number)
		}
	}
	report := func(rule *compat.Rule, changes []string) {
		if len(changes) > 0 {
			w.add(rule, at, fmt.Sprintf("In the enum %s, %s.", diff.Shorten(changed.Path()), listSome(changes, "; ")))
		}
	}
	report(symbolRenumbered, renumbered)
	report(symbolRenamed, renamed)
	report(symbolNumberReused, reused)

	owner := reserver{spot: at, title: "The enum " + diff.Shorten(changed.Path()), before: old.Reserved, after: changed.Reserved}
	if !changed.File.Referenced {
		w.checkReserved(owner, removed, symbolRemoved)
		w.checkReleased(owner, reusedNumbers)
	} else if w.sides.NewReads {
		// Only the referenced file can reserve, so only the harm to this schema's records is reported.
		newReserved := tree.NewNumberSet(changed.Reserved)
		w.checkReserved(owner, slices.DeleteFunc(removed, func(m member) bool { return newReserved.Holds(m.number) }), symbolRemoved)
	}
}
