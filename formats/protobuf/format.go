package protobuf

import (
	"context"
	"errors"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/hazard"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/link"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
)

// Format is the schema type PROTOBUF.
var Format compat.Format = format{}

type format struct{}

func (format) Name() string { return "PROTOBUF" }

func (format) Title() string { return "Protobuf" }

func (format) Starter() string {
	return "syntax = \"proto3\";\n\nmessage Greeting {\n  string text = 1;\n}"
}

func (format) Extensions() []string { return []string{".proto"} }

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
	return s, nil
}

// checkStored refuses to store a text that printing has taken past a limit.
func checkStored(stored string) error {
	_, err := text.Measure(stored)
	if refusal, ok := errors.AsType[*compat.ParseError](err); ok {
		return &compat.ParseError{Message: "in the text that would be stored, " + refusal.Message}
	}
	return err
}

func (format) Outline(source string) (compat.Outline, error) {
	file, err := link.Read(context.Background(), source)
	if err != nil {
		return compat.Outline{}, err
	}
	var outline compat.Outline
	seen := map[string]bool{}
	for _, i := range file.Imports {
		if !seen[i.Path] && !link.IsBuiltin(i.Path) {
			seen[i.Path] = true
			outline.Needs = append(outline.Needs, i.Path)
		}
	}
	return outline, nil
}

func (format) Rules() []compat.Rule {
	var rules []compat.Rule
	for _, rule := range slices.Concat(diff.Rules(), hazard.Rules()) {
		rules = append(rules, *rule)
	}
	return rules
}
