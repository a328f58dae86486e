package table

import "github.com/schemaregistry/schema-registry/compat"

// The rules about a single schema: what no table can hold.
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
	invalidSchema = compat.Rule{
		ID:  "TABLE_INVALID_SCHEMA",
		Why: "The text was stored without a check, and its types cannot be read.",
		Fix: "Register a valid version, and derive the table from that one.",
	}
	fieldLeftOut = compat.Rule{
		ID:  "TABLE_FIELD_LEFT_OUT",
		Why: "Only an object's own properties and those of allOf are columns, so this one's values do not reach the table.",
		Fix: "Declare the property among the object's own too, without requiring it.",
	}
)

// The rules about changes: what an existing table cannot follow.
var (
	typeChanged = compat.Rule{
		ID:  "TABLE_TYPE_CHANGED",
		Why: "Files that are already written keep the old type, and only a few types can be read as others.",
		Fix: "Keep the field's type, and add an optional field of another name for the new one.",
	}
	typeUnsupported = compat.Rule{
		ID:  "TABLE_TYPE_CHANGE_UNSUPPORTED",
		Why: "The format's specification allows the change, but its engines do not make it.",
		Fix: typeChanged.Fix,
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

// The rules about what Iceberg's Kafka Connect sink cannot follow.
var (
	sinkStops = compat.Rule{
		ID:  "TABLE_SINK_WRITES_NULL",
		Why: "The sink never drops a column and relaxes only a field that it still sees, so it stops at a null in a required one.",
		Fix: "Make a field optional in one version, let the sink write it, and drop it in the next. Keep elements and values required.",
	}
	sinkMisses = compat.Rule{
		ID:  "TABLE_SINK_MISSES_CHANGE",
		Why: "While the sink makes a column optional it does not look inside it, so one record loses values or stops the sink.",
		Fix: "Make the field optional in one version, let the sink write it, and change what is inside in the next.",
	}
	sinkSplits = compat.Rule{
		ID:  "TABLE_SINK_SPLITS_COLUMN",
		Why: "The sink matches by name, so a new name starts a new column and the older values stay in the old one.",
		Fix: "Keep the name.",
	}
)

// Rules is the catalogue of findings.
func Rules() []compat.Rule {
	return []compat.Rule{
		recursive, emptyStruct, nameClash, badName, tooLarge, invalidSchema, fieldLeftOut,
		typeChanged, typeUnsupported, unitChanged, requiredAdded, madeRequired, columnDropped, columnRenamed,
		nameReused, columnMoved, messageDisplaced, noTable, noStatement, sinkStops, sinkMisses, sinkSplits,
	}
}

// blocks reports whether a finding means that no statements lead to the new version.
// After the other findings a table can go on, though not quite as the schema intends.
func blocks(f compat.Finding) bool {
	switch f.ErrorType {
	case unitChanged.ID, requiredAdded.ID, madeRequired.ID, nameReused.ID, columnMoved.ID, sinkStops.ID, sinkMisses.ID, sinkSplits.ID:
		return false
	case typeUnsupported.ID:
		// The ids go on as the specification has it, since tables have them. The script refuses the step itself.
		return false
	}
	return true
}
