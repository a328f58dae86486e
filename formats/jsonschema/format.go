package jsonschema

import (
	"context"
	"errors"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// Format is JSON Schema. Its name is "JSON".
var Format compat.Format = format{}

// format implements [compat.Format].
type format struct{}

func (format) Name() string { return "JSON" }

func (format) Title() string { return "JSON Schema" }

func (format) Starter() string {
	return `{"type":"object","properties":{"text":{"type":"string"}},"additionalProperties":false}`
}

func (format) Extensions() []string { return []string{".json", ".jsonschema"} }

// Rules lists the rules behind findings, and then those behind warnings.
func (format) Rules() []compat.Rule {
	var rules []compat.Rule
	for _, rule := range diff.Rules {
		entry := rule.Rule
		if rule.Lenient {
			entry.Why += " The LENIENT policy lifts this rule."
		}
		rules = append(rules, entry)
	}
	for _, rule := range warningRules {
		rules = append(rules, *rule)
	}
	return rules
}

// Parse reads a source into a graph. A text that is not JSON is always refused. One
// that is JSON but no valid schema is refused unless the source is lenient.
func (format) Parse(ctx context.Context, src compat.Source) (compat.Schema, error) {
	root, err := document.ParseJSON(src.Text)
	if err != nil {
		return nil, err
	}
	s := &schema{source: src, text: src.Text}
	// Most texts are already in their stored form, and then share the source's memory.
	if stored := document.Stored(make([]byte, 0, len(src.Text)), root); string(stored) != src.Text {
		s.text = string(stored)
	}
	s.graph, s.invalid = read(ctx, src, root)
	if s.invalid == nil {
		return s, nil
	}
	// A lenient parse keeps an invalid schema. Other errors, such as a cancelled context,
	// always count.
	_, isParseError := errors.AsType[*compat.ParseError](s.invalid)
	if !isParseError || checked(src) {
		return nil, s.invalid
	}
	return s, nil
}

// checked reports whether a source has to be a schema, and not merely JSON.
func checked(src compat.Source) bool { return !src.Lenient || src.Unvalidated }

// read builds the graph of a parsed text, and checks the property names if the source
// asks for that.
func read(ctx context.Context, src compat.Source, root jsontree.Value) (*graph.Graph, error) {
	set, err := document.NewSet(src, root)
	if err != nil {
		return nil, err
	}
	g, err := graph.Read(ctx, set)
	if err != nil {
		return g, err
	}
	checksNames := src.ValidateFields && checked(src) && g.Root.Kind == graph.Object
	if !checksNames {
		return g, nil
	}
	for _, property := range g.Root.Members {
		if strings.HasPrefix(property.Name, "$$") {
			return nil, set.Root.Errorf(root.Get("properties").Key(property.Name),
				"validateFields reserves names that start with $$; rename the property %.80q", property.Name)
		}
	}
	return g, nil
}
