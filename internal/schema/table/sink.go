package table

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// Iceberg's Kafka Connect sink, with evolve-schema-enabled, looks at each record's fields by
// their exact names. It adds an optional column for a new name, makes a column optional when its
// field is, and widens an int or float field. It changes nothing else, and converts each value
// to the type that the column has.

// matchAsSink is [matchColumns] for a sink. It matches by name alone, and gives the struct
// a copy of each column whose field is gone, since the sink drops none.
func (e *evolution) matchAsSink(before, after *column) map[*column]*column {
	renamedTo := map[*column]*column{}
	for c, origin := range matchColumns(before.withFields(), after.withFields()) {
		if c.Name != origin.Name {
			renamedTo[origin] = c
		}
	}

	origins := map[*column]*column{}
	names := childrenBy(after, byFoldedName)
	for _, old := range before.Children {
		if renamed := renamedTo[old]; renamed != nil {
			e.addChange(changeRename, after, old, renamed)
		}
		c := names[fold(old.Name)]
		if c == nil {
			if !old.leftBehind && renamedTo[old] == nil {
				e.addChange(changeDrop, after, old, nil)
			}
			c = e.copyColumn(old)
			c.leftBehind = true
			c.Required = false // The sink can go on only once somebody has made it so.
			after.Children = append(after.Children, c)
		}
		if c.Name == old.Name {
			origins[c] = old
		}
	}
	return origins
}

// withFields is a struct with only those children that still have a field.
func (c *column) withFields() *column {
	children := slices.DeleteFunc(slices.Clone(c.Children), func(child *column) bool { return child.leftBehind })
	return &column{Children: children}
}

// copyColumn copies a column with all that is inside it, for the next version to write into.
func (e *evolution) copyColumn(c *column) *column {
	e.budget.Spend(stepsPerColumn)
	copied := *c
	copied.shapes = nil
	copied.Children = make([]*column, len(c.Children))
	for i, child := range c.Children {
		copied.Children[i] = e.copyColumn(child)
	}
	return &copied
}

// widenDecimals gives the decimals in a new column the precision that the sink gives them all.
func widenDecimals(c *column) {
	if c.Type.Kind == decimal {
		c.Type.Precision = maxPrecision
	}
	for _, child := range c.Children {
		widenDecimals(child)
	}
}

// holds reports whether a column's type has room for every value of a narrower type.
func holds(wide, narrow columnType) bool {
	if wide.Kind == decimal && narrow.Kind == decimal {
		return wide.Scale >= narrow.Scale && wholeDigits(wide) >= wholeDigits(narrow)
	}
	return isTwiceAsWide(wide, narrow)
}

func isTwiceAsWide(wide, narrow columnType) bool {
	return wide.Kind == long && narrow.Kind == integer || wide.Kind == double && narrow.Kind == float
}

// sinkConverts reports whether a sink stores the values of a field's new type as they are.
// It widens only a struct's fields: a long in a list of ints loses its upper half.
func sinkConverts(c change) bool {
	widens := c.parent.Type.Kind == record && isTwiceAsWide(c.after.Type, c.before.Type)
	return widens || holds(c.before.Type, c.after.Type)
}

// sinkAltersTable reports whether a sink has to alter the table for a change. It looks for such
// changes once for each record, and not inside a column that it is about to make optional.
func (f Format) sinkAltersTable(c change) bool {
	return c.kind == changeAdd || c.kind == changeType || c.kind == changeOptional && f.requires(c.before)
}

// sinkRefuses is [Format.refuses] for a table that a sink changes.
func (f Format) sinkRefuses(c change) (compat.Finding, bool) {
	before, after := c.before, c.after
	switch c.kind {
	case changeAdd, changeRequired:
		// The column is optional, whatever the field is.
	case changeDrop:
		if f.requires(before) {
			gone := &column{path: before.path, position: c.parent.position}
			return finding(sinkStops, gone, "is gone but stays required in the table. %s would stop.", f.title), true
		}
	case changeOptional:
		if c.parent.isCollection() && f.requires(before) {
			return finding(sinkStops, after, "may be null but stays required in the table. %s would stop.", f.title), true
		}
	case changeHidden:
		return finding(sinkMisses, after,
			"becomes optional and changes inside at once. %s would write the first such record with the old columns.", f.title), true
	case changeRename:
		if f.requires(before) {
			return finding(sinkStops, after,
				"was called %.80q, which stays required in the table. %s would stop.", before.Name, f.title), true
		}
		return finding(sinkSplits, after, "was called %.80q. %s would start a second column.", before.Name, f.title), true
	case changeNameReuse:
		return finding(nameClash, after, "differs from the table's %.80q only in letter case.", before.Name), true
	case changeType:
		if !f.converts(c) {
			return finding(typeChanged, after, "changes from %s to %s. %s keeps the old type, so it would stop or alter values.",
				f.displayName(before.Type), f.displayName(after.Type), f.title), true
		}
	default:
		return f.tableRefuses(c)
	}
	return compat.Finding{}, false
}
