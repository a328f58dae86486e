// Package diff lists how two schemas differ, field by field and in any format.
// It only describes: package compat decides whether a difference breaks anyone.
//
// It compares the schemas' descriptions (see [compat.Describe]), which are graphs with
// cycles and far more paths than nodes. So the walk is breadth first and enters each pair
// of types once. A difference in a shared type is reported once, with the paths to it.
//
// An empty list means that the normalized texts are equal. If they differ in something
// that no description holds, the list says where.
package diff

import (
	"iter"

	"github.com/schemaregistry/schema-registry/compat"
)

// Schemas lists how two schemas differ.
func Schemas(before, after compat.Schema) []Difference {
	return Through(before, func(func(compat.Schema) bool) {}, after)
}

// Through is [Schemas] for two versions with others between them, given in the order from
// before to after. It follows each field through those, so that one which was renamed
// twice, or whose alias has been dropped since, is still the same field.
func Through(before compat.Schema, between iter.Seq[compat.Schema], after compat.Schema) []Difference {
	first, last := compat.Describe(before), compat.Describe(after)
	var known origins
	previous := first
	for schema := range between {
		next := compat.Describe(schema)
		known = known.extend(previous, next)
		previous = next
	}
	if known != nil {
		known = known.extend(previous, last)
	}

	w := newWalk(known)
	w.compare(place{}, "format", before.Format().Name(), after.Format().Name())
	w.descriptions(first, last)
	w.addPaths()
	incomplete := w.steps > maxSteps || first.Incomplete || last.Incomplete
	switch {
	case incomplete && !w.full():
		w.add(Difference{Kind: Truncated, Aspect: "schema"})
	case len(w.differences) == 0:
		w.texts(before, after)
	}
	return w.differences
}

// origins maps the fields of a later version to those of the first that they continue.
// It is nil while the later version is the first itself.
type origins map[*compat.Field]*compat.Field

// extend takes the origins of one version's fields, and gives those of the next version's.
func (o origins) extend(version, next compat.Description) origins {
	extended := origins{}
	for _, lineage := range lineages(version, next) {
		origin := lineage.Before
		if o != nil {
			origin = o[origin]
		}
		if origin != nil && extended[lineage.After] == nil {
			extended[lineage.After] = origin
		}
	}
	return extended
}

// Lineage is a field of the later schema, and what it was in the earlier one.
type Lineage struct {
	// Before is nil for a new field.
	Before, After *compat.Field
}

// Lineages pairs each field of the later schema with its earlier self. It leaves
// out the fields nested inside a new field.
func Lineages(before, after compat.Schema) []Lineage {
	return lineages(compat.Describe(before), compat.Describe(after))
}

func lineages(before, after compat.Description) []Lineage {
	w := newWalk(nil)
	w.descriptions(before, after)
	return w.lineages
}
