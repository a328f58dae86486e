package jsonschema

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/lint"
)

// warningRules is the catalogue of warnings, in the order of their declarations.
var warningRules []*compat.Rule

// warning declares a kind of warning and adds it to the catalogue.
func warning(id, why, fix string) *compat.Rule {
	rule := &compat.Rule{ID: id, Why: why, Fix: fix, Warning: true}
	warningRules = append(warningRules, rule)
	return rule
}

// Warnings about a schema on its own.
var (
	openObject = warning("open-object",
		"The first version has an object that allows undeclared properties, "+
			"so under the STRICT policy and a BACKWARD or FULL level no later version can add a typed property to it.",
		`Set "additionalProperties": false before registering, or set compatibilityPolicy to LENIENT.`)
	libraryRejects = warning(lint.LibraryRejects,
		"The registry takes the schema, but jsonschema/v5 does not compile it, so Go clients that validate records fail on it.",
		"Correct what the library's reason names.")
	librarySkipped = warning(lint.TooLarge,
		"The schema and its references have more than 512 KiB of text, 3,000 objects or 100 levels, or a huge number or pattern, "+
			"so it is not known whether jsonschema/v5 compiles them.",
		"Compile the schema with the validator that your clients use.")
	patternNotPortable = warning("pattern-not-portable",
		"The pattern uses something that Java has and Go lacks, such as a lookahead or a backreference, "+
			"so Go clients that validate records cannot compile the schema.",
		"Write the pattern in RE2's syntax. A negative lookahead can often become a pattern under not.")
)

// Warnings about changes that Confluent's rules let through.
var (
	formatChanged = warning("format-changed",
		"Formats are never compared, but a consumer that asserts them rejects strings "+
			"that were written under another format or none.",
		"Keep the format, or put the new one on a new property.")
	unitChanged = warning("time-unit-changed",
		"Kafka Connect and Debezium name the unit of a time in title or connect.name, which are never compared.",
		"Keep the unit, or put the new one on a new property.")
	scaleChanged = warning("decimal-scale-changed",
		"Kafka Connect writes a decimal as its digits in base64 by default, and the scale in connect.parameters is never compared.",
		"Keep the scale, or put the new one on a new property.")
	keywordIgnored = warning("keyword-ignored",
		"The keyword belongs to another draft than the schema's, so changes to it are never checked. "+
			"A schema without $schema is draft 7.",
		"Declare the draft that the schema is written in with $schema.")
	requiredUnchecked = warning("required-unchecked",
		"Requiring a property passes if it is undeclared, unconstrained or has a default, "+
			"but validators do not fill in defaults.",
		"Keep the property optional.")
	typeAdded = warning("type-added",
		"A schema with the keywords of a type counts as having that type, and Connect's bytes as one type, "+
			"so a narrower type passes.",
		"Keep the type as it was.")
	refChain = warning("ref-chain-unchecked",
		"Nothing behind two $refs in a row is compared, which includes every reference whose root is a $ref.",
		"Undo the change, and point the first $ref straight at the definition.")
	recursionUnchecked = warning("recursion-unchecked",
		"A recursive type is compared down to its first repetition only.",
		"Keep the type the same on every level.")
	conditionChanged = warning("condition-changed",
		"The schemas under if, then and else are never compared.",
		"Keep the condition at least as permissive as it was.")
	patternProperties = warning("pattern-properties-changed",
		"The entries of patternProperties are never compared with each other.",
		"Keep each pattern's schema at least as wide as it was.")
	propertyNames = warning("property-names-changed",
		"The schema under propertyNames is never compared.",
		"Allow every name that was allowed.")
	containsChanged = warning("contains-changed",
		"The schema under contains is never compared, and its counts are not always.",
		"Keep contains at least as wide as it was.")
	boundUnchecked = warning("bound-unchecked",
		"Bounds are compared as 64-bit floats, draft 4's exclusive flags not at all, "+
			"and exclusiveMaximum against the reader's maximum.",
		"Keep the bound as it was.")
	stepTruncated = warning("multiple-of-truncated",
		"The values of multipleOf are compared without their fractions.",
		"Use a step that divides the old one exactly.")
	oneOfOverlap = warning("one-of-overlap",
		"A oneOf rejects a value that matches two branches, so a new or wider branch can take values away.",
		"Use anyOf, or give each branch a const that tells it from the others.")
	branchSpliced = warning("union-branch-spliced",
		"From draft 2019-09 on, the keywords of a union's branch can count as alternatives of their own, "+
			"so a narrower branch passes for a wider union.",
		"Keep the branch as wide as it was.")
	unevaluatedUnchecked = warning("unevaluated-unchecked",
		"Beside $defs, $comment or any unknown keyword, unevaluatedProperties and unevaluatedItems are not compared.",
		"Keep them as they were, or use additionalProperties and items.")
	lenientAccept = warning("lenient-accept",
		"The writer declares a property that the reader's closed object forbids. The LENIENT policy passes this, "+
			"but a consumer that validates rejects every record that has the property.",
		"Declare the property in the reader too, or make sure that no producer writes it.")
	recordRejected = warning("record-rejected",
		"The rules pass the change, yet the reader rejects a record that the writer allows.",
		"Widen the reader until it accepts the example.")
)
