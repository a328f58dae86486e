package avro

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/lint"
)

// catalogue lists every rule of the format: first those of findings, then those of
// warnings.
var catalogue = []*compat.Rule{
	&typeMismatch, &nameMismatch, &sizeMismatch, &symbolsMissing, &defaultMissing, &branchMissing,
	&scaleChanged, &precisionNarrowed, &unitChanged, &logicalChanged, &digitsLost, &bytesAsString,
	&renameLosesData, &branchShadowed, &recursionHides,
	&defaultUnusable, &defaultNotFirst, &logicalOnField, &logicalIgnored, &aliasMoves, &libraryRejects,
	&librarySkipped, &normalizeChanges,
}

// The rules of findings. Their IDs are Confluent's error types.
var (
	typeMismatch = compat.Rule{
		ID: "TYPE_MISMATCH",
		Why: "A reader takes a value only as its own type or a wider one: int, long, " +
			"float and double in that order, and string and bytes for each other. " +
			"A missing field whose enum has a default is reported here too.",
		Fix: "Widen the type, make it a union of both, or add a new field for the new type.",
	}
	nameMismatch = compat.Rule{
		ID:  "NAME_MISMATCH",
		Why: "A reader knows a record, enum or fixed by its name, apart from the namespace.",
		Fix: "List the writer's full name among the aliases of the reader's type.",
	}
	sizeMismatch = compat.Rule{
		ID:  "FIXED_SIZE_MISMATCH",
		Why: "A fixed is written without its length, so both sides must count the same bytes.",
		Fix: "Keep the size, and add a new field for values of another size.",
	}
	symbolsMissing = compat.Rule{
		ID:  "MISSING_ENUM_SYMBOLS",
		Why: "A record may hold a symbol that the reader's enum does not have. The default of a field does not help.",
		Fix: "Keep the symbol, or give the reader's enum itself a default.",
	}
	defaultMissing = compat.Rule{
		ID:  "READER_FIELD_MISSING_DEFAULT_VALUE",
		Why: "The reader has no value for a field that was not written, even if the field may be null.",
		Fix: "Let the field be null by default, or give it an alias if it was renamed. Remove only fields that have a default.",
	}
	branchMissing = compat.Rule{
		ID: "MISSING_UNION_BRANCH",
		Why: "No branch of the reader's union reads one of the writer's types. " +
			"Any fault inside a branch is reported this way.",
		Fix: "Keep the branch, or mend the fault inside it.",
	}
)

// The rules of warnings, which never change a verdict.
var (
	scaleChanged = warning("decimal-scale-changed",
		"A decimal is written without its scale, so a reader with another scale moves the point: 12.34 becomes 0.1234.",
		"Keep the scale, and add a new field for the new one.")
	precisionNarrowed = warning("decimal-precision-narrowed",
		"The writer's decimals can have more digits than the reader's, which clients round or refuse.",
		"Keep the precision. To raise it, upgrade the consumers first.")
	unitChanged = warning("time-unit-changed",
		"A time is written without its unit, so milliseconds read as microseconds turn 2024 into 1970. "+
			"The unit is that of the logicalType, or of Debezium's or Kafka Connect's connect.name.",
		"Keep the unit, and add a new field for the new one.")
	logicalChanged = warning("logical-type-changed",
		"Adding, removing or changing a logical type gives the same bytes another meaning, and clients another class.",
		"Keep the logical type, and add a new field for the new meaning.")
	digitsLost = warning("integer-precision-lost",
		"A float holds integers exactly only up to 2^24 and a double up to 2^53, so large ids and amounts are rounded.",
		"Widen an int to a long or a double, and leave a long as it is.")
	bytesAsString = warning("bytes-read-as-string",
		"Bytes that are not UTF-8 are garbled or refused when they are read as a string.",
		"Keep bytes, unless every producer has only written text.")
	renameLosesData = warning("rename-loses-data",
		"A field with a default can be renamed without an alias, and then reads as its default whatever was written.",
		"List the other name among the aliases of the reader's field.")
	branchShadowed = warning("union-branch-shadowed",
		"The check passes if any branch of a union reads a type, "+
			"but clients take the first with a matching name and try no other.",
		"Make the branch of that name compatible.")
	recursionHides = warning("recursion-hides-break",
		"The check assumes that a recursive type passes, and keeps what it concluded from that when the type then fails.",
		"Mend the fault as if it had been refused.")
	defaultUnusable = warning("default-unusable",
		"Any string passes as the default of an enum, a fixed or bytes, "+
			"but a reader fails on one that is no value of the type.",
		"Use a symbol of the enum, or as many characters up to U+00FF as the fixed has bytes.")
	defaultNotFirst = warning("union-default-not-first",
		"A default may suit any branch of a union here, but many clients take it only for the first. "+
			"More than three such defaults get one warning together.",
		"Move the default's branch to the front.")
	logicalOnField = warning("logical-type-on-field",
		"A logicalType beside a field's name is only a property of the field, so clients see a plain number, string or bytes.",
		"Move it into the type, which becomes an object with the keys type and logicalType.")
	logicalIgnored = warning("logical-type-ignored",
		"Clients ignore a logical type that is misspelled, is on the wrong type or has an invalid precision or scale.",
		"Correct it, or remove it if the plain type is meant.")
	libraryRejects = warning(lint.LibraryRejects,
		"The registry takes schemas that the parser of hamba/avro refuses, and Go clients and code generators then fail.",
		"Change what the library's reason names.")
	librarySkipped = warning(lint.TooLarge,
		"The schema and its references have more than 1 MiB of text, or are too deep, so it is not known whether hamba/avro parses them.",
		"Parse the schema with the library that your clients use.")
	aliasMoves = warning("alias-gains-namespace",
		"An alias with a leading dot is stored without it, so it never matches a type that has no namespace.",
		"Keep the type's name; only its namespace may change without an alias.")
	normalizeChanges = warning("normalize-changes-meaning",
		"Normalizing drops a default that does not suit a union's first branch, "+
			"moves a type without a namespace into the enclosing one, "+
			"and rewrites some characters in defaults and property keys.",
		"Put the default's branch first, give every type a namespace, or register without normalizing.")
)

// warning makes the rule of a warning from its ID, its reason and its advice.
func warning(id, why, fix string) compat.Rule {
	return compat.Rule{ID: id, Why: why, Fix: fix, Warning: true}
}
