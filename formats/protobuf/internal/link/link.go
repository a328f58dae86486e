// Package link turns a schema's source into a linked tree.
//
// It resolves names as Confluent does, not as protoc does: one table holds the
// file, all of its references and the built-in files, and import statements
// play no part.
package link

import (
	"context"
	"errors"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/descriptor"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Load reads, links and checks a schema with its references.
func Load(ctx context.Context, src compat.Source) (*tree.File, error) {
	own, err := Read(ctx, src.Text)
	if err != nil {
		return nil, err
	}
	files := make([]*tree.File, 0, len(src.Imports)+1)
	for _, reference := range src.Imports {
		file, err := Read(ctx, reference.Text)
		if err != nil {
			return nil, inReference(reference.Name, err)
		}
		file.Name, file.Referenced = reference.Name, true
		files = append(files, file)
	}
	files = append(files, own)
	if err := newTable().link(ctx, files); err != nil {
		return nil, err
	}
	if err := check(files, src); err != nil {
		if own.Source != src.Text {
			return nil, inDescriptor(err)
		}
		return nil, err
	}
	return own, nil
}

// Read parses .proto text or a descriptor in base64. The tree of a descriptor
// is that of its stored text, so nothing is stored that cannot be read again.
func Read(ctx context.Context, source string) (*tree.File, error) {
	file, err := text.Parse(ctx, source)
	if err == nil || !descriptor.LooksEncoded(source) {
		return file, err
	}
	stored, err := descriptor.Text(ctx, source)
	if err != nil {
		return nil, err
	}
	file, err = text.Parse(ctx, stored)
	return file, inDescriptor(err)
}

// inDescriptor removes the position from an error about the text printed from a descriptor,
// because the user has never seen that text.
func inDescriptor(err error) error {
	if refusal, ok := errors.AsType[*compat.ParseError](err); ok && refusal.Import == "" {
		return &compat.ParseError{Message: "in the descriptor, " + refusal.Message}
	}
	return err
}

// inReference marks a parse error as lying in the named reference.
func inReference(reference string, err error) error {
	if refusal, ok := errors.AsType[*compat.ParseError](err); ok {
		refusal.Import = reference
	}
	return err
}

// check validates the linked files as strictly as the source asks. The schema's own file must
// be the last of them.
func check(files []*tree.File, src compat.Source) error {
	own := files[len(files)-1]
	if err := checkNames(own); err != nil {
		return err
	}
	if src.Lenient && !src.Unvalidated {
		return nil
	}
	if err := CheckTypes(own); err != nil {
		return err
	}
	if !src.ValidateFields {
		return nil
	}
	for _, file := range files {
		if _, err := descriptor.Build(file); err != nil {
			return inReference(file.Name, err)
		}
	}
	return nil
}

// checkNames refuses a file in which two top-level types, or two services, share a name.
func checkNames(f *tree.File) error {
	var err error
	seen := map[[2]string]bool{}
	claim := func(kind, name string, at tree.Place) {
		if seen[[2]string{kind, name}] && err == nil {
			err = at.Errorf("the %s %.80q is defined twice; rename one", kind, name)
		}
		seen[[2]string{kind, name}] = true
	}
	for _, m := range f.Messages {
		claim("type", m.Name, m.Place)
	}
	for _, e := range f.Enums {
		claim("type", e.Name, e.Place)
	}
	for _, s := range f.Services {
		claim("service", s.Name, s.Place)
	}
	return err
}

// CheckTypes refuses a file that has no normalized text: one with a type that
// does not resolve, a malformed map entry or a default that cannot be written.
func CheckTypes(f *tree.File) error {
	var err error
	fail := func(at tree.Place, format string, args ...any) {
		if err == nil {
			err = at.Errorf(format, args...)
		}
	}
	resolves := func(t tree.Type, user tree.Place) {
		if t.Scalar == 0 && t.Message == nil && t.Enum == nil {
			fail(user,
				"the type %.120q is not defined; check its spelling, or add a reference to the file that defines it", t.Name)
		}
	}
	tree.Visitor{
		Extend: func(e *tree.Extend) { resolves(e.Target, e.Place) },
		Field: func(_ string, field *tree.Field) {
			if field.Key == 0 {
				resolves(field.Type, field.Place)
			}
			entry := field.Type.Message
			usesEntry := field.Key == 0 && entry != nil && entry.MapEntry
			if usesEntry && (!field.IsMap() || !entry.Key.Type.Scalar.CanBeMapKey()) {
				fail(field.Place, "the map entry %.120q needs a field named key, of an integer type, bool or string, "+
					"and one named value", entry.Path())
			}
			value, hasDefault := tree.Standard(field.Options, "default")
			if hasDefault && field.Type.Scalar != tree.String && !text.IsWord(value) {
				fail(field.Place, "the default of %.80q is stored without quotes, so it must be letters and digits "+
					"and not empty; change or remove it", field.Name)
			}
		},
	}.File(f)
	for _, service := range f.Services {
		for _, method := range service.Methods {
			resolves(method.Input, method.Place)
			resolves(method.Output, method.Place)
		}
	}
	return err
}
