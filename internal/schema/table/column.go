package table

import (
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"github.com/schemaregistry/schema-registry/compat"
)

// column is a struct's field, a list's element, or a map's key or value. The root of
// a table is a struct that has the name of its type.
//
// The JSON of the exported fields is stored when a version is purged, so it must not change.
type column struct {
	Name string     `json:"name,omitempty"`
	Type columnType `json:"type"`
	// Required is what the field declares. [Format.requires] says what the table's column is.
	Required bool `json:"required,omitzero"`
	// Digits is the unit of a time, in decimal places of a second: 3, 6 or 9, or 0 for none.
	Digits int `json:"digits,omitzero"`
	// Default is the default of a required field, as Iceberg writes it in JSON.
	Default string `json:"default,omitempty"`
	// Number and Aliases identify the field across a rename.
	Number   int       `json:"number,omitzero"`
	Aliases  []string  `json:"aliases,omitempty"`
	Children []*column `json:"children,omitempty"`

	// path is the names from the root down, joined by dots.
	path string
	doc  string
	// position is where the schema's text declares the field, or the nearest field around it.
	position compat.Position
	// otherRoots, in the root only, names the schema's other top-level types.
	otherRoots []string
	// shapes lists the schema's types that the column stands for: its own, and any unions around that.
	shapes []*compat.Type
	// ofBranches is set for a struct whose fields are the branches of a union.
	ofBranches bool
	// inOptional is set for a struct's field if a column around it may be null.
	inOptional bool
	// leftBehind is set for a column that a sink keeps although its field is gone.
	leftBehind bool
	// written is set for a column that was read from a table's schema.
	written *written

	lineage `json:"-"`
}

// lineage is what a replay adds to a column, and hands on from version to version.
type lineage struct {
	id int
	// mayHoldNulls is set once rows may lack a value, even if the field is required now.
	mayHoldNulls bool
	// initialDefault is the value of a required column in rows that are older than it.
	initialDefault string
	// earlierTypes lists the types that the column was widened from, oldest first.
	earlierTypes []columnType
	// formerColumns holds, for each folded name that a struct no longer has, the last
	// column of that name. Versions share the tree, so it is copied before a change, which
	// costs nothing until then and little afterwards. It is nil while there are none.
	formerColumns *btree.Map[string, *column]
}

// formerColumn is the last column that had a folded name which the struct no longer has, or nil.
func (l lineage) formerColumn(name string) *column {
	if l.formerColumns == nil {
		return nil
	}
	former, _ := l.formerColumns.Get(name)
	return former
}

func (c *column) isCollection() bool { return c.Type.Kind == list || c.Type.Kind == mapping }

// standsFor reports whether one of the schema's types behind the column is of a kind.
func (c *column) standsFor(kind compat.Kind) bool {
	return slices.ContainsFunc(c.shapes, func(t *compat.Type) bool { return t.Kind == kind })
}

// descendants lists all columns below c, each before its children.
func (c *column) descendants() iter.Seq[*column] {
	return func(yield func(*column) bool) { c.visit(yield) }
}

func (c *column) visit(yield func(*column) bool) bool {
	for _, child := range c.Children {
		if !yield(child) || !child.visit(yield) {
			return false
		}
	}
	return true
}

// childrenBy maps a column's children by a key. Of children with one key, it keeps the last.
func childrenBy[K comparable](c *column, key func(*column) K) map[K]*column {
	children := make(map[K]*column, len(c.Children))
	for _, child := range c.Children {
		children[key(child)] = child
	}
	return children
}

func byName(c *column) string       { return c.Name }
func byFoldedName(c *column) string { return fold(c.Name) }
func byNumber(c *column) int        { return c.Number }
func byID(c *column) int            { return c.id }

// fold removes the letter case from a name, since engines ignore it.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func joinPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
