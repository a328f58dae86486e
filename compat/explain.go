package compat

// Explainer is a [Schema] that can show what breaks and propose fixes. Each method takes
// the receiver as the new schema, and limits its work and the size of its examples however
// large the schemas are. Against an old schema of another format there is one finding, and
// there are no fixes or warnings.
type Explainer interface {
	// Explain gives the findings of [Schema.Compare] with their causes and,
	// where one can be proven, an example record.
	Explain(c Comparison) ([]Finding, error)
	// Repairs proposes fixes that remove the findings of [Schema.Compare], all of them
	// where it can. It proposes fixes of each [Safety] that it has, and within a kind the
	// one closest to what the author meant comes first. The fixes are not checked; [Mend]
	// checks them.
	Repairs(c Comparison) ([]Repair, error)
	// Warn lists the risks of the change that Compare does not report.
	Warn(c Comparison) ([]Warning, error)
	// Lint lists the risks in the schema itself, whatever it is compared with.
	Lint(o LintOptions) []Warning
}

// LintOptions describes how a schema is about to be registered.
type LintOptions struct {
	// First is set for a subject's first version.
	First bool
	// Normalize is set when the normalized text will be stored.
	Normalize bool
	// Level is the subject's compatibility level, or empty if that is unknown.
	Level Level
	// Lenient is set under the LENIENT compatibility policy.
	Lenient bool
	// Previous, if set, is the version before.
	Previous *Baseline
}

// Baseline is a schema whose warnings are not given again, except those whose IDs are in Refused.
type Baseline struct {
	Schema  Schema
	Refused []string
}
