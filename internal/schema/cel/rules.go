package cel

import "github.com/schemaregistry/schema-registry/compat"

var (
	badSyntax = compat.Rule{
		ID:      "rule-syntax",
		Warning: true,
		Why:     "A CEL or JSONata rule that does not parse fails in every client that runs it.",
		Fix:     `Correct the expression. In CEL, clients end the guard at the first ";", so write one inside a string as \x3b.`,
	}
	unknownName = compat.Rule{
		ID:      "rule-unknown-name",
		Warning: true,
		Why:     "A CEL rule uses a variable or function that Confluent's clients do not provide.",
		Fix:     "Reach fields through message. Only CEL_FIELD has value, name, fullName, typeName and tags.",
	}
	unknownField = compat.Rule{
		ID:      "rule-unknown-field",
		Warning: true,
		Why:     "A CEL rule reads a field that the schema does not have.",
		Fix:     "Correct the name, or add the field.",
	}
	removedField = compat.Rule{
		ID:      "rule-field-removed",
		Warning: true,
		Why: "A CEL rule names a field that the new version removes or renames. " +
			"A version inherits the rules of the one before.",
		Fix: "Keep the field, or register the version with a rule set that no longer names it.",
	}
	unchecked = compat.Rule{
		ID:      "rule-too-large",
		Warning: true,
		Why:     "A rule lies beyond the bounds on compiling, so it may hide any fault.",
		Fix:     "Shorten the rules, or spread them over fewer fields.",
	}
)

// Rules is the catalogue of warnings.
func Rules() []compat.Rule {
	return []compat.Rule{badSyntax, unknownName, unknownField, removedField, unchecked}
}
