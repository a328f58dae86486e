// Package route finds the expand-and-contract route to a refused schema: compatible versions
// that, registered in order, end at what the author wrote.
//
// A route has one or two legs. A leg goes to its goal over a bridge, which is the goal with
// the fields that it replaces put back, and then fixed until it passes on both sides. A field
// that changes its type cannot be on a bridge twice, so it takes two legs: to a temporary
// name, and back. In JSON Schema, a property that becomes or stops being required needs a
// ramp of several versions in place of the bridge.
//
// A route works because a level that is not transitive forgets. So it is safe only if the
// old records are gone before each next step, which its text says.
package route

import (
	"cmp"
	"context"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// Route is the versions to register in place of a refused one.
type Route struct {
	// Upgrade says who upgrades after each step, and when the next may follow.
	Upgrade string `json:"upgrade"`
	// Steps ends with the refused schema.
	Steps []Step `json:"steps"`
}

// Step is one version on a route.
type Step struct {
	// Description says how the step differs from the refused schema.
	Description string `json:"description"`
	// Schema is the step's whole text.
	Schema string `json:"schema"`
	// Note says what else the step needs, if anything.
	Note string `json:"note,omitempty"`
}

// Subject is the subject that a route is for, in one of the states along it.
type Subject interface {
	// History has at least the latest version, and the budget of the search.
	History() compat.History
	// Demand is all that a new version must pass beyond the history.
	Demand(ctx context.Context) compat.Demand
	// VersionOf is the number of the version that has a schema already, or 0.
	VersionOf(schema compat.Schema) int
	// After is the subject with a schema as its next version.
	After(ctx context.Context, schema compat.Schema) (Subject, error)
}

// Find searches for a route to a schema that the subject refuses, and returns nil if it finds
// none. refused lists the fields that the findings are about.
func Find(ctx context.Context, subject Subject, target compat.Schema, refused []diff.Lineage) (*Route, error) {
	history := subject.History()
	if history.Versions[0].Schema.Format().Name() != target.Format().Name() {
		return nil, nil
	}
	stages, err := direct(ctx, subject, target)
	if stages == nil && err == nil {
		stages, err = detour(ctx, subject, target, refused)
	}
	if err := cmp.Or(err, history.Budget.Err()); stages == nil || err != nil {
		return nil, err
	}
	found := &Route{Upgrade: upgradeOrder(history.Level)}
	for _, s := range stages {
		found.Steps = append(found.Steps, s.step(subject))
	}
	return found, nil
}

// direct finds a route of one leg.
func direct(ctx context.Context, subject Subject, target compat.Schema) ([]stage, error) {
	stages, _, err := leg{from: subject, goal: stage{schema: target}}.find(ctx)
	return stages, err
}

// detour finds a route on which the retyped fields have other names for a while.
func detour(ctx context.Context, subject Subject, target compat.Schema, refused []diff.Lineage) ([]stage, error) {
	final := stage{schema: target}
	waypoint, ok := final.renamed(ctx, subject, slices.DeleteFunc(slices.Clone(refused), keepsItsType))
	if !ok {
		return nil, nil
	}
	there, atWaypoint, err := leg{from: subject, goal: waypoint, mustOverlap: true}.find(ctx)
	if there == nil || err != nil {
		return nil, err
	}
	back, _, err := leg{from: atWaypoint, goal: final, mustOverlap: true}.find(ctx)
	if back == nil || err != nil {
		return nil, err
	}
	return slices.Concat(there, back), nil
}

// keepsItsType reports whether a field is new, or has the type, bounds and number that it had.
func keepsItsType(field diff.Lineage) bool {
	if field.Before == nil {
		return true
	}
	before, after := field.Before.Type, field.After.Type
	sameNumber := field.Before.Number == field.After.Number
	return sameNumber && before.Label == after.Label && slices.Equal(before.Attributes, after.Attributes)
}

// upgradeOrder says who upgrades first at a level. NONE counts as BACKWARD, as for warnings.
func upgradeOrder(level compat.Level) string {
	order := "upgrade the consumers, then the producers"
	switch level {
	case compat.Forward, compat.ForwardTransitive:
		order = "upgrade the producers, then each consumer once it has read the older records"
	case compat.Full, compat.FullTransitive:
		order = "upgrade producers and consumers in any order"
	}
	return "After each step, " + order + ". Take the next step only when all of them are upgraded, " +
		"and no consumer will read a record from before again."
}
