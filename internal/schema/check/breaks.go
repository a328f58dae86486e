package check

import (
	"cmp"
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// breakCheck gives the check that shows what is let through at the level NONE, or by the
// start of a compatibility group. NONE is measured against BACKWARD, the default level.
func breakCheck(previous compat.Version, config model.Config) Check {
	history := compat.History{Level: config.Level, Versions: []compat.Version{previous}, Lenient: config.Lenient()}
	excuse := "the schema starts a new compatibility group"
	if config.Level == compat.None {
		history.Level = compat.Backward
		excuse = "the level is NONE"
	}
	run := func(_ context.Context, schema compat.Schema, budget *compat.Budget) (Result, error) {
		budgeted := history
		budgeted.Budget = budget
		findings, err := compat.Explain(schema, budgeted)
		var result Result
		for _, f := range findings {
			result.Warnings = append(result.Warnings, compat.Warning{
				ID:        breakAllowed.ID,
				Direction: f.Direction,
				Version:   f.Version,
				Path:      cmp.Or(f.Field, f.Path),
				Position:  f.Position,
				Example:   f.Example,
				Message:   fmt.Sprintf("%s %s would refuse this, but %s.", cmp.Or(f.Cause, f.Message), history.Level, excuse),
			})
		}
		return result, err
	}
	return Check{Key: "breaks " + excuse, Advisory: true, Rules: []compat.Rule{breakAllowed}, Run: run}
}
