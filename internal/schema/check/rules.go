package check

import "github.com/schemaregistry/schema-registry/compat"

// The warnings that no format can give, since they need the subject's history, settings or metadata.
var (
	nameReused = compat.Rule{
		ID:      "field-name-reused",
		Warning: true,
		Why: "A new field has the name of one that an earlier version had with another type or unit. " +
			"The level does not compare with that version, but its records may still be in the topic.",
		Fix: "Give the field a name that has never been used, or the type that it had.",
	}
	breakAllowed = compat.Rule{
		ID:      "break-allowed",
		Warning: true,
		Why:     "The change breaks a compatibility rule, and passes only because the level is NONE or it starts a compatibility group.",
		Fix:     "Make sure that no consumer meets records from both sides of the change, or give it a migration rule.",
	}
	tagRemoved = compat.Rule{
		ID:      "tag-removed",
		Warning: true,
		Why: "A field stays but loses a tag, inline or from the metadata, " +
			"so rules for that tag, such as encryption, no longer apply to it.",
		Fix: "Keep the tag. If the field was renamed, rename its path in the metadata's tags too.",
	}
)

// The IDs of the warnings about reused numbers. They are in the catalogue of a format that
// has numbers, since it gives them too when two versions are enough to see the reuse.
const (
	fieldNumberReused = "field-number-reused"
	enumNumberReused  = "enum-number-reused"
)

// Rules is the catalogue of the warnings that apply to all formats.
func Rules() []compat.Rule { return []compat.Rule{nameReused, breakAllowed, tagRemoved} }
