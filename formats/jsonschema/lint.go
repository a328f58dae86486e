package jsonschema

import (
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// Lint warns about open objects in the first version of a subject. It has no warnings
// about normalizing, which only sorts keys.
func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	set, err := document.Open(s.source)
	if !o.First || s.invalid != nil || err != nil {
		return nil
	}
	root := meaning.Read(set)
	l := linter{root: rootName(root), locator: s.locator(), seen: map[*meaning.Schema]bool{}}
	l.visit(root, nil, false)
	return l.warnings
}

// linter walks a schema and collects a warning for each open object.
type linter struct {
	root     string
	locator  *jsontree.Locator
	seen     map[*meaning.Schema]bool
	warnings []compat.Warning
}

// visit checks a schema and all below it. partial is set if the schema is one of
// several that describe a value together. Closing such a schema would reject the
// properties of the others, so it gets no warning.
func (l *linter) visit(s *meaning.Schema, trail []diff.Step, partial bool) {
	if s == nil || l.seen[s] {
		return
	}
	inOwnText := s.Site.Exists() && s.Site.Document.Main
	overLimit := len(l.warnings) >= maxWarnings || len(trail) > jsontree.MaxDepth
	if !inOwnText || overLimit {
		return
	}
	l.seen[s] = true
	if len(s.Names) > 0 && !partial && len(s.AllOf) == 0 && isOpen(s) {
		l.warnings = append(l.warnings, compat.Warning{
			ID:       openObject.ID,
			Path:     diff.FieldOf(l.root, trail),
			Position: l.locator.Position(s.Site.Start()),
			Message: "This object allows undeclared properties, " +
				"so a later version that adds a typed property to it will be refused; " +
				`set "additionalProperties": false now, or set compatibilityPolicy to LENIENT.`,
		})
	}
	down := func(way diff.Way, name string, s *meaning.Schema, partial bool) {
		l.visit(s, append(trail, diff.Step{Way: way, Name: name}), partial)
	}
	for _, name := range s.Names {
		down(diff.Property, name, s.Properties[name], false)
	}
	for i, item := range s.Prefix {
		down(diff.Item, strconv.Itoa(i), item, false)
	}
	down(diff.Element, "", s.Items, false)
	down(diff.Other, "additionalProperties", s.Additional, false)
	branchesArePartial := partial || len(s.Names) > 0 || len(s.AllOf) > 1 || s.UnevaluatedProperties != nil
	for _, branch := range slices.Concat([]*meaning.Schema{s.Ref}, s.AnyOf, s.OneOf, s.AllOf) {
		down(diff.Branch, "", branch, branchesArePartial)
	}
}

// isOpen reports whether an object lets undeclared properties hold any value.
func isOpen(s *meaning.Schema) bool {
	return len(s.Patterns) == 0 && s.UnevaluatedProperties == nil && (s.Additional == nil || s.Additional.Site.True())
}
