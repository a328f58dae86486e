package jsonschema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/example"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

const (
	// searchSteps bounds one search for a record, and analysisSteps all the searches
	// of one comparison. A step takes some 100 ns.
	searchSteps   = 150_000
	analysisSteps = 750_000
	// maxCauses bounds the causes of one finding that are searched for a record.
	maxCauses = 4
)

// analysis is a comparison with all that Explain and Warn need beyond the verdict: where
// each node was written, what records each schema allows, and a search for examples.
type analysis struct {
	compat.Comparison
	// schema is the new schema, and traced is its graph with the origin of each node.
	schema *schema
	traced *graph.Traced
	// writer and reader say which records each side allows.
	writer, reader *meaning.Schema
	// diffs holds the findings of Confluent's rules, with their causes.
	diffs  []diff.Finding
	search *example.Search
	// steps is what the searches have left.
	steps int
}

// analyze parses both schemas again and compares them, this time asking for the causes
// of each finding.
func (s *schema) analyze(old *schema, c compat.Comparison) (*analysis, error) {
	if !c.Budget.Spend((len(old.text) + len(s.text)) / 2) {
		return nil, c.Budget.Err()
	}
	older, err := graph.Trace(old.source)
	if err != nil {
		return nil, err
	}
	newer, err := graph.Trace(s.source)
	if err != nil {
		return nil, err
	}
	a := &analysis{Comparison: c, schema: s, traced: newer, steps: analysisSteps}
	writer, reader := roles(c.Direction, older, newer)
	a.writer, a.reader = meaning.Read(writer.Set), meaning.Read(reader.Set)
	a.search = example.NewSearch(a.writer, a.reader)
	options := diff.Options{Lenient: c.Lenient, Causes: true, Budget: c.Budget}
	a.diffs, err = diff.Compare(writer.Graph, reader.Graph, options)
	return a, err
}

// rootName is a schema's title, if that looks like the name of a type.
func rootName(root *meaning.Schema) string {
	title := root.Site.Get("title").Str()
	outsideName := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	if len(title) > 64 || strings.ContainsFunc(title, outsideName) {
		return ""
	}
	return title
}

// rootName is the name that starts every field path. It comes from the new schema.
func (a *analysis) rootName() string {
	_, newer := roles(a.Direction, a.writer, a.reader)
	return rootName(newer)
}

// each visits records that differ at the end of a route and that the reader rejects.
// It spends at most the given steps, and charges them to the comparison.
func (a *analysis) each(route []example.Key, steps int, visit func(meaning.Value, []meaning.Violation) (more bool)) {
	steps = min(steps, a.steps)
	if steps <= 0 || a.Budget.Err() != nil {
		a.search.Incomplete = true
		return
	}
	a.search.Steps = steps
	for record, violations := range a.search.Rejected(route) {
		if !visit(record, violations) {
			break
		}
	}
	spent := steps - a.search.Steps
	a.steps -= spent
	a.Budget.Spend(spent)
}

// find searches along a route for an example with a wanted violation, and returns nil
// if it finds none.
func (a *analysis) find(route []example.Key, wanted func(meaning.Violation) bool) (found *compat.Example) {
	a.each(route, searchSteps, func(record meaning.Value, violations []meaning.Violation) bool {
		if i := slices.IndexFunc(violations, wanted); i >= 0 {
			found = a.prove(record, violations[i])
		}
		return found == nil
	})
	return found
}

// prove makes an example of a record, or returns nil if the validator does not confirm
// it.
func (a *analysis) prove(record meaning.Value, v meaning.Violation) *compat.Example {
	if !a.search.Prove(record) {
		return nil
	}
	text := record.String()
	field := subjectOf(fieldAt("", v.Location(), true))
	return &compat.Example{JSON: text, Bytes: []byte(text), Rejection: field + " " + v.Reason()}
}

// fieldAt names a place in a record, with or without the positions in arrays.
func fieldAt(root string, location []meaning.Hop, positions bool) string {
	trail := make([]diff.Step, len(location))
	for i, hop := range location {
		trail[i].Name = hop.Member
		switch {
		case !hop.InArray:
			trail[i].Way = diff.Property
		case positions:
			trail[i].Way = diff.Item
		default:
			trail[i].Way = diff.Element
		}
	}
	return diff.FieldOf(root, trail)
}
