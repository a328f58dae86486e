package jsonschema

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// Compare gives Confluent's verdict for one direction, as a list of findings. It uses
// only the cached graphs, and searches for no examples.
func (s *schema) Compare(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	old, valid := s.counterpart(c)
	if !valid {
		return s.invalidFindings(old, c.Direction), nil
	}
	writer, reader := roles(c.Direction, old.graph, s.graph)
	diffs, err := diff.Compare(writer, reader, diff.Options{Lenient: c.Lenient, Budget: c.Budget})
	// A comparison that runs out of budget has an error and no findings.
	if len(diffs) == 0 {
		return nil, err
	}
	return s.findings(diffs, c.Direction), nil
}

// counterpart returns the old schema of a comparison, and reports whether both schemas
// are valid. The caller must have ruled out another format with [foreign.Is].
func (s *schema) counterpart(c compat.Comparison) (old *schema, valid bool) {
	old = c.Old.(*schema)
	return old, old.invalid == nil && s.invalid == nil
}

// invalidFindings returns the one finding of a comparison in which a schema is
// invalid.
func (s *schema) invalidFindings(old *schema, direction compat.Direction) []compat.Finding {
	message := fmt.Sprintf("The new schema cannot be read (%v).", s.invalid)
	if old.invalid != nil {
		message = fmt.Sprintf("The old schema was stored unchecked and cannot be read (%v); "+
			"delete that version or use a new subject.", old.invalid)
	}
	return []compat.Finding{{Direction: direction, Path: "#/", Message: message}}
}

// roles orders an old and a new value as writer and reader. It only ever swaps them,
// so it also orders a writer's and a reader's value as old and new.
func roles[T any](direction compat.Direction, older, newer T) (writer, reader T) {
	if direction == compat.OldReadsNew {
		return newer, older
	}
	return older, newer
}

// messageOf words a finding, with the writer and the reader called the old and the new
// schema.
func messageOf(f *diff.Finding, direction compat.Direction) string {
	return f.Message(roles(direction, "the old schema", "the new schema"))
}

// findings converts the findings of package diff, adding messages and positions.
func (s *schema) findings(diffs []diff.Finding, direction compat.Direction) []compat.Finding {
	locator := s.locator()
	findings := make([]compat.Finding, len(diffs))
	for i := range diffs {
		f := &diffs[i]
		path := f.Path()
		findings[i] = compat.Finding{
			ErrorType: f.Rule.ID,
			Direction: direction,
			Path:      path,
			Position:  locator.Position(int(nearest(f, direction).Offset)),
			Message:   fmt.Sprintf("At '%s', %s.", path, messageOf(f, direction)),
		}
	}
	return findings
}

// nearest returns the node closest to a finding that lies in the new schema's own
// text. A node from a referenced schema has no position there, so the search goes up
// the trail to the $ref.
func nearest(f *diff.Finding, direction compat.Direction) *graph.Node {
	_, n := roles(direction, f.Writer, f.Reader)
	if f.Member && n.Kind == graph.Object && n.Offset >= 0 {
		if property := n.Property(f.Name); property != nil {
			n = property.Schema
		}
	}
	for i := len(f.Trail) - 1; n.Offset < 0 && i >= 0; i-- {
		_, n = roles(direction, f.Trail[i].Writer, f.Trail[i].Reader)
	}
	return n
}
