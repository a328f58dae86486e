package table

import (
	"fmt"
	"iter"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// kind is what a column holds. The texts are Iceberg's, and are stored.
type kind string

const (
	boolean     kind = "boolean"
	integer     kind = "int"
	long        kind = "long"
	float       kind = "float"
	double      kind = "double"
	decimal     kind = "decimal"
	text        kind = "string"
	binary      kind = "binary"
	fixed       kind = "fixed"
	uuid        kind = "uuid"
	date        kind = "date"
	timeOfDay   kind = "time"
	timestamp   kind = "timestamp"
	timestampTZ kind = "timestamptz"
	// variant is any JSON value. Most formats keep it as text, but in quotes, so
	// it is never the same column as a string.
	variant kind = "variant"
	record  kind = "struct"
	list    kind = "list"
	mapping kind = "map"
)

// columnType is a type without its children.
type columnType struct {
	Kind      kind `json:"kind"`
	Precision int  `json:"precision,omitzero"`
	Scale     int  `json:"scale,omitzero"`
	Length    int  `json:"length,omitzero"`
	Nanos     bool `json:"nanos,omitzero"`
}

// String is the type as Iceberg v3 spells it.
func (t columnType) String() string {
	switch {
	case t.Kind == decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == fixed:
		return fmt.Sprintf("fixed[%d]", t.Length)
	case t.Nanos:
		return string(t.Kind) + "_ns"
	}
	return string(t.Kind)
}

// column is a struct's field, a list's element, or a map's key or value. The
// root of a table is a struct with its type's name. The exported fields are
// the outline that outlives a purge.
type column struct {
	Name string     `json:"name,omitempty"`
	Type columnType `json:"type"`
	// Required is what the field demands; see [Format.requires] for the column.
	Required bool `json:"required,omitzero"`
	// Digits is how finely a time is counted, in places after the second.
	Digits int `json:"digits,omitzero"`
	// Default is that of a required field, as Iceberg writes it in JSON.
	Default  string    `json:"default,omitempty"`
	Number   int       `json:"number,omitzero"`
	Aliases  []string  `json:"aliases,omitempty"`
	Children []*column `json:"children,omitempty"`

	// path is the names from the root down, joined by dots.
	path     string
	doc      string
	position compat.Position
	// passedOver names, at the root, the schema's other top-level types.
	passedOver []string

	lineage `json:"-"`
}

// lineage is what a replay adds to a column, and hands on from version to version.
type lineage struct {
	id int
	// loose is set once rows may lack a value, whatever the field demands now.
	loose bool
	// initial is the value of a required column in rows that are older than it.
	initial string
	// earlier lists the types that the column was widened from, oldest first.
	earlier []columnType
	// retired holds a struct's last column of each name that it no longer has,
	// by folded name. Versions share the map, so it is copied to be changed.
	retired map[string]*column
}

func (c *column) collection() bool { return c.Type.Kind == list || c.Type.Kind == mapping }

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

// index finds a column's children by a key.
func index[K comparable](c *column, key func(*column) K) map[K]*column {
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

// fold makes names equal that engines cannot tell apart.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
