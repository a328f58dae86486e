package jsonschema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/internal/lint"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/library"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxReason bounds what a warning quotes from the library.
const maxReason = 300

// Lint warns about what jsonschema/v5 does not compile, and about open objects while
// they can still be closed. It has no warnings about normalizing, which only sorts keys.
func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	set, err := document.Open(s.source)
	if s.invalid != nil || err != nil {
		return nil
	}
	lintPrevious := func() []compat.Warning {
		if previous, ok := o.Previous.Schema.(*schema); ok {
			return previous.libraryWarnings()
		}
		return nil
	}
	warnings := lint.Fresh(s.libraryWarnings(), o, lintPrevious, causeOf)
	warnings = lint.Cap(oncePerPattern(warnings), maxWarnings)
	locator := s.locator()
	for i, w := range warnings {
		// A pointer that leads nowhere gives the start of the text.
		site, _ := set.Find(set.Root, w.Path)
		warnings[i].Position = locator.Position(site.Start())
		warnings[i].Path = diff.Clip(w.Path, maxReason)
	}
	// Only a new reader under the STRICT policy cannot add a property to an open object.
	newReads := o.Level == "" || slices.Contains(o.Level.Directions(), compat.NewReadsOld)
	if o.First && newReads && !o.Lenient {
		warnings = append(warnings, s.openObjectWarning(set)...)
	}
	return warnings
}

// libraryWarnings has one warning for each place that jsonschema/v5 objects to. Their paths
// are JSON pointers, and they have no positions yet.
func (s *schema) libraryWarnings() (warnings []compat.Warning) {
	objections, tried := library.Compile(s.text, s.source.Imports)
	if !tried {
		const message = "The schema is too large or too deep to find out whether jsonschema/v5, the Go library, compiles it."
		return []compat.Warning{{ID: librarySkipped.ID, Path: "#", Message: message}}
	}
	for _, objection := range objections {
		rule := libraryRejects
		if objection.Pattern {
			rule = patternNotPortable
		}
		warnings = append(warnings, compat.Warning{
			ID:   rule.ID,
			Path: objection.Pointer,
			Message: fmt.Sprintf("Go clients that validate records will fail, as jsonschema/v5 does not compile this schema: %s.",
				diff.Clip(objection.Reason, maxReason)),
		})
	}
	return warnings
}

// arrayIndex matches the index of an element in a pointer, or in a reason of the library.
var arrayIndex = regexp.MustCompile(`/\d+\b|index \d+ and \d+`)

// causeOf identifies a library's objection after its place has moved. A pattern is the
// same wherever it stands.
func causeOf(w compat.Warning) string {
	if w.ID == patternNotPortable.ID {
		return w.Message
	}
	return arrayIndex.ReplaceAllString(w.Path+" "+w.Message, "")
}

// oncePerPattern keeps the first of the warnings about one pattern.
func oncePerPattern(warnings []compat.Warning) []compat.Warning {
	seen := map[string]bool{}
	return slices.DeleteFunc(warnings, func(w compat.Warning) bool {
		repeated := w.ID == patternNotPortable.ID && seen[w.Message]
		seen[w.Message] = true
		return repeated
	})
}

// openObjectWarning has one warning for all open objects, since they share a remedy, or
// none if there are none.
func (s *schema) openObjectWarning(set *document.Set) []compat.Warning {
	root := meaning.Read(set)
	l := linter{root: rootName(root), seen: map[*meaning.Schema]bool{}}
	l.visit(root, nil, false)
	if l.open == 0 {
		return nil
	}
	subject, object := "This object allows", "it"
	if l.open > 1 {
		subject, object = fmt.Sprintf("This object and %d more allow", l.open-1), "one of them"
	}
	return []compat.Warning{{
		ID:       openObject.ID,
		Path:     l.firstPath,
		Position: s.locator().Position(l.firstOffset),
		Message: subject + " undeclared properties, so a later version that adds a typed property to " + object +
			` will be refused; set "additionalProperties": false now, or set compatibilityPolicy to LENIENT.`,
	}}
}

// linter walks a schema, counts its open objects and locates the first.
type linter struct {
	root        string
	seen        map[*meaning.Schema]bool
	open        int
	firstPath   string
	firstOffset int
}

// visit checks a schema and all below it. partial is set if the schema is one of
// several that describe a value together. Closing such a schema would reject the
// properties of the others, so it is not counted.
func (l *linter) visit(s *meaning.Schema, trail []diff.Step, partial bool) {
	if s == nil || l.seen[s] {
		return
	}
	inOwnText := s.Site.Exists() && s.Site.Document.Main
	if !inOwnText || len(trail) > jsontree.MaxDepth {
		return
	}
	l.seen[s] = true
	if len(s.Names) > 0 && !partial && len(s.AllOf) == 0 && isOpen(s) {
		if l.open == 0 {
			l.firstPath = diff.FieldOf(l.root, trail)
			l.firstOffset = s.Site.Start()
		}
		l.open++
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
