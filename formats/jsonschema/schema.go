package jsonschema

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// schema keeps only what comparisons need. All else parses the source again.
type schema struct {
	source compat.Source
	text   string
	graph  *graph.Graph
	// invalid says why a text that was parsed leniently has no graph.
	invalid error
}

func (s *schema) Format() compat.Format { return Format }

func (s *schema) Source() compat.Source { return s.source }

func (s *schema) Text() string { return s.text }

func (s *schema) Normalized() (string, error) { return document.Normalized(s.tree()), nil }

func (s *schema) Render(string) (string, error) { return s.text, nil }

// Fingerprint goes by the stored text, since even the order of keys tells two
// schemas apart.
func (s *schema) Fingerprint() [32]byte { return sha256.Sum256([]byte(s.text)) }

func (s *schema) FieldNames() []string {
	var names []string
	for name := range s.tree().Get("properties").Members() {
		names = append(names, name)
	}
	return names
}

func (s *schema) tree() jsontree.Value {
	root, _ := document.ParseJSON(s.source.Text) // Parse has accepted it.
	return root
}

func (s *schema) locator() *jsontree.Locator {
	return jsontree.NewLocator(strings.TrimPrefix(s.source.Text, document.BOM))
}

func (s *schema) Compare(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	old, obstacle := s.counterpart(c)
	if old == nil {
		return obstacle, nil
	}
	writer, reader := roles(c.Direction, old.graph, s.graph)
	faults, err := diff.Compare(writer, reader, diff.Options{Lenient: c.Lenient, Budget: c.Budget})
	if len(faults) == 0 {
		return nil, err
	}
	return s.findings(faults, c.Direction), nil
}

// counterpart is the old schema, or else the reason why there is nothing to compare.
func (s *schema) counterpart(c compat.Comparison) (*schema, []compat.Finding) {
	old, ok := c.Old.(*schema)
	var message string
	switch {
	case !ok:
		message = "The old schema is not a JSON Schema."
	case old.invalid != nil:
		message = fmt.Sprintf("The old schema was stored unchecked and cannot be read (%v); delete that version or use a new subject.", old.invalid)
	case s.invalid != nil:
		message = fmt.Sprintf("The new schema cannot be read (%v).", s.invalid)
	default:
		return old, nil
	}
	return nil, []compat.Finding{{Direction: c.Direction, Path: "#/", Message: message}}
}

// roles turns what belongs to the old and the new schema into what belongs to
// the writer and the reader, and back.
func roles[T any](direction compat.Direction, older, newer T) (writer, reader T) {
	if direction == compat.OldReadsNew {
		return newer, older
	}
	return older, newer
}

func says(f *diff.Fault, direction compat.Direction) string {
	return f.Says(roles(direction, "the old schema", "the new schema"))
}

func (s *schema) findings(faults []diff.Fault, direction compat.Direction) []compat.Finding {
	locator := s.locator()
	findings := make([]compat.Finding, len(faults))
	for i := range faults {
		f := &faults[i]
		path := f.Path()
		findings[i] = compat.Finding{
			ErrorType: f.Rule.ID,
			Direction: direction,
			Path:      path,
			Position:  locator.Position(int(nearest(f, direction).Offset)),
			Message:   fmt.Sprintf("At '%s', %s.", path, says(f, direction)),
		}
	}
	return findings
}

// nearest is the node of the new schema's own text that is closest to a fault.
func nearest(f *diff.Fault, direction compat.Direction) *graph.Node {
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
