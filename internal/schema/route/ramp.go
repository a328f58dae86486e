package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// ramps proposes the ways over which properties become required, or stop being so, shortest
// first. Each ends with the goal, and none is checked.
//
// The rules of JSON Schema let a reader require what a writer does not only if the property has
// a default. Validators ignore defaults, so that alone would get records rejected. A ramp
// therefore has a version in which the property is optional and producers write it all the same.
func (l leg) ramps(ctx context.Context) [][]stage {
	history := l.from.History()
	latest := history.Versions[0].Schema
	makeOptional := compat.FieldEdit{Optional: true}
	giveDefault := compat.FieldEdit{Default: true}

	// both has what the latest version requires and what the goal does, the latter as optional.
	both, _ := l.goal.expanded(ctx, l.from, func(pair diff.FieldPair, recordGains bool) bool {
		return isReplaced(pair, recordGains) || !isRequired(pair.After.Field) && isRequired(pair.Before.Field)
	})
	both, _ = both.changed(ctx, history, makeOptional, requiredOnlyBy(both.schema, latest, history.Budget), "make %s optional")

	leaving := requiredOnlyBy(both.schema, l.goal.schema, history.Budget)
	down, hasDown := both.changed(ctx, history, giveDefault, leaving, "give %s a default")
	middle, _ := both.changed(ctx, history, makeOptional, leaving, "make %s optional")
	up, hasUp := l.goal.changed(ctx, history, giveDefault, requiredOnlyBy(l.goal.schema, latest, history.Budget), "give %s a default")

	ramp := []stage{l.goal}
	if !sameFields(middle.schema, l.goal.schema, history.Budget) {
		ramp = []stage{middle.noting("Producers write what this step leaves optional all the same."), l.goal}
	}
	ramps := [][]stage{ramp}
	if hasUp {
		ramps = append(ramps, slices.Insert(slices.Clone(ramp), len(ramp)-1, up))
	}
	if hasDown {
		down = down.noting("Producers go on writing what has the default until all consumers have taken the next step.")
		for _, rest := range ramps {
			ramps = append(ramps, append([]stage{down}, rest...))
		}
	}
	return ramps
}

func isRequired(field *compat.Field) bool { return field != nil && !field.Optional }

// sameFields reports whether two schemas have the same fields, and require the same of them.
func sameFields(a, b compat.Schema, budget *compat.Budget) bool {
	return !slices.ContainsFunc(pairFields(a, b, budget), func(pair diff.FieldPair) bool {
		return pair.Before.Field == nil || pair.After.Field == nil || pair.Before.Optional != pair.After.Optional
	})
}

// requiredOnlyBy lists the fields that a schema's own text requires, and another schema does not.
func requiredOnlyBy(schema, other compat.Schema, budget *compat.Budget) []*compat.Field {
	var fields []*compat.Field
	for _, pair := range pairFields(other, schema, budget) {
		if inOwnText(pair.After.Field) && isRequired(pair.After.Field) && !isRequired(pair.Before.Field) {
			fields = append(fields, pair.After.Field)
		}
	}
	return fields
}

// changed is [stage.revised] with the same edit for some fields. The description has a %s for their names.
func (s stage) changed(
	ctx context.Context, history compat.History, edit compat.FieldEdit, fields []*compat.Field, description string,
) (stage, bool) {
	var edits []compat.FieldEdit
	var names []string
	for _, field := range fields {
		edit.At = field.Position
		edits = append(edits, edit)
		names = append(names, field.Name)
	}
	return s.revised(ctx, history, edits, fmt.Sprintf(description, list(names)))
}
