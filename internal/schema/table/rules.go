package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// What no table can hold.
var (
	recursive = compat.Rule{
		ID:  "TABLE_RECURSIVE_TYPE",
		Why: "A table has a fixed depth, and a type that contains itself has none.",
		Fix: "Refer to the inner record by its key, or carry it as JSON text in a string.",
	}
	emptyStruct = compat.Rule{
		ID:  "TABLE_EMPTY_STRUCT",
		Why: "Parquet has no group without children, so the first write would fail.",
		Fix: "Give the record a field that is not always null, or use a boolean in its place.",
	}
	nameClash = compat.Rule{
		ID:  "TABLE_NAME_CLASH",
		Why: "Engines find a column by its dotted path, in any letter case.",
		Fix: "Give one of the two fields another name.",
	}
	badName = compat.Rule{
		ID:  "TABLE_INVALID_NAME",
		Why: "A column needs a name that its format and its engine can spell.",
		Fix: "Name the field with letters, digits and underscores.",
	}
	tooLarge = compat.Rule{
		ID:  "TABLE_TOO_LARGE",
		Why: "Every use of a record becomes columns of its own.",
		Fix: "Flatten the schema, or carry its deep parts as JSON text in a string.",
	}
)

// What a table cannot follow.
var (
	typeChanged = compat.Rule{
		ID:  "TABLE_TYPE_CHANGED",
		Why: "Files that are already written keep the old type, and only a few types can be read as others.",
		Fix: "Keep the field's type, and add an optional field of another name for the new one.",
	}
	unitChanged = compat.Rule{
		ID:  "TABLE_UNIT_CHANGED",
		Why: "A sink that reads with one version stores the times of the other a thousandfold off.",
		Fix: "Keep the unit, and add an optional field of another name for the new one.",
	}
	requiredAdded = compat.Rule{
		ID:  "TABLE_REQUIRED_COLUMN_ADDED",
		Why: "The rows that are already written have no value for a new column.",
		Fix: "Make the new field optional. Only iceberg-v3 takes a required one, if it has a default.",
	}
	madeRequired = compat.Rule{
		ID:  "TABLE_COLUMN_MADE_REQUIRED",
		Why: "The rows that are already written may hold nulls.",
		Fix: "Keep the field optional, and demand a value with a rule.",
	}
	columnDropped = compat.Rule{
		ID:  "TABLE_COLUMN_DROPPED",
		Why: "Without column mapping, Delta finds a column in its files by name.",
		Fix: "Keep the field and make it optional, or switch column mapping on and name the format delta-mapping.",
	}
	columnRenamed = compat.Rule{
		ID:  "TABLE_COLUMN_RENAMED",
		Why: columnDropped.Why,
		Fix: "Keep the name, or switch column mapping on and name the format delta-mapping.",
	}
	nameReused = compat.Rule{
		ID:  "TABLE_NAME_REUSED",
		Why: "Sinks match by name and most never drop a column, so the earlier one is still there.",
		Fix: "Give the field a name that was never used, or the type that this name had.",
	}
	columnMoved = compat.Rule{
		ID:  "TABLE_COLUMN_MOVED",
		Why: "No format moves a column between structs, so its values would be lost.",
		Fix: "Keep the old field beside the new one. To give its values up, drop it in a later version.",
	}
	messageDisplaced = compat.Rule{
		ID:  "TABLE_MESSAGE_DISPLACED",
		Why: "The first message of a Protobuf file is the table, so one declared above it replaces every column.",
		Fix: "Declare the new message below the table's.",
	}
	noTable = compat.Rule{
		ID:  "TABLE_NO_START",
		Why: "Statements need a table to start from.",
		Fix: "Create the table from a later version.",
	}
	noStatement = compat.Rule{
		ID:  "TABLE_NO_STATEMENT",
		Why: "The table can take the change, but this engine cannot make it.",
		Fix: "Use spark-sql for this step.",
	}
)

// Rules is the catalogue of findings.
func Rules() []compat.Rule {
	return []compat.Rule{
		recursive, emptyStruct, nameClash, badName, tooLarge, typeChanged, unitChanged, requiredAdded,
		madeRequired, columnDropped, columnRenamed, nameReused, columnMoved, messageDisplaced, noTable, noStatement,
	}
}

// blocks reports whether a finding leaves no statements that lead to the new
// version. After the others a table can go on, if with less than was meant.
func blocks(f compat.Finding) bool {
	return !slices.Contains([]string{unitChanged.ID, requiredAdded.ID, madeRequired.ID, nameReused.ID, columnMoved.ID}, f.ErrorType)
}

// finding makes a sentence that starts with the column.
func finding(rule compat.Rule, at *column, format string, args ...any) compat.Finding {
	subject := "The table "
	if at.path != "" {
		subject = fmt.Sprintf("The column %.200q ", at.path)
	}
	return compat.Finding{
		ErrorType: rule.ID, Path: at.path, Field: at.path, Position: at.position,
		Message: subject + fmt.Sprintf(format, args...),
	}
}

// badNames lists the columns that the format cannot name.
func (f Format) badNames(outline *column) (findings []compat.Finding) {
	if f.has(columnIDs) {
		return nil
	}
	for c := range outline.descendants() {
		if i := strings.IndexAny(c.Name, " \t\n,;{}()="); i >= 0 && len(findings) < maxFindings {
			findings = append(findings, finding(badName, c, "has %q in its name, which Delta allows only with column mapping.", c.Name[i]))
		}
	}
	return findings
}

// refuses gives the zero finding for a change that the format takes.
func (f Format) refuses(c change) compat.Finding {
	before, after := c.before, c.after
	switch {
	// A numbered field is absent from old records whatever it declares, and a
	// repeated one cannot be declared optional. Its column just is.
	case c.kind == added && after.Required && after.Number == 0 && !f.requires(after):
		return finding(requiredAdded, after, "is new and required, but older rows have no value for it. %s cannot add it.", f.title)
	case c.kind == dropped && !f.has(columnIDs):
		gone := &column{path: before.path, position: c.parent.position}
		return finding(columnDropped, gone, "is gone. %s cannot drop it.", f.title)
	case c.kind == renamed && !f.has(columnIDs):
		return finding(columnRenamed, after, "was called %.80q. %s cannot rename it.", before.Name, f.title)
	case c.kind == retyped && !f.converts(before.Type, after.Type, c.key()):
		return finding(typeChanged, after, "changes from %s to %s. %s cannot read its old files that way%s.",
			f.words(before.Type), f.words(after.Type), f.title, f.alternative(c))
	case c.kind == recounted && f.stored(before.Type) == f.stored(after.Type):
		return finding(unitChanged, after, "keeps its type, but its numbers change from %s to %s.", units[before.Digits], units[after.Digits])
	case c.kind == tightened:
		return finding(madeRequired, after, "becomes required, but older rows may hold nulls. %s cannot rule them out.", f.title)
	case c.kind == moved:
		return finding(columnMoved, after, "takes the place of %.200q, whose values cannot move to another struct.", before.path)
	case c.kind == returned:
		if was, is := f.difference(before, after); was != nil {
			return finding(nameReused, is, "is %s, but an earlier column of that name was %s.", f.words(is.Type), f.words(was.Type))
		}
	}
	return compat.Finding{}
}

var units = map[int]string{3: "milliseconds", 6: "microseconds", 9: "nanoseconds"}

// words names a type in a message.
func (f Format) words(t columnType) string {
	if t.Kind == variant && !f.has(version3) {
		return "JSON text"
	}
	return f.stored(t).String()
}

// alternative names the first format of the family that has all that f has and
// can make a change of type.
func (f Format) alternative(c change) string {
	for _, other := range f.family() {
		if other.features&f.features == f.features && other.converts(c.before.Type, c.after.Type, c.key()) {
			return "; the format " + other.name + " can"
		}
	}
	return ""
}

// difference finds the first columns of one name, at or below two, that differ in type.
func (f Format) difference(before, after *column) (was, is *column) {
	if f.stored(before.Type) != f.stored(after.Type) {
		return before, after
	}
	earlier := index(before, byFoldedName)
	for _, child := range after.Children {
		if namesake := cmp.Or(earlier[fold(child.Name)], before.retired[fold(child.Name)]); namesake != nil {
			if was, is = f.difference(namesake, child); was != nil {
				break
			}
		}
	}
	return was, is
}
