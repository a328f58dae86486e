// Package formats is the one place that lists the schema languages.
package formats

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/formats/thrift"
)

// All lists the formats.
func All() []compat.Format {
	return []compat.Format{avro.Format, jsonschema.Format, protobuf.Format, thrift.Format}
}
