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
	// Lint lists the risks in the schema itself, without comparing it to another.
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
}

// Warnings lists the warnings about the schema itself and about its changes from the
// versions that the level covers, each ID once per path. At level NONE it compares with
// the latest version, as BACKWARD does.
func Warnings(schema Schema, h History, normalize bool) ([]Warning, error) {
	h, err := h.validated()
	if err != nil {
		return nil, err
	}
	explainer, ok := schema.(Explainer)
	if !ok {
		return nil, nil
	}
	all := explainer.Lint(LintOptions{First: len(h.Versions) == 0, Normalize: normalize, Level: h.Level, Lenient: h.Lenient})
	unenforced := h.Level == None
	if unenforced {
		h.Level = Backward
	}
	type warningKey struct{ id, path string }
	seen := map[warningKey]bool{}
	for _, old := range h.covered() {
		if !sameFormat(schema, old.Schema) {
			continue
		}
		for _, direction := range h.Level.Directions() {
			comparison := h.comparison(old, direction)
			comparison.Unenforced = unenforced
			found, err := explainer.Warn(comparison)
			if err != nil {
				return nil, err
			}
			for _, warning := range found {
				key := warningKey{id: warning.ID, path: warning.Path}
				if seen[key] {
					continue
				}
				seen[key] = true
				warning.Direction = direction
				warning.Version = old.Number
				all = append(all, warning)
			}
		}
	}
	return all, nil
}
