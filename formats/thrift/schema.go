package thrift

import (
	"crypto/sha256"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/shape"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// schema is a parsed and linked Thrift schema. It never changes after parsing.
type schema struct {
	source compat.Source
	file   *tree.File
	// text is the stored text.
	text string
}

var _ interface {
	compat.Explainer
	compat.Codec
	compat.Shaper
	compat.Describer
	compat.Numberer
	compat.RecordGuesser
	compat.Reviser
} = (*schema)(nil)

func (s *schema) Format() compat.Format { return Format }

func (s *schema) Source() compat.Source { return s.source }

func (s *schema) Text() string { return s.text }

func (s *schema) Render(string) (string, error) { return s.text, nil }

func (s *schema) Fingerprint() [32]byte { return sha256.Sum256([]byte(s.text)) }

// Normalized parses the text again, since a syntax tree is too large to keep for this.
func (s *schema) Normalized() (string, error) {
	syntax, err := idl.Parse(s.text)
	if err != nil {
		return "", err
	}
	idl.Normalize(syntax)
	return idl.Print(syntax), nil
}

// FieldNames lists the fields of all the file's structs.
func (s *schema) FieldNames() []string {
	var names []string
	for _, t := range s.file.Structs {
		for _, f := range t.Fields {
			names = append(names, f.Name)
		}
	}
	return names
}

func (s *schema) Shape() []*compat.Type { return s.Describe().Roots }

func (s *schema) Describe() compat.Description { return shape.Of(s.file) }

func (s *schema) Numbers() []compat.Numbered { return shape.Numbers(s.file) }
