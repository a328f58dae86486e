package warning

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// maxListed bounds the names or changes that one warning lists.
const maxListed = 5

// member is a field or an enum value.
type member struct {
	name   string
	number int32
}

// reserver is a message or an enum, with its reserved statements in the old and the new schema.
type reserver struct {
	spot
	// title names it at the start of a sentence.
	title         string
	before, after []tree.Ranges
}

// listSome joins the first few items, and counts the rest.
func listSome(items []string, separator string) string {
	var shown []string
	for _, item := range items[:min(len(items), maxListed)] {
		shown = append(shown, diff.Shorten(item))
	}
	if len(items) > maxListed {
		shown = append(shown, fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	return strings.Join(shown, separator)
}

// checkRemovedFields warns about the numbers and names that a message leaves free for reuse. A
// referenced message is left to the check of its own file, which alone can reserve them.
func (w *walker) checkRemovedFields(v *visit) {
	old, changed := diff.OldNew(w.sides, v.Writer, v.Reader)
	if changed.File.Referenced || !inSameMessage(diff.Step{Pair: &v.Pair}) {
		return
	}
	var removed []member
	for _, f := range old.Wire {
		// A field that has been renumbered or is refused has been reported.
		if changed.Wire.Get(f.Number) == nil && f.Extend == nil && !w.refused[f] && !w.warned[f] {
			removed = append(removed, member{name: f.Name, number: f.Number})
		}
	}
	if len(removed)+len(old.Reserved) == 0 {
		return
	}
	owner := reserver{
		spot:   spot{path: changed.Path(), position: changed.Position()},
		title:  diff.Shorten(changed.Path()),
		before: old.Reserved,
		after:  changed.Reserved,
	}
	w.checkReserved(owner, removed, fieldRemoved)
	var used []int32
	for _, f := range changed.Wire {
		used = append(used, f.Number)
	}
	w.checkReleased(owner, used)
}

// checkReserved warns about removed members whose numbers are not reserved, under the given
// rule, and about those whose names alone are not.
func (w *walker) checkReserved(owner reserver, removed []member, rule *compat.Rule) {
	if len(removed) == 0 {
		return
	}
	numbers, names := tree.NewNumberSet(owner.after), tree.ReservedNames(owner.after)
	var gone, freeNames []string
	for _, m := range removed {
		switch {
		case !numbers.Holds(m.number):
			gone = append(gone, fmt.Sprintf("%s = %d", m.name, m.number))
		case !names[m.name]:
			freeNames = append(freeNames, strconv.Quote(m.name))
		}
	}
	if len(gone) > 0 {
		w.add(rule, owner.spot, fmt.Sprintf("%s no longer has %s, which old records may hold. Reserve each number and name.",
			owner.title, listSome(gone, ", ")))
	}
	if len(freeNames) > 0 {
		w.add(nameNotReserved, owner.spot, fmt.Sprintf("%s reserves the number of %s but not the name, which JSON records use.",
			owner.title, listSome(freeNames, ", ")))
	}
}

// checkReleased warns about the numbers and names that are no longer reserved. It leaves out the
// numbers that are used again, since those have a warning of their own.
func (w *walker) checkReleased(owner reserver, used []int32) {
	if len(owner.before) == 0 {
		return
	}
	var inUse tree.Ranges
	for _, number := range used {
		inUse.Items = append(inUse.Items, tree.Numbers(number, number))
	}
	numbers := tree.NewNumberSet(append(slices.Clip(owner.after), inUse))
	names := tree.ReservedNames(owner.after)
	var released []string
	for _, statement := range owner.before {
		w.budget.Spend(len(statement.Items))
		for _, item := range statement.Items {
			end, found := numbers.Find(item.From)
			kept := found && end >= item.To
			if item.Kind == tree.OneName {
				kept = names[item.Name]
			}
			if !kept {
				printed := text.PrintReserved(tree.Ranges{Items: []tree.Range{item}})
				released = append(released, strings.TrimSuffix(strings.TrimPrefix(printed, "reserved "), ";"))
			}
		}
	}
	if len(released) > 0 {
		w.add(reservationRemoved, owner.spot, fmt.Sprintf("%s no longer reserves %s.", owner.title, listSome(released, ", ")))
	}
}
