// Package diff lists how two schemas differ, field by field and in any format.
// It only describes: package compat decides whether a difference breaks anyone.
//
// It compares the schemas' shapes (see [compat.Shaper]), which are graphs with
// cycles and far more paths than nodes. So the walk is breadth first, and enters
// a pair of types only if it has not yet entered one of the two. A shared type is
// reported once, at its shortest path, and the work is linear.
//
// What a shape leaves out (JSON Schema's bounds, Protobuf's options) gives no
// difference, so an empty list does not mean that two texts are equal.
package diff

import "github.com/schemaregistry/schema-registry/compat"

// Schemas lists how the fields of two schemas differ.
func Schemas(before, after compat.Schema) []Difference {
	return walkSchemas(before, after).differences
}

// Lineage is a field of the later schema, and what it was in the earlier one.
type Lineage struct {
	// Before is nil for a new field.
	Before, After *compat.Field
}

// Lineages pairs each field of the later schema with its earlier self. It leaves
// out the fields nested inside a new field.
func Lineages(before, after compat.Schema) []Lineage {
	return walkSchemas(before, after).lineages
}
