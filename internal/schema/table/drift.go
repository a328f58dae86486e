package table

import (
	"fmt"
	"slices"
)

// Drift is how a live table differs from a subject's. Its JSON is the output of a command.
type Drift struct {
	// Subject is empty for a table that is derived from files.
	Subject string `json:"subject,omitempty"`
	Version int    `json:"version"`
	// Table is the live table's name.
	Table string `json:"table"`
	// InStep is set if all differences are [Harmless].
	InStep      bool         `json:"inStep"`
	Differences []Difference `json:"differences"`
	// Mended lists the differences that a sync has just removed.
	Mended []Difference `json:"mended,omitempty"`
	// Statements is the Spark SQL that removes the [Mendable] differences of a Delta table.
	Statements []string `json:"statements,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	// Warnings are those of the subject's [Table].
	Warnings []Finding `json:"warnings,omitempty"`
}

// Has reports whether some difference has a status.
func (d Drift) Has(status Status) bool {
	return slices.ContainsFunc(d.Differences, func(each Difference) bool { return each.Status == status })
}

// Difference is one way in which a live table differs from a subject's.
type Difference struct {
	Kind   DifferenceKind `json:"kind"`
	Status Status         `json:"status"`
	// Path is the column's path as the subject names it, or empty for the table as a whole.
	Path string `json:"path"`
	// InTable and InSubject are the type, the name or the nullability on either side.
	InTable   string `json:"inTable,omitempty"`
	InSubject string `json:"inSubject,omitempty"`
	Message   string `json:"message"`
	Advice    string `json:"advice,omitempty"`
}

// Mending says what was done about a [Mendable] difference.
func (d Difference) Mending() string {
	switch d.Kind {
	case missingTable:
		return "Created the table."
	case missingColumn:
		return fmt.Sprintf("Added the column %.200q (%s).", d.Path, d.InSubject)
	case extraColumn:
		return fmt.Sprintf("Dropped the column %.200q.", d.Path)
	case otherName:
		return fmt.Sprintf("Renamed the column %.200q, which was %.80q.", d.Path, d.InTable)
	case otherType:
		return fmt.Sprintf("Widened the column %.200q from %s to %s.", d.Path, d.InTable, d.InSubject)
	}
	return fmt.Sprintf("Made the column %.200q optional.", d.Path)
}

// DifferenceKind says what differs.
type DifferenceKind string

const (
	missingTable     DifferenceKind = "no-table"
	missingColumn    DifferenceKind = "missing"
	extraColumn      DifferenceKind = "extra"
	otherName        DifferenceKind = "name"
	otherType        DifferenceKind = "type"
	otherNullability DifferenceKind = "nullability"
	// unclearColumn is a column whose name has belonged to several of the subject's fields.
	unclearColumn DifferenceKind = "unclear"
	// takenName is a name that a column needs and cannot have.
	takenName DifferenceKind = "clash"
	// foreignTable is a table that follows something else than this version of this subject.
	foreignTable DifferenceKind = "foreign"
)

// Status says what can be done about a difference.
type Status string

const (
	// Mendable is a difference that a commit or a statement removes.
	Mendable Status = "mendable"
	// Blocked needs a person. While there is one, nothing is mended.
	Blocked Status = "blocked"
	// Kept is drift that stays and is in nobody's way, such as an extra column.
	Kept Status = "kept"
	// Harmless is no drift: the column takes all that the field allows, and more.
	Harmless Status = "harmless"
)
