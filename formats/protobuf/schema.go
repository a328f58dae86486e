package protobuf

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/descriptor"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/link"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/record"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/rewrite"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/shape"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// schema is a parsed and linked Protobuf schema. It never changes after parsing.
type schema struct {
	source compat.Source
	file   *tree.File
	// text is the stored text: the file as printed in Confluent's layout.
	text string
	// withWeakImports is set for a descriptor that has weak imports. It is the text with those
	// as plain imports, which is how the first release read them.
	withWeakImports string
}

var _ interface {
	compat.Explainer
	compat.Tagger
	compat.Codec
	compat.Shaper
	compat.Describer
} = (*schema)(nil)

func (s *schema) Format() compat.Format { return Format }

func (s *schema) Source() compat.Source { return s.source }

func (s *schema) Text() string { return s.text }

func (s *schema) Fingerprint() [32]byte { return sha256.Sum256([]byte(s.text)) }

// Normalized returns the text with full type names and with declarations in a fixed order.
func (s *schema) Normalized() (string, error) {
	if err := link.CheckTypes(s.file); err != nil {
		return "", err
	}
	file, _, err := rewrite.Normalize(s.file)
	if err != nil {
		return "", err
	}
	normalized := text.Print(file)
	if normalized == s.text {
		return s.text, nil
	}
	if err := checkStored(normalized); err != nil {
		return "", err
	}
	return normalized, nil
}

// FormerText is the text that the first release stored for this source, or empty if it stores
// the same today.
func (s *schema) FormerText(normalize bool) string {
	if s.withWeakImports == "" {
		return ""
	}
	src := compat.Source{Text: s.withWeakImports, Imports: s.source.Imports, Lenient: true}
	former, err := Format.Parse(context.Background(), src)
	if err != nil {
		return "" // Then it was refused, and nothing was stored.
	}
	if !normalize {
		return former.Text()
	}
	normalized, _ := former.Normalized()
	return normalized
}

// Render returns the schema in one of Confluent's output formats, or the stored text if the
// form is unknown.
func (s *schema) Render(form string) (string, error) {
	switch strings.ToLower(form) {
	case "serialized":
		return descriptor.Serialize(s.file)
	case "ignore_extensions":
		return text.Print(rewrite.WithoutExtensions(s.file)), nil
	default:
		return s.text, nil
	}
}

// FieldNames lists the fields of the top-level messages, without groups and members of oneofs.
func (s *schema) FieldNames() []string {
	var names []string
	for _, m := range s.file.Messages {
		for _, field := range m.Fields {
			names = append(names, field.Name)
		}
	}
	return names
}

func (s *schema) Tags() ([]compat.Tagged, error) { return rewrite.Tags(s.file) }

func (s *schema) EditTags(add, remove []compat.Tagged) (string, error) {
	file, err := rewrite.EditTags(s.file, add, remove)
	if err != nil {
		return "", err
	}
	return text.Print(file), nil
}

func (s *schema) Shape() []*compat.Type { return s.Describe().Roots }

func (s *schema) Describe() compat.Description { return shape.Of(s.file, s.position) }

func (s *schema) Decode(payload []byte) (string, error) {
	decoded, err := s.DecodeRecord(payload)
	return decoded.JSON, err
}

func (s *schema) DecodeRecord(payload []byte) (compat.Record, error) {
	return record.Decode(s.file, payload)
}

func (s *schema) Encode(r compat.Record) (compat.Payload, error) { return record.Encode(s.file, r) }

// FirstIndexes is the serializers' short form of the index list [0].
func (s *schema) FirstIndexes() []byte { return []byte{0} }

func (s *schema) FromGlue(payload []byte) (prefix, rest []byte, err error) {
	return record.FromGlue(s.file, payload)
}

// Compare lists the findings that make this schema incompatible with the old one.
func (s *schema) Compare(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	sides, changes, err := s.changes(c)
	return s.findings(sides, changes), err
}

// sides arranges the two schemas as writer and reader, and reports whether they differ at all.
// A schema is always compatible with itself, even where the rules would object, as when two
// fields share a number.
func (s *schema) sides(c compat.Comparison) (sides diff.Sides, differ bool) {
	old := c.Old.(*schema)
	same := old.text == s.text && slices.Equal(old.source.Imports, s.source.Imports)
	return diff.Arrange(old.file, s.file, c.Direction), !same
}

// changes lists the breaking changes between the old schema and this one.
func (s *schema) changes(c compat.Comparison) (diff.Sides, []diff.Change, error) {
	sides, differ := s.sides(c)
	if !differ {
		return sides, nil, nil
	}
	changes, err := diff.Files(sides.Writer, sides.Reader, c.Budget)
	return sides, changes, err
}

// findings turns breaking changes into findings, one for each and in the same order.
func (s *schema) findings(sides diff.Sides, changes []diff.Change) []compat.Finding {
	var findings []compat.Finding
	for _, change := range changes {
		finding := sides.Finding(change)
		finding.Position = s.position(finding.Position)
		findings = append(findings, finding)
	}
	return findings
}

// position returns p, or no position if the schema was submitted as a descriptor. Positions
// then refer to a generated text that the user has never seen.
func (s *schema) position(p compat.Position) compat.Position {
	if s.file.Source != s.source.Text {
		return compat.Position{}
	}
	return p
}
