package avro

import (
	"cmp"
	"context"
	"crypto/sha256"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Format parses Avro schemas.
var Format compat.Format = format{}

// format implements [compat.Format], which documents its methods.
type format struct{}

func (format) Name() string { return "AVRO" }

func (format) Title() string { return "Avro" }

func (format) Starter() string {
	return `{"type":"record","name":"Greeting","fields":[{"name":"text","type":"string"}]}`
}

func (format) Extensions() []string { return []string{".avsc"} }

func (format) Rules() []compat.Rule {
	rules := make([]compat.Rule, len(catalogue))
	for i, rule := range catalogue {
		rules[i] = *rule
	}
	return rules
}

func (format) Parse(ctx context.Context, src compat.Source) (compat.Schema, error) {
	s, err := parse(ctx, src)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// schema is a parsed Avro schema.
type schema struct {
	src  compat.Source
	root use
	// types lists the named types by their ordinal, those of references too.
	types []*node
	// orderSensitive is set when a type is recursive or a field has aliases. Only then can
	// the order of comparisons change a verdict.
	orderSensitive bool
	// text is the form that the registry stores.
	text        string
	fingerprint [32]byte
}

// parse reads a schema with its references, and computes its fingerprint and its stored
// text.
func parse(ctx context.Context, src compat.Source) (*schema, error) {
	p := newParser(ctx, src.Lenient)
	if err := p.readImports(src.Imports); err != nil {
		return nil, err
	}
	root, err := p.readComplete(src.Text)
	if err != nil {
		return nil, err
	}
	s := &schema{src: src, root: root, types: p.types, orderSensitive: p.usedEarly || p.fieldAliases}

	out := s.printer(fingerprinted)
	out.buf = make([]byte, 0, len(src.Text)+len(`{"namespace":""}`))
	out.node(root.node, "")
	if out.tooDeep {
		return nil, p.errorAt(root.at, "types are nested deeper than the limit of %d", maxNesting)
	}
	s.fingerprint = sha256.Sum256(out.buf)
	// For most schemas the two forms are the same, which saves printing a second time.
	if !out.sameAsStored {
		out.restart(stored)
		out.node(root.node, "")
	}
	// If the source is already in the stored form, share its memory.
	s.text = src.Text
	if string(out.buf) != src.Text {
		s.text = string(out.buf)
	}
	// The stored text must parse again, and two things can prevent that. Printing moves a
	// definition to its first use, which can nest it too deep. And a name without a
	// namespace may come to mean a type of the enclosing namespace.
	moved := p.usedEarly || len(src.Imports) > 0
	if moved && len(s.text) > jsontree.MaxDepth {
		if _, err := jsontree.Parse(s.text, jsontree.Options{}); err != nil {
			return nil, p.errorAt(root.at,
				"with each type defined at its first use, the schema is nested deeper than the limit of %d",
				jsontree.MaxDepth)
		}
	}
	if out.bareName && !s.readsBack(ctx) {
		return nil, cmp.Or(ctx.Err(), p.errorAt(root.at,
			"a type without a namespace is used where its name also means another type; give it a namespace"))
	}
	return s, nil
}

// readsBack reports whether the stored text can be parsed again.
func (s *schema) readsBack(ctx context.Context) bool {
	p := newParser(ctx, true)
	if p.readImports(s.src.Imports) != nil {
		return false
	}
	_, err := p.readComplete(s.text)
	return err == nil
}

// reparse reads another text with the same references, leniently.
func (s *schema) reparse(text string) (*schema, error) {
	return parse(context.Background(), compat.Source{Text: text, Imports: s.src.Imports, Lenient: true})
}

// owns reports whether a value is in the schema's own text, not a reference's.
func (s *schema) owns(v jsontree.Value) bool { return v.Root() == s.root.at }

func (s *schema) Format() compat.Format { return Format }

func (s *schema) Source() compat.Source { return s.src }

func (s *schema) Text() string { return s.text }

func (s *schema) Fingerprint() [32]byte { return s.fingerprint }

// Render gives the stored text, or for the form "resolved" a text that also defines the
// types of the references.
func (s *schema) Render(form string) (string, error) {
	if strings.EqualFold(form, "resolved") && len(s.src.Imports) > 0 {
		return s.printer(resolved).print(s.root.node, ""), nil
	}
	return s.text, nil
}

// FieldNames lists the fields of a top-level record, and nothing for another type.
func (s *schema) FieldNames() []string {
	if s.root.kind != kindRecord {
		return nil
	}
	names := make([]string, len(s.root.fields))
	for i := range names {
		names[i] = s.root.fields[i].name
	}
	return names
}

// roles says which schema of a comparison is the reader and which the writer.
type roles struct {
	reader, writer *schema
	// forward is set when the new schema is the writer.
	forward bool
}

// roles assigns the roles for a comparison in which s is the new schema. The
// caller has checked with [foreign.Is] that the old schema is Avro too.
func (s *schema) roles(c compat.Comparison) roles {
	old := c.Old.(*schema)
	if c.Direction == compat.OldReadsNew {
		return roles{reader: old, writer: s, forward: true}
	}
	return roles{reader: s, writer: old}
}

// newAndOld takes a value from the reader's side and one from the writer's, and returns
// first the one that belongs to the new schema.
func newAndOld[T any](r roles, reader, writer T) (newer, old T) {
	if r.forward {
		return writer, reader
	}
	return reader, writer
}

// schemaNames names the reader's and the writer's schema for a message.
func (r roles) schemaNames() (reader, writer string) {
	if r.forward {
		return "the old schema", "the new schema"
	}
	return "the new schema", "the old schema"
}
