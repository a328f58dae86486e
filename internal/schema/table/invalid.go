package table

import (
	"context"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// IsGuess reports whether a schema's table would be made up, because the schema was parsed
// leniently and has types that cannot be read.
func IsGuess(schema compat.Schema) bool {
	root, _ := buildOutline(schema)
	_, found := invalidFinding(schema, root)
	return found
}

// invalidFinding says why an outline is made up, if it is. The outline still takes its ids
// in a replay, since later columns of users' tables are numbered after them.
//
// A shape shows what it cannot read as any value, as it does a JSON Schema's {}. Only a
// parse with checks tells the two apart.
func invalidFinding(schema compat.Schema, outline *column) (compat.Finding, bool) {
	if schema == nil || outline == nil || !hasUnnamedAny(outline) {
		return compat.Finding{}, false
	}
	checked := compat.Source{Text: schema.Source().Text, Imports: schema.Source().Imports}
	// The text has been parsed once already, so the work is bounded.
	if _, err := schema.Format().Parse(context.Background(), checked); err != nil {
		return tableFinding(invalidSchema, "cannot be derived from an invalid schema: %.300s", err), true
	}
	return compat.Finding{}, false
}

func hasUnnamedAny(c *column) bool {
	isUnnamedAny := func(t *compat.Type) bool { return t.Kind == compat.KindAny && t.Name == "" }
	return slices.ContainsFunc(c.shapes, isUnnamedAny) || slices.ContainsFunc(c.Children, hasUnnamedAny)
}
