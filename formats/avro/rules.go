package avro

import "github.com/schemaregistry/schema-registry/compat"

var catalogue = []*compat.Rule{
	&typeMismatch, &nameMismatch, &sizeMismatch, &symbolsMissing, &defaultMissing, &branchMissing,
}

var (
	typeMismatch = compat.Rule{
		ID:  "TYPE_MISMATCH",
		Why: "A reader takes a value only as its own type or a wider one: int, long, float and double in that order, and string and bytes for each other. A missing field whose enum has a default is reported here too.",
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
		Fix: "Give the field a default, or an alias if it was renamed. Remove only fields that have a default.",
	}
	branchMissing = compat.Rule{
		ID:  "MISSING_UNION_BRANCH",
		Why: "No branch of the reader's union reads one of the writer's types. Any fault inside a branch is reported this way.",
		Fix: "Keep the branch, or mend the fault inside it.",
	}

	// ambiguousField has no errorType, and so no place in the catalogue.
	ambiguousField = compat.Rule{
		Why: "The name and aliases of a reader's field must match at most one written field, once.",
		Fix: "Remove the alias.",
	}
)
