package table

import "github.com/schemaregistry/schema-registry/internal/schema/diff"

// matchColumns maps each field of a struct to the earlier column that it continues.
// A new field has no entry. Fields match by number if the earlier ones all have a
// number, and otherwise by name. Those that are left over then match by alias.
//
// Column ids follow from this order, so a change to it renumbers users' tables.
func matchColumns(before, after *column) map[*column]*column {
	numbers := childrenBy(before, byNumber)
	allNumbered := numbers[0] == nil
	// Both rules find an earlier column by its name, which is unique in a struct. A
	// numbered field never falls back on its own name: a new number is a new column.
	numberOrName := diff.MatchRule[*column]{
		Before: byName,
		After: func(c *column) []string {
			if c.Number == 0 || !allNumbered {
				return []string{c.Name}
			}
			if origin := numbers[c.Number]; origin != nil {
				return []string{origin.Name}
			}
			return nil
		},
	}
	alias := diff.MatchRule[*column]{
		Before: byName,
		After:  func(c *column) []string { return c.Aliases },
	}

	origins := make(map[*column]*column, len(after.Children))
	for origin, c := range diff.Match(before.Children, after.Children, numberOrName, alias) {
		if origin != nil && c != nil {
			origins[*c] = *origin
		}
	}
	return origins
}
