package table

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"github.com/schemaregistry/schema-registry/compat"
)

// state is a table at one version: an outline whose columns have ids. The zero
// value stands for no table.
type state struct {
	root *column
	// lastID is the highest column id used so far, by this version or an earlier one.
	lastID  int
	version int
}

func (t state) exists() bool { return t.root != nil }

// evolve makes an outline the next version of the table, and lists what changes.
// It writes the ids into the outline, and leaves t as it is.
func (t state) evolve(outline *column, version int, f Format, budget *compat.Budget) (state, []change) {
	e := evolution{format: f, family: f.family(), budget: budget, lastID: t.lastID}
	if t.exists() {
		e.inherit(t.root, outline)
		e.findMoves()
	} else {
		e.numberChildren(outline)
	}
	return state{root: outline, lastID: e.lastID, version: version}, e.changes
}

// evolution is the work of one call of [state.evolve].
type evolution struct {
	format Format
	// family lists the formats that must all end up with the same ids.
	family  []Format
	budget  *compat.Budget
	lastID  int
	changes []change
}

func (e *evolution) nextID() int {
	e.lastID++
	return e.lastID
}

func (e *evolution) addChange(kind changeKind, parent, before, after *column) {
	e.changes = append(e.changes, change{kind: kind, parent: parent, before: before, after: after})
}

// numberChildren gives ids to everything inside a new column, in Iceberg's order:
// first its children, then what is inside each of them.
func (e *evolution) numberChildren(c *column) {
	for _, child := range c.Children {
		child.id = e.nextID()
	}
	for _, child := range c.Children {
		e.numberChildren(child)
	}
}

// inherit gives a column the id and the past of the column that it continues, and
// then evolves its children.
func (e *evolution) inherit(before, after *column) {
	after.lineage = before.lineage
	after.mayHoldNulls = before.mayHoldNulls || !before.Required
	if before.Type != after.Type {
		after.earlierTypes = append(slices.Clip(before.earlierTypes), before.Type)
	}
	dateToTimestamp := before.Type.Kind == date && after.Type.Kind == timestamp
	if dateToTimestamp && before.initialDefault != "" {
		after.initialDefault = strings.TrimSuffix(before.initialDefault, `"`) + `T00:00:00"`
	}
	if after.Type.Kind == record {
		e.evolveStruct(before, after)
		return
	}
	for i, child := range after.Children {
		e.evolveColumn(after, before.Children[i], child)
	}
}

// evolveColumn records how a column that keeps its id has changed.
func (e *evolution) evolveColumn(parent, before, after *column) {
	if before.Name != after.Name {
		e.addChange(changeRename, parent, before, after)
	}
	if e.format.has(sinkFed) && holds(before.Type, after.Type) {
		after.Type = before.Type // A sink writes the narrower values into the column as it is.
	}
	if before.Type != after.Type {
		e.addChange(changeType, parent, before, after)
	}
	bothHaveUnits := before.Digits != 0 && after.Digits != 0
	if bothHaveUnits && before.Digits != after.Digits {
		e.addChange(changeUnit, parent, before, after)
	}
	if after.Required && !before.Required {
		e.addChange(changeRequired, parent, before, after)
	}
	becomesOptional := before.Required && !after.Required
	if becomesOptional {
		e.addChange(changeOptional, parent, before, after)
	}
	firstInside := len(e.changes)
	e.inherit(before, after)
	if becomesOptional && e.format.has(sinkFed) && e.format.requires(before) {
		if slices.ContainsFunc(e.changes[firstInside:], e.format.sinkAltersTable) {
			e.addChange(changeHidden, parent, before, after)
		}
	}
}

// evolveStruct evolves the fields of a struct. New fields get their ids before
// anything inside the kept fields does, as they would from the ALTER statements.
func (e *evolution) evolveStruct(before, after *column) {
	match := matchColumns
	if e.format.has(sinkFed) {
		match = e.matchAsSink
	}
	origins := match(before, after)
	rememberFormerNames(before, after)
	earlierNames := childrenBy(before, byFoldedName)
	matched := map[*column]bool{}
	for _, c := range after.Children {
		origin := origins[c]
		matched[origin] = true

		namesake := earlierNames[fold(c.Name)]
		if namesake == nil {
			namesake = before.formerColumn(fold(c.Name))
		}
		if namesake != nil && (origin == nil || namesake.id != origin.id) {
			e.addChange(changeNameReuse, after, namesake, c)
		}

		if origin == nil {
			e.addChange(changeAdd, after, nil, c)
			e.add(c)
		} else if retyped, found := e.impossibleTypeChange(after, origin, c); found {
			// The field gets a new column, so that no id ever stands for both types.
			e.changes = append(e.changes, retyped)
			delete(origins, c)
			e.add(c)
		}
	}
	for _, c := range before.Children {
		if !matched[c] {
			e.addChange(changeDrop, after, c, nil)
		}
	}
	for _, c := range after.Children {
		if origin := origins[c]; origin != nil {
			e.evolveColumn(after, origin, c)
		}
	}
}

// add numbers a new column. The rows written so far read as its default, or as null.
func (e *evolution) add(c *column) {
	c.id = e.nextID()
	c.initialDefault = c.Default
	c.mayHoldNulls = c.Default == ""
	e.numberChildren(c)
	if e.format.has(sinkFed) {
		widenDecimals(c)
	}
}

// impossibleTypeChange finds the first change of type, in a column or in its elements,
// keys and values, that no format of the family can make.
func (e *evolution) impossibleTypeChange(parent, before, after *column) (change, bool) {
	own := change{kind: changeType, parent: parent, before: before, after: after}
	if !slices.ContainsFunc(e.family, func(f Format) bool { return f.converts(own) }) {
		return own, true
	}
	if after.isCollection() {
		for i, child := range after.Children {
			if retyped, found := e.impossibleTypeChange(after, before.Children[i], child); found {
				return retyped, true
			}
		}
	}
	return change{}, false
}

// rememberFormerNames notes the columns whose names a struct no longer has, so that a
// later version that reuses one of those names can be told.
func rememberFormerNames(before, after *column) {
	present := childrenBy(after, byFoldedName)
	gone := childrenBy(before, byFoldedName)
	maps.DeleteFunc(gone, func(name string, _ *column) bool { return present[name] != nil })
	if len(gone) == 0 {
		return
	}
	after.formerColumns = new(btree.Map[string, *column])
	if before.formerColumns != nil {
		after.formerColumns = before.formerColumns.Copy()
	}
	for name, c := range gone {
		after.formerColumns.Set(name, c)
	}
}

// findMoves records a move wherever a dropped field has the name and the type of a
// new field in another struct.
func (e *evolution) findMoves() {
	type nameAndType struct {
		name string
		typ  columnType
	}
	keyOf := func(c *column) nameAndType { return nameAndType{name: c.Name, typ: c.Type} }
	drops := map[nameAndType]change{}
	for _, c := range e.changes {
		if c.kind == changeDrop {
			drops[keyOf(c.before)] = c
		}
	}
	if len(drops) == 0 {
		return
	}

	// The field may have moved into a struct that is itself new.
	var search func(parent, c *column)
	search = func(parent, c *column) {
		drop, found := drops[keyOf(c)]
		if found && drop.parent != parent && parent.Type.Kind == record {
			e.addChange(changeMove, parent, drop.before, c)
		}
		for _, child := range c.Children {
			search(c, child)
		}
	}
	for _, c := range e.changes {
		if c.kind == changeAdd {
			search(c.parent, c.after)
		}
	}
}
