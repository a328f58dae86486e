package table

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// Version is one schema in the history of a table.
type Version struct {
	Number int
	// Schema is nil for a version that is purged or cannot be parsed.
	Schema compat.Schema
	// Deleted is set for a soft-deleted version and a purged one.
	Deleted bool
	// Retracted is set if the version was already deleted when the next one that stayed was registered.
	Retracted bool
	// Outline is the encoded outline of a purged version, if it had one.
	Outline string
}

// History is a subject's versions in the order in which they were registered.
type History []Version

// indexOf finds the last version with a number, or gives -1. A number can occur
// twice, since that of a purged latest version is given out again.
func (h History) indexOf(number int) int {
	for i, v := range slices.Backward(h) {
		if v.Number == number {
			return i
		}
	}
	return -1
}

// stepsPerColumn is what building and evolving one column takes from a budget.
const stepsPerColumn = 4

// outline gives a new tree on each call, since a replay writes into it. It gives nil
// if the version has no table, and the findings then say why.
func (v Version) outline(budget *compat.Budget) (root *column, findings []compat.Finding) {
	if v.Schema == nil {
		root = decodeOutline(v.Outline)
	} else {
		root, findings = buildOutline(v.Schema)
	}
	switch {
	case root != nil:
		for range root.descendants() {
			budget.Spend(stepsPerColumn)
		}
	case len(findings) > 0 && findings[len(findings)-1].ErrorType == tooLarge.ID:
		// Reaching a limit took as much work as the largest table does.
		budget.Spend(stepsPerColumn * maxColumns)
	}
	return root, findings
}

// Outline encodes what a table needs to know of a schema once its text is purged,
// for [Version.Outline]. It is empty for a schema that has no table.
func Outline(schema compat.Schema) string {
	root, _ := buildOutline(schema)
	if root == nil {
		return ""
	}
	return model.Encode(root)
}

func decodeOutline(encoded string) *column {
	root := model.Decode[*column](encoded)
	if root != nil {
		root.restore()
	}
	return root
}

// restore sets the paths below a decoded column, which are not stored. It also removes
// the defaults of lists and maps, which the first release stored and Iceberg refuses.
func (c *column) restore() {
	for _, child := range c.Children {
		child.path = joinPath(c.path, child.Name)
		if child.isCollection() {
			child.Default = ""
		}
		child.restore()
	}
}
