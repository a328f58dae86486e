package table

import (
	"maps"
	"slices"
	"strings"
)

// table is a numbered outline. The zero value is no table yet.
type table struct {
	root    *column
	lastID  int
	version int
}

type changeKind int

const (
	added changeKind = iota
	dropped
	renamed
	retyped
	// recounted is a time in another unit, and tightened a field that is no
	// longer optional.
	recounted
	tightened
	// returned is a name that an earlier column had.
	returned
	// moved is a column that is dropped here and added there.
	moved
)

// change is a difference between two versions that some format refuses.
type change struct {
	kind changeKind
	// before is nil for an added column, and after for a dropped one.
	before, after *column
	// parent is the column in the new version that the change happens in.
	parent *column
}

// key reports whether the change is to the key of a map.
func (c change) key() bool { return isKey(c.parent, c.after) }

func isKey(parent, c *column) bool { return parent.Type.Kind == mapping && parent.Children[0] == c }

// evolve numbers an outline in place, as the next version of a table that
// itself stays as it is.
func (t table) evolve(outline *column, version int, family []Format) (table, []change) {
	e := evolution{family: family, lastID: t.lastID}
	if t.root == nil {
		e.number(outline)
	} else {
		e.keep(t.root, outline)
		e.findMoves()
	}
	return table{root: outline, lastID: e.lastID, version: version}, e.changes
}

type evolution struct {
	family  []Format
	lastID  int
	changes []change
}

func (e *evolution) nextID() int {
	e.lastID++
	return e.lastID
}

func (e *evolution) note(kind changeKind, parent, before, after *column) {
	e.changes = append(e.changes, change{kind: kind, parent: parent, before: before, after: after})
}

// number gives ids to all below a new column in Iceberg's order: its children
// first, then what is below each.
func (e *evolution) number(c *column) {
	for _, child := range c.Children {
		child.id = e.nextID()
	}
	for _, child := range c.Children {
		e.number(child)
	}
}

// keep makes after the same column as before.
func (e *evolution) keep(before, after *column) {
	after.lineage = before.lineage
	after.loose = before.loose || !before.Required
	if before.Type != after.Type {
		after.earlier = append(slices.Clip(before.earlier), before.Type)
	}
	if before.Type.Kind == date && after.Type.Kind == timestamp && before.initial != "" {
		after.initial = strings.TrimSuffix(before.initial, `"`) + `T00:00:00"`
	}
	if after.Type.Kind == record {
		e.fields(before, after)
		return
	}
	for i, child := range after.Children {
		e.follow(after, before.Children[i], child)
	}
}

// follow notes how a kept column differs, and goes on below it.
func (e *evolution) follow(parent, before, after *column) {
	if before.Name != after.Name {
		e.note(renamed, parent, before, after)
	}
	if before.Type != after.Type {
		e.note(retyped, parent, before, after)
	}
	if before.Digits != after.Digits && before.Digits != 0 && after.Digits != 0 {
		e.note(recounted, parent, before, after)
	}
	if after.Required && !before.Required {
		e.note(tightened, parent, before, after)
	}
	e.keep(before, after)
}

// fields evolves a struct. Its new columns take their ids before any below its
// kept ones do, which is the order that the ALTER statements have too.
func (e *evolution) fields(before, after *column) {
	retire(before, after)
	origins, survives, names := match(before, after), map[*column]bool{}, index(before, byFoldedName)
	for _, c := range after.Children {
		origin, holder := origins[c], names[fold(c.Name)]
		if holder == nil {
			holder = before.retired[fold(c.Name)]
		}
		if holder != nil && holder != origin && (origin == nil || holder.id != origin.id) {
			e.note(returned, after, holder, c)
		}
		if survives[origin] = true; origin == nil {
			e.note(added, after, nil, c)
			e.add(c)
		} else if e.misfits(after, origin, c) {
			delete(origins, c)
			e.add(c)
		}
	}
	for _, c := range before.Children {
		if !survives[c] {
			e.note(dropped, after, c, nil)
		}
	}
	for _, c := range after.Children {
		if origin := origins[c]; origin != nil {
			e.follow(after, origin, c)
		}
	}
}

// add numbers a column that the rows so far have no value for.
func (e *evolution) add(c *column) {
	c.id, c.initial = e.nextID(), c.Default
	c.loose = c.Default == ""
	e.number(c)
}

// misfits notes a change of type that no format of the family can make. The
// field then gets a new column, so that no id ever stands for both types.
func (e *evolution) misfits(parent, before, after *column) bool {
	key := isKey(parent, after)
	if !slices.ContainsFunc(e.family, func(f Format) bool { return f.converts(before.Type, after.Type, key) }) {
		e.note(retyped, parent, before, after)
		return true
	}
	for i, child := range after.Children {
		if after.collection() && e.misfits(after, before.Children[i], child) {
			return true
		}
	}
	return false
}

// match finds the earlier column of each field: by number where both have one,
// else by name, else by an alias of a name that no other field has claimed.
func match(before, after *column) map[*column]*column {
	origins, claimed := make(map[*column]*column, len(after.Children)), map[*column]bool{}
	claim := func(c, origin *column) {
		if origin != nil && !claimed[origin] && origins[c] == nil {
			origins[c], claimed[origin] = origin, true
		}
	}
	numbers, names := index(before, byNumber), index(before, byName)
	for _, c := range after.Children {
		if c.Number != 0 && numbers[0] == nil {
			claim(c, numbers[c.Number])
		} else {
			claim(c, names[c.Name])
		}
	}
	for _, c := range after.Children {
		for _, alias := range c.Aliases {
			claim(c, names[alias])
		}
	}
	return origins
}

// retire remembers the names that a struct gives up.
func retire(before, after *column) {
	present, gone := index(after, byFoldedName), index(before, byFoldedName)
	maps.DeleteFunc(gone, func(name string, _ *column) bool { return present[name] != nil })
	if len(gone) > 0 {
		after.retired = make(map[string]*column, len(before.retired)+len(gone))
		maps.Copy(after.retired, before.retired)
		maps.Copy(after.retired, gone)
	}
}

// findMoves pairs a dropped field with a new one of its name and type in
// another struct.
func (e *evolution) findMoves() {
	type likeness struct {
		name string
		columnType
	}
	gone := map[likeness]change{}
	for _, c := range e.changes {
		if c.kind == dropped {
			gone[likeness{c.before.Name, c.before.Type}] = c
		}
	}
	var look func(parent, c *column)
	look = func(parent, c *column) {
		if drop, ok := gone[likeness{c.Name, c.Type}]; ok && drop.parent != parent && parent.Type.Kind == record {
			e.note(moved, parent, drop.before, c)
		}
		for _, child := range c.Children {
			look(c, child)
		}
	}
	for _, c := range e.changes {
		if c.kind == added && len(gone) > 0 {
			look(c.parent, c.after)
		}
	}
}
