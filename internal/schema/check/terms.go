package check

import (
	"context"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
)

// Check is a test of a schema beyond its format's rules. This package carries a check's
// result into the verdict, the report and the search for a fix, so a new check only
// has to implement Run.
type Check struct {
	// Key names the check, and must differ whenever Run may answer differently for the
	// same arguments. Results are cached under it.
	Key string
	// Advisory is set if Run gives only warnings. A registration then skips it,
	// unless the terms refuse one of its Rules.
	Advisory bool
	// Firm is set if its findings also refuse a forced registration.
	Firm bool
	// After is set if Run depends on the subject's versions. It gives the check as it
	// would be once the subject had a further version.
	After func(compat.Version) Check
	// Rules is the catalogue of its findings and warnings.
	Rules []compat.Rule
	// Run judges the new schema, or a proposed fix of it. It may be called after
	// the store's transaction has ended, so it must not read from the store.
	Run func(ctx context.Context, schema compat.Schema, budget *compat.Budget) (Result, error)
}

// Result is what checks say about a schema.
type Result struct {
	Findings []compat.Finding
	Warnings []compat.Warning
	// Repairs are unchecked fixes for the findings, the best first.
	Repairs []compat.Repair
	// Notes say what a check could not look at.
	Notes []string
}

// Terms are what a schema must pass beyond its format's rules. The zero value demands nothing.
type Terms struct {
	Checks []Check
	// Refuse lists the ids of the warnings that count as findings.
	Refuse []string
}

// canRefuse reports whether the terms can give a finding, and not just warnings.
func (t Terms) canRefuse() bool {
	return len(t.Refuse) > 0 || slices.ContainsFunc(t.Checks, func(c Check) bool { return !c.Advisory })
}

// key lists all that the result of the terms depends on, for a [Memo].
func (t Terms) key() []string {
	key := append([]string{strconv.Itoa(len(t.Refuse))}, t.Refuse...)
	for _, check := range t.Checks {
		key = append(key, check.Key)
	}
	return key
}

// refuses reports whether the terms turn a warning into a finding.
func (t Terms) refuses(id string) bool { return slices.Contains(t.Refuse, id) }

// refusesAny is [Terms.refuses] for any of some rules.
func (t Terms) refusesAny(rules []compat.Rule) bool {
	return slices.ContainsFunc(rules, func(r compat.Rule) bool { return t.refuses(r.ID) })
}
