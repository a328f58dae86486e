// Package compare finds what breaks when one Thrift schema reads the records of another.
//
// Records hold field ids, wire types and enum numbers, and no names. So types are paired by name
// only at the top. Below that they are paired by the ids of the fields that lead to them, whatever
// they are called. The walk is breadth first, and enters each pair of structs or enums once.
package compare

import (
	"cmp"
	"fmt"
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
	w.typedefs()
	w.leftovers()
	return w.changes, budget.Err()
}

type walk struct {
	files     Both[tree.File]
	direction compat.Direction
	budget    *compat.Budget

	// included has the structs and enums that the new schema includes, by name and by label.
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

// named queues two structs or two enums, unless they have met before.
func (w *walk) named(at *Place) {
	old, changed := at.Types.Old, at.Types.New
	swapped := old.Name != changed.Name && at.Parent != nil && w.namesake(old) != nil && w.namesake(old) != changed
	if swapped {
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
	inner.swapped = swapped
	inner.position = cmp.Or(changed.Position, at.position)
	if at.Parent != nil {
		inner.Method = Both[tree.Method]{}
	}
	if old.Name != changed.Name && w.namesake(old) == nil {
		w.add(Change{Rule: typeRenamed, Path: changed.Label, Position: inner.position}, "was called %s.", old.Label)
	}
	w.queue = append(w.queue, &inner)
}
