package glue

import (
	"errors"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Glue and its serializers have two Protobuf files built in that Confluent lacks. A definition
// that imports one gets a reference to a subject with the file's path as its name. That is what
// Confluent's serializers would register, so their consumers can read the schema too.

const protobufFormat = "PROTOBUF"

// Imports lists those of the files that a definition names.
func (d Definition) Imports() (imports []compat.Import) {
	for _, file := range []compat.Import{
		{
			Name: "additionalTypes/decimal.proto",
			Text: `syntax = "proto3"; package additionalTypes;
				message Decimal { int64 units = 1; int32 fraction = 2; uint32 precision = 3; int32 scale = 4; }`,
		},
		{
			Name: "google/type/localized_text.proto",
			Text: `syntax = "proto3"; package google.type; message LocalizedText { string text = 1; string language_code = 2; }`,
		},
	} {
		if d.Format == protobufFormat && strings.Contains(d.Text, file.Name) {
			imports = append(imports, file)
		}
	}
	return imports
}

// Referring is the definition with its references. provide gives the version that has an imported file.
func (d Definition) Referring(
	context string, provide func(registry.Subject, model.Content) (registry.Version, error),
) (model.Content, error) {
	content := model.Content{Type: d.Format, Text: d.Text}
	for _, file := range d.Imports() {
		version, err := provide(storage.NewSubject(context, file.Name), model.Content{Type: protobufFormat, Text: file.Text})
		if err != nil {
			return content, err
		}
		content.References = append(content.References, model.Reference{Name: file.Name, Subject: file.Name, Version: version.Number})
	}
	return content, nil
}

// Content is what the registry stores for a definition in a context. It registers the files that
// the definition needs from Glue, unless they are there.
func Content(tx *registry.Tx, context string, d Definition) (model.Content, error) {
	content, err := d.Referring(context, func(subject registry.Subject, file model.Content) (registry.Version, error) {
		return tx.Register(subject, registry.Request{Content: file})
	})
	if errors.Is(err, errcode.Incompatible) { // This is no verdict on the definition, and must not be taken for one.
		return content, errcode.NotPermitted.Errorf("The definition imports a file of Glue's that cannot be registered. %v", err)
	}
	return content, err
}

// knownContent is [Content] for a read. If a file is not there, the error is that it was not found.
func knownContent(v *registry.View, context string, d Definition) (model.Content, error) {
	return d.Referring(context, func(subject registry.Subject, file model.Content) (registry.Version, error) {
		return lookUpIn(v, subject, file)
	})
}
