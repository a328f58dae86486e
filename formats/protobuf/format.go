package protobuf

import (
	"context"
	"errors"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/descriptor"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/link"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/warning"
)

// Format is the schema type PROTOBUF.
var Format compat.Format = format{}

// format implements [compat.Format] for Protobuf.
type format struct{}

func (format) Name() string { return "PROTOBUF" }

func (format) Title() string { return "Protobuf" }

func (format) Starter() string {
	return "syntax = \"proto3\";\n\nmessage Greeting {\n  string text = 1;\n}"
}

func (format) Extensions() []string { return []string{".proto"} }

// Parse reads and links a schema, and prints the text that the registry stores for it.
func (format) Parse(ctx context.Context, src compat.Source) (compat.Schema, error) {
	file, err := link.Load(ctx, src)
	if err != nil {
		return nil, err
	}
	s := &schema{source: src, file: file, text: text.Print(file)}
	switch {
	case s.text == "" && (!src.Lenient || src.Unvalidated):
		return nil, &compat.ParseError{Message: "the schema declares nothing; add a message"}
	case s.text == file.Source:
		s.text = file.Source // One copy is enough.
	default:
		if err := checkStored(s.text); err != nil {
			return nil, err
		}
	}
	s.withWeakImports, err = descriptor.TextWithWeakImports(ctx, src.Text)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// checkStored refuses a printed text that exceeds the parser's limits. Printing can make a
// text longer, and the registry must be able to parse whatever it stores.
func checkStored(stored string) error {
	_, err := text.Measure(stored)
	if refusal, ok := errors.AsType[*compat.ParseError](err); ok {
		return &compat.ParseError{Message: "in the text that would be stored, " + refusal.Message}
	}
	return err
}

// Rules lists the rules that refuse a change, followed by the warnings.
func (format) Rules() []compat.Rule {
	var rules []compat.Rule
	for _, rule := range slices.Concat(diff.Rules(), warning.Rules()) {
		rules = append(rules, *rule)
	}
	return rules
}
