package thrift

import (
	"context"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/compare"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// Format is the schema type THRIFT.
var Format compat.Format = format{}

// format implements [compat.Format] for Thrift.
type format struct{}

func (format) Name() string { return "THRIFT" }

func (format) Title() string { return "Thrift" }

func (format) Starter() string { return "struct Greeting {\n  1: optional string text,\n}" }

func (format) Extensions() []string { return []string{".thrift"} }

func (format) Rules() []compat.Rule { return compare.Rules() }

// Parse reads a schema with its includes, and prints the text that the registry stores for it.
func (format) Parse(ctx context.Context, src compat.Source) (compat.Schema, error) {
	syntax, err := idl.Parse(src.Text)
	if err != nil {
		return nil, err
	}
	if len(syntax.Headers)+len(syntax.Definitions) == 0 {
		return nil, &compat.ParseError{Message: "the schema declares nothing; add a struct"}
	}
	file, err := tree.Load(ctx, syntax, src)
	if err != nil {
		return nil, err
	}
	return &schema{source: src, file: file, text: idl.Print(syntax)}, nil
}

// Outline lists the includes, each of which needs a reference.
func (f format) Outline(text string) (compat.Outline, error) {
	links, err := f.Links(text)
	return links.Outline, err
}

// Links implements [compat.Linker].
func (format) Links(text string) (compat.Links, error) {
	syntax, err := idl.Parse(text)
	if err != nil {
		return compat.Links{}, err
	}
	links := compat.Links{Naming: compat.ImportPaths, BesideFirst: true, Types: tree.TypeNames(syntax)}
	for _, header := range syntax.Headers {
		if header.Include != nil {
			path := header.Include.Text()
			links.Uses = append(links.Uses, compat.Use{Name: path, Address: path, Position: header.Position()})
		}
	}
	links.Uses = distinct.By(links.Uses, func(use compat.Use) string { return use.Name })
	for _, use := range links.Uses {
		links.Needs = append(links.Needs, use.Name)
	}
	return links, nil
}

// Recognize implements [compat.Recognizer]. Thrift has no telltale first line, so the text must
// parse, and have a struct.
func (format) Recognize(text string) bool {
	if !strings.Contains(text, "struct") {
		return false
	}
	syntax, err := idl.Parse(text)
	return err == nil && slices.ContainsFunc(syntax.Definitions, func(d *idl.Definition) bool { return d.Struct != nil })
}
