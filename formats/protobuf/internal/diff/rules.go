package diff

import "github.com/schemaregistry/schema-registry/compat"

// The rules that refuse a change.
var (
	PackageChanged = &compat.Rule{
		ID: "PACKAGE_CHANGED",
		Why: "The package is part of every type's full name, by which consumers find generated classes " +
			"and Any names its contents.",
		Fix: "Keep the package. To move generated code, set an option such as java_package or go_package.",
	}
	MessageRemoved = &compat.Rule{
		ID: "MESSAGE_REMOVED",
		Why: "Any message of the writer can be the type of a record, and the reader has none of that name. " +
			"Adding a message thus breaks FORWARD.",
		Fix: "Keep the message under its name. Where old readers must read new records, " +
			"define new messages in a referenced file.",
	}
	RequiredAdded = &compat.Rule{
		ID: "REQUIRED_FIELD_ADDED",
		Why: "The reader rejects records that lack a required field, even one with a default, " +
			"and the writer need not write it.",
		Fix: "Make new fields optional, and keep required fields out of oneofs.",
	}
	RequiredRemoved = &compat.Rule{
		ID:  "REQUIRED_FIELD_REMOVED",
		Why: "The writer calls the field essential, and the reader drops it.",
		Fix: "Keep required fields under their numbers, and make new fields optional.",
	}
	SeveralMovedToOneof = &compat.Rule{
		ID:  "MULTIPLE_FIELDS_MOVED_TO_ONEOF",
		Why: "The writer can set several of the fields at once, and the reader keeps only the last.",
		Fix: "Leave the fields where they were, or give the members of the oneof new numbers.",
	}
	MovedToExistingOneof = &compat.Rule{
		ID:  "FIELD_MOVED_TO_EXISTING_ONEOF",
		Why: "The writer can set the field beside a member of the oneof, and the reader keeps only the last.",
		Fix: "Leave the field where it was, or give it a new number inside the oneof.",
	}
	OneofFieldRemoved = &compat.Rule{
		ID:  "ONEOF_FIELD_REMOVED",
		Why: "When the writer sets this member, the reader finds the oneof empty. Adding a member thus breaks FORWARD.",
		Fix: "Keep the member in the oneof. Where old readers must read new records, add fields outside it.",
	}
	KindChanged = &compat.Rule{
		ID: "FIELD_KIND_CHANGED",
		Why: "Scalars, messages and maps are encoded differently, so the reader drops or misreads the value, " +
			"or rejects the record.",
		Fix: newNumber,
	}
	ScalarKindChanged = &compat.Rule{
		ID:  "FIELD_SCALAR_KIND_CHANGED",
		Why: "The two scalar types are encoded differently, so the reader drops the value or reads another.",
		Fix: newNumber,
	}
	NumericLabelChanged = &compat.Rule{
		ID:  "FIELD_NUMERIC_LABEL_CHANGED",
		Why: "A list of numbers is not read as one number, and a required field cannot be left out.",
		Fix: "Keep the label, or give the field a new number and reserve the old one.",
	}
	NamedTypeChanged = &compat.Rule{
		ID:  "FIELD_NAMED_TYPE_CHANGED",
		Why: "The field holds another message, or a referenced message that changed in a breaking way.",
		Fix: "Keep the message's name and contents, or give the field a new number and reserve the old one.",
	}
)

const newNumber = "Give the field a new number, and reserve the old one."

// Rules lists the rules that refuse a change.
func Rules() []*compat.Rule {
	return []*compat.Rule{
		PackageChanged, MessageRemoved, RequiredAdded, RequiredRemoved, SeveralMovedToOneof, MovedToExistingOneof,
		OneofFieldRemoved, KindChanged, ScalarKindChanged, NumericLabelChanged, NamedTypeChanged,
	}
}
