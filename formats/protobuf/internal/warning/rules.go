package warning

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/lint"
)

// all is filled by rule, in the order of the declarations below.
var all []*compat.Rule

// rule declares a warning and adds it to the list that [Rules] returns.
func rule(id, why, fix string) *compat.Rule {
	all = append(all, &compat.Rule{ID: id, Why: why, Fix: fix, Warning: true})
	return all[len(all)-1]
}

// Rules lists the warnings.
func Rules() []*compat.Rule { return all }

const newNumber = "Give the field a new number, and reserve the old one."

// Warnings about a change.
var (
	numberReused = rule("field-number-reused",
		"A number that was reserved or belonged to another field is in use again, so old values arrive in the wrong field.",
		"Give the field a number that has never been used.")
	renamed = rule("field-renamed",
		"A number has another name. JSON consumers and tables lose the field, and if it is a different field, "+
			"it receives the old one's values.",
		"Keep the name. For a different field, take a new number and reserve the old one.")
	renumbered = rule("field-renumbered",
		"Records identify a field by its number, so the reader does not find the value.",
		"Keep the number. If the break is intended, reserve the old one.")
	retypedInOneof = rule("oneof-field-retyped",
		"The rules do not compare a field that enters or leaves a oneof, or whose oneof is renamed, "+
			"and its new type cannot read the old.",
		newNumber)
	oneofsMerged = rule("oneofs-merged",
		"The writer can set members of two oneofs at once, and the reader has them in one and keeps only the last.",
		"Keep the oneofs apart, or give the members that move new numbers.")
	listAsOne = rule("repeated-read-as-single",
		"The reader expects one value: it keeps only the last of a list, merges messages, and drops a packed list whole.",
		newNumber)
	requiredUnwritten = rule("required-field-not-written",
		"The reader requires a field that the writer may leave out, and then rejects the record.",
		"Make the field optional for all readers before any writer stops setting it.")
	narrowed = rule("integer-narrowed",
		"The reader's type has fewer bits than the writer's, so large values are cut without an error.",
		"Keep the wider type, and widen readers before writers.")
	signChanged = rule("integer-sign-changed",
		"One type is signed and the other is not, so negative or very large values change.",
		"Keep the type, or take a signed one that is wide enough for all values.")
	bytesAsString = rule("bytes-read-as-string",
		"Bytes need not be UTF-8, and a reader rejects or garbles a string that is not.",
		newNumber)
	symbolRemoved = rule("enum-value-removed",
		"Old records may hold a number that the new schema cannot name.",
		"Keep the value and mark it deprecated, or reserve its number and its name.")
	symbolRenumbered = rule("enum-value-renumbered",
		"Records hold an enum value's number, which now stands for another value or none.",
		"Keep the numbers of enum values.")
	groupChanged = rule("group-changed",
		"The rules do not look at groups, and this one changed in a way that breaks a message.",
		newNumber)
	extensionRetyped = rule("extension-retyped",
		"The rules do not look at extensions, and this one's new type cannot read the old.",
		"Give the extension a new number.")
	publicImportChanged = rule("public-import-changed",
		"The messages of a public import can be records of this schema, but the rules look at them only through fields.",
		"Check the imported file under its own subject, with the same level.")
	messageSwapped = rule("message-type-swapped",
		"The rules take messages of one name in two packages for the same, as with Confluent's and Google's Decimal, "+
			"but their fields differ.",
		newNumber)
	timeTypeSwapped = rule("time-type-swapped",
		"A Timestamp and a Duration have the same bytes, so a point in time is read as a length of time, or the reverse.",
		newNumber)
	timeUnitChanged = rule("time-unit-changed",
		"The field's connect.name, from Kafka Connect or Debezium, now gives its integers another unit.",
		"Keep the connector's time precision, or write the new unit to a new field.")
	symbolRenamed = rule("enum-value-renamed",
		"An enum's number has another name. JSON records and tables hold the name, and if it is a different value, "+
			"old records now say something else.",
		"Keep the name. For a different value, take a new number and reserve the old one.")
	symbolNumberReused = rule("enum-number-reused",
		"A number that the enum reserved, or that an earlier version gave another value, is in use again, "+
			"so old records that hold it are read as the new value.",
		"Give the value a number that has never been used.")
	enumSwapped = rule("enum-type-swapped",
		"The rules take all enums for the same type, but the field's new enum gives an old number another name or none.",
		newNumber)
	defaultChanged = rule("default-changed",
		"A default is not written into records, so every record without the field is read with another value.",
		"Keep the default, and in proto2 the first value of an enum. Let writers set the new value.")
	jsonNameChanged = rule("json-name-changed",
		"The field has another key in JSON, so JSON consumers lose it or reject the record.",
		"Keep the json_name.")
	fieldRemoved = rule("field-number-not-reserved",
		"A field is gone and its number is free, so a later field can take it and receive the old values.",
		"Reserve the field's number and its name.")
	nameNotReserved = rule("name-not-reserved",
		"The number of a removed field or enum value is reserved, but its name is free or in use, and JSON records go by the name.",
		"Reserve the name too, and give a field with a new number a new name.")
	reservationRemoved = rule("reservation-removed",
		"A number or name is no longer reserved, so it can be given to something that old records do not mean.",
		"Keep reserved statements for ever.")
	typeChanged = rule("field-type-changed",
		"The new type reads the same bytes, but is another type in generated code, and often in JSON, "+
			"where an int64 is a string, bytes are base64 and an enum is a name.",
		"If anything reads the records as JSON, add a new field for the new type.")
	cardinalityChanged = rule("field-cardinality-changed",
		"The field is a list, or required, in only one schema. This direction reads binary records, but JSON or the other does not.",
		newNumber)
	oneofChanged = rule("oneof-changed",
		"A field entered or left a oneof, or its oneof was renamed, so the schemas can disagree on which fields exclude each other.",
		"Keep the field where it was, and add new members under new numbers.")
	syntaxDowngraded = rule("syntax-downgraded",
		"proto2 does not promise that a type has a JSON form, and its enums drop the numbers that they do not know.",
		"Stay with proto3, where the label optional gives a field presence.")
	rpcChanged = rule("rpc-changed",
		"The rules do not look at services, and an rpc has another request, response, streaming mode or idempotency level.",
		"Add a new rpc, and keep the old one for its clients.")
)

// Warnings about a schema on its own.
var (
	octalNumber = rule("octal-number",
		"protoc reads a number with a leading zero as octal and the registry as decimal, "+
			"so generated code and the stored schema disagree.",
		"Write the number in decimal, without the zero.")
	stringEscape = rule("string-escape-changed",
		`The registry stores a byte escape as a character and \u as a plain u, so the string is not the one that protoc reads.`,
		"Write the characters themselves.")
	bytesDefault = rule("bytes-default-unquoted",
		"The default of a bytes field is stored without quotes, which protoc refuses.",
		"Remove the default.")
	noDescriptor = rule("descriptor-cannot-be-built",
		"The text is accepted, but no descriptor can be built from it, and consumers need one to read records.",
		"Correct what the warning names. The setting validateFields refuses such schemas.")
	notCompiled = rule(lint.LibraryRejects,
		"The text is accepted, but the compiler protocompile refuses it, so protoc, buf and Go clients are likely to fail on it.",
		"Correct what the warning names.")
	compileSkipped = rule(lint.TooLarge,
		"The schema and its imports have more than 2 MiB of text or 200 errors, so the compiler has not seen all of them.",
		"Compile the files with protoc or buf.")
	optionPath = rule("option-path-unreadable",
		"Confluent's parser, which its Java clients use too, refuses an option name with an extension after a plain part.",
		"Set the option with a literal, as in `(a) = { b: { [c]: true } }`.")
	roundedNumber = rule("normalize-rounds-number",
		"Normalizing rounds the numbers in options and defaults to three decimals.",
		"Register without normalizing, or use a number with at most three decimals.")
	droppedGroup = rule("normalize-drops-group",
		"Normalizing drops a oneof that holds only groups.",
		"Register without normalizing, or use a message in place of the group.")
	splitOption = rule("normalize-splits-option",
		"Normalizing turns several settings of one part of an option into a list, although that part takes one value.",
		"Set the option once, with one literal.")
)
