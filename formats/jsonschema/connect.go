package jsonschema

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/formats/internal/connect"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// connectName is the name of a schema's Connect type. Connect's JSON Schema converter
// writes it as the title, and schemas that were converted from Avro keep connect.name.
func connectName(site document.Site) string {
	return cmp.Or(site.Get("connect.name").Str(), site.Get("title").Str())
}

// timeUnitOf says what a Connect time counts, or returns "" for any other schema.
func timeUnitOf(site document.Site) string { return connect.TimeUnit(connectName(site)) }

// scaleOf returns the scale of a Connect decimal, or "" for any other schema.
func scaleOf(site document.Site) string {
	if connectName(site) != "org.apache.kafka.connect.data.Decimal" {
		return ""
	}
	scale := site.Get("connect.parameters").Get("scale")
	return cmp.Or(scale.Str(), scale.Raw())
}
