package readers

import "github.com/schemaregistry/schema-registry/compat"

// The warnings of this package, which a policy may refuse.
var (
	consumerBroken = compat.Rule{
		ID:      "consumer-cannot-read",
		Warning: true,
		Why:     "The reader schema that a consumer has declared rejects or misreads records of the new schema.",
		Fix:     "Have the consumer deploy and declare a schema that reads the new one first.",
	}
	fieldLost = compat.Rule{
		ID:      "consumer-loses-field",
		Warning: true,
		Why:     "The new schema stops writing a field that a declared consumer reads, which then silently gets a default or nothing.",
		Fix:     "Keep the field until the consumer has declared a schema without it.",
	}
	ProducedUnreadable = compat.Rule{
		ID:      "produced-version-unreadable",
		Warning: true,
		Why:     "The new schema cannot read a version that a producer was lately seen to use.",
		Fix:     "Move the producers to a later version first, or keep the schema able to read theirs.",
	}
	RetainedUnreadable = compat.Rule{
		ID:      "retained-version-unreadable",
		Warning: true,
		Why:     "The new schema cannot read a version that the last scan found in a topic.",
		Fix:     "Keep the schema able to read that version, or wait until its records have expired and scan again.",
	}
	removedEarly = compat.Rule{
		ID:      "removed-before-sunset",
		Warning: true,
		Why:     "The new schema removes a deprecated field before the date that its readers were promised.",
		Fix:     "Keep the field until its sunset.",
	}
	Unchecked = compat.Rule{
		ID:      "use-not-checked",
		Warning: true,
		Why:     "A version's clients or topics were not looked at, or a schema in use could not be compared, so a user may break unnoticed.",
		Fix:     "Supply what the message says is missing, such as a fresh `registry scan`, or a login that may read all references.",
	}
)

// InUse is the rule about deletes. No schema gets it as a warning, but a policy refuses it like one.
var InUse = compat.Rule{
	ID:      "version-in-use",
	Warning: true,
	Why:     "A delete removes a version that is declared, retained in a topic, or was lately fetched or registered.",
	Fix:     "Deprecate the version, and delete it once its users have moved on.",
}

// noNotice is the finding of a policy's notice period.
var noNotice = compat.Rule{
	ID:  "NOTICE_NOT_GIVEN",
	Why: "The policy demands that a field is deprecated for some time before it is removed.",
	Fix: "Announce the removal with `registry deprecate SUBJECT --field PATH`, and keep the field until the notice has run out.",
}

// Rules is the catalogue of the warnings.
func Rules() []compat.Rule {
	return []compat.Rule{consumerBroken, fieldLost, ProducedUnreadable, RetainedUnreadable, removedEarly, Unchecked, InUse}
}

// NeedsConsumers reports whether a warning depends on the declared consumers.
func NeedsConsumers(id string) bool {
	return id == consumerBroken.ID || id == fieldLost.ID || id == Unchecked.ID
}

// NeedsObservations reports whether a warning about a schema depends on traffic or scans.
func NeedsObservations(id string) bool {
	return id == ProducedUnreadable.ID || id == RetainedUnreadable.ID || id == Unchecked.ID
}

// NeedsSunsets reports whether a warning depends on the deprecated fields.
func NeedsSunsets(id string) bool { return id == removedEarly.ID }
