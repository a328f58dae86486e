package plan

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/storage"
)

// Sample is one of a manifest's examples: a record that a subject's schema must accept.
type Sample struct {
	// Name says where the record is from, such as its file.
	Name string `json:"name,omitempty"`
	// Record is JSON text, as `registry encode` takes it.
	Record string `json:"record"`
	// Type picks a Protobuf message. The default is the first.
	Type string `json:"type,omitempty"`
}

// maxRejections is how many rejected examples a refusal explains.
const maxRejections = 5

// CheckExamples encodes each example with a schema, and returns a refusal if any does not fit.
func CheckExamples(schema compat.Schema, examples []Sample) error {
	codec, ok := schema.(compat.Codec)
	if !ok {
		return errcode.Unprocessable.Errorf("Examples cannot be checked with a schema of the type %s.", schema.Format().Name())
	}
	var explained string
	rejected := 0
	for i, example := range examples {
		_, err := codec.Encode(compat.Record{JSON: example.Record, Type: example.Type})
		if err == nil {
			continue
		}
		rejected++
		name := phrase.Clip(example.Name, 200)
		if name == "" {
			name = fmt.Sprint("example ", i+1)
		}
		if rejected <= maxRejections {
			explained += fmt.Sprintf(" %s: %s.", name, phrase.Clip(err.Error(), 300))
		}
	}
	if rejected == 0 {
		return nil
	}
	return errcode.Unprocessable.Errorf("The schema rejects %d of %s.%s Change the schema, or the example if it is out of date.",
		rejected, phrase.Count(len(examples), "example"), explained)
}

// checkExamples holds the examples against the version that has the desired schema. It does so
// for an unchanged schema too, so that a wrong example is noticed when it is added.
func (r *run) checkExamples(version registry.Version, examples []Sample) error {
	if len(examples) == 0 {
		return nil
	}
	schema, err := r.tx.Parse(version)
	if err != nil {
		return err
	}
	source := schema.Source()
	inputs := storage.Blob{"examples", version.Type, source.Text, fmt.Sprint(len(source.Imports))}
	for _, imported := range source.Imports {
		inputs = append(inputs, imported.Name, imported.Text)
	}
	for _, example := range examples {
		inputs = append(inputs, example.Name, example.Record, example.Type)
	}
	_, err = registry.Remember(r.tx.View, inputs.Digest(), func() (struct{}, error) {
		return struct{}{}, CheckExamples(schema, examples)
	})
	return err
}
