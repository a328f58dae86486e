// Package compare finds what breaks when one Thrift schema reads the records of another.
//
// Records hold field ids, wire types and enum numbers, and no names. So types are paired by name
// only at the top. Below that they are paired by the ids of the fields that lead to them, whatever
// they are called. The walk is breadth first, and enters each pair of structs or enums once.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// maxPerRule bounds the changes that are listed for one rule, so that none can hide another.
const maxPerRule = 200

// Files lists the findings and the warnings of one direction. The only error is the budget's.
func Files(files Both[tree.File], direction compat.Direction, budget *compat.Budget) ([]Change, error) {
	w := walk{
		files:     files,
		direction: direction,
		budget:    budget,
		visited:   map[Both[tree.Type]]bool{},
		paired:    map[*tree.Type]bool{},
		counts:    map[*compat.Rule]int{},
		included:  typesOfIncludes(files.New),
	}
	w.records()
	w.namesakes()
	w.services()
	w.leftovers()
	w.typedefs()
	return w.changes, budget.Err()
}

type walk struct {
	files     Both[tree.File]
	direction compat.Direction
	budget    *compat.Budget

	// included has the structs and enums that the new schema includes, by name.
	included map[string]*tree.Type
	queue    []*Place
	visited  map[Both[tree.Type]]bool
	// paired has the structs and enums, old or new, that have been compared with any other.
	paired map[*tree.Type]bool

	changes []Change
	counts  map[*compat.Rule]int
}

// add lists a change. Its message may have "{reader}" and "{writer}" for the two schemas.
func (w *walk) add(change Change, format string, args ...any) {
	w.counts[change.Rule]++
	if w.counts[change.Rule] > maxPerRule {
		return
	}
	if change.At != nil {
		change.Path = change.At.path()
		change.Position = cmp.Or(change.Position, change.At.position)
		change.Method = change.At.Method
	}
	names := Both[string]{Old: new("the old schema"), New: new("the new schema")}
	format = strings.ReplaceAll(format, "{reader}", *names.Reader(w.direction))
	format = strings.ReplaceAll(format, "{writer}", *names.Writer(w.direction))
	change.Message = change.Path + " " + fmt.Sprintf(format, args...)
	w.changes = append(w.changes, change)
}

// report lists a change at a place. The message goes on from the place's path.
func (w *walk) report(rule *compat.Rule, at *Place, format string, args ...any) {
	w.add(Change{Rule: rule, At: at}, format, args...)
}

func typesOfIncludes(file *tree.File) map[string]*tree.Type {
	types := map[string]*tree.Type{}
	for _, included := range slices.Backward(file.Includes) {
		for _, t := range slices.Concat(included.Structs, included.Enums) {
			types[t.Name] = t
		}
	}
	return types
}

// namesake finds the new version of an old struct or enum by its name. That may now be
// a typedef's, or the type may have moved to an included file.
func (w *walk) namesake(old *tree.Type) *tree.Type {
	if t := cmp.Or(w.files.New.Type(old.Name), w.included[old.Name]); t != nil && t.Kind == old.Kind {
		return t
	}
	return nil
}

// top compares two types that can each be a whole record, with all that they hold.
func (w *walk) top(at *Place) {
	at.position = cmp.Or(at.Types.New.Position, at.position)
	w.named(at)
	for len(w.queue) > 0 && w.budget.Err() == nil {
		next := w.queue[0]
		w.queue = w.queue[1:]
		if next.Types.Old.Kind == tree.Enum {
			w.enums(next)
		} else {
			w.structs(next)
		}
	}
}

func topOf(old, changed *tree.Type) *Place {
	return &Place{Types: Both[tree.Type]{Old: old, New: changed}}
}

// records starts at the struct that messages hold, so that paths start there where they can.
func (w *walk) records() {
	old, changed := w.files.Old.Record, w.files.New.Record
	if old == nil || changed == nil {
		return
	}
	namesake := w.namesake(old)
	renamed := namesake == nil && w.files.Old.Type(changed.Name) == nil
	bothMarked := old.IsMarkedRecord() && changed.IsMarkedRecord()
	if namesake == changed || renamed || bothMarked {
		w.top(topOf(old, changed))
		return
	}
	at := topOf(old, changed)
	at.position = changed.Position
	w.report(recordChanged, at, "is now taken for the schema's record, in place of %s.", old.Label)
}

// namesakes compares the structs and enums that have kept their names, the outermost first.
func (w *walk) namesakes() {
	for _, nested := range []bool{false, true} {
		for _, old := range w.files.Old.Structs {
			if changed := w.namesake(old); changed != nil && old.Nested == nested {
				w.top(topOf(old, changed))
			}
		}
	}
	for _, old := range w.files.Old.Enums {
		if changed := w.namesake(old); changed != nil {
			w.top(topOf(old, changed))
		}
	}
}

// leftovers deals with the old types that nothing has led to. A struct was renamed if a new one
// has the same ids and names of fields.
func (w *walk) leftovers() {
	added := map[string]*tree.Type{}
	for _, t := range w.files.New.Structs {
		if !w.paired[t] && len(t.Fields) > 0 {
			added[signature(t)] = t
		}
	}
	for _, old := range w.files.Old.Structs {
		if !w.paired[old] && added[signature(old)] != nil {
			w.top(topOf(old, added[signature(old)]))
		}
	}
	for _, old := range slices.Concat(w.files.Old.Structs, w.files.Old.Enums) {
		standsAlone := old.Kind == tree.Struct && (!old.Nested || old == w.files.Old.Record)
		switch {
		case w.paired[old]:
		case standsAlone && w.direction == compat.NewReadsOld:
			w.report(StructRemoved, topOf(old, nil), "is not in the new schema, which therefore cannot read its records.")
		default:
			w.report(typeRemoved, topOf(old, nil), "is not in the new schema.")
		}
	}
}

func signature(t *tree.Type) string {
	fields := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		fields[i] = fmt.Sprint(f.ID, ":", f.Name)
	}
	slices.Sort(fields)
	return strings.Join(fields, " ")
}

func (w *walk) typedefs() {
	for _, old := range w.files.Old.Typedefs {
		w.budget.Spend(len(old.Type.Label))
		changed := cmp.Or(w.files.New.Type(old.Name), w.included[old.Name])
		if changed == nil {
			w.add(Change{Rule: typeRemoved, Path: old.Name}, "is not in the new schema.")
		} else if !tree.SameOnWire(old.Type, changed) {
			change := Change{Rule: typedefChanged, Path: old.Name}
			if definition := w.files.New.Definition(old.Name); definition != nil {
				change.Position = definition.Position
			}
			w.add(change, "stood for %s, and now stands for %s.", old.Type.Label, changed.Label)
		}
	}
}

// named queues two structs or two enums, unless they have met before.
func (w *walk) named(at *Place) {
	old, changed := at.Types.Old, at.Types.New
	if old.Name != changed.Name && at.Parent != nil && w.namesake(old) != nil && w.namesake(old) != changed {
		w.report(typeChanged, at, "was %s, and is now %s.", old.Label, changed.Label)
	}
	if w.visited[at.Types] {
		return
	}
	w.visited[at.Types] = true
	w.paired[old] = true
	w.paired[changed] = true
	// From here on, a change is shown at the type's own definition if the new text has that.
	inner := *at
	inner.position = cmp.Or(changed.Position, at.position)
	if at.Parent != nil {
		inner.Method = Both[tree.Method]{}
	}
	if old.Name != changed.Name && w.namesake(old) == nil {
		w.add(Change{Rule: typeRenamed, Path: changed.Label, Position: inner.position}, "was called %s.", old.Label)
	}
	w.queue = append(w.queue, &inner)
}
