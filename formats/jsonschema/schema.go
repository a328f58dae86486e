package jsonschema

import (
	"crypto/sha256"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// schema is a parsed JSON Schema. Parsed schemas are cached, so it keeps only what
// Compare needs, and the other methods parse the source again.
type schema struct {
	source compat.Source
	// text is the source as the registry stores it: compact, with numbers as Java prints
	// them.
	text  string
	graph *graph.Graph
	// invalid says why a text that was parsed leniently has no graph.
	invalid error
}

func (s *schema) Format() compat.Format { return Format }

func (s *schema) Source() compat.Source { return s.source }

func (s *schema) Text() string { return s.text }

// Normalized is the stored text with the keys of every object sorted.
func (s *schema) Normalized() (string, error) { return document.Normalized(s.tree()), nil }

// Render returns the stored text, since JSON Schema has no other rendering.
func (s *schema) Render(string) (string, error) { return s.text, nil }

// Fingerprint hashes the stored text, because Confluent takes two schemas for
// different even if only the order of their keys differs.
func (s *schema) Fingerprint() [32]byte { return sha256.Sum256([]byte(s.text)) }

// FieldNames lists the properties that the root declares.
func (s *schema) FieldNames() []string {
	var names []string
	for name := range s.tree().Get("properties").Members() {
		names = append(names, name)
	}
	return names
}

// tree parses the source text again.
func (s *schema) tree() jsontree.Value {
	root, _ := document.ParseJSON(s.source.Text) // Parse has accepted it.
	return root
}

// locator turns offsets in the source text into lines and columns.
func (s *schema) locator() *jsontree.Locator {
	return jsontree.NewLocator(strings.TrimPrefix(s.source.Text, document.BOM))
}
