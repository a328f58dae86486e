package jsonschema

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// timeUnits says what the number counts, for the time types of Kafka Connect and
// Debezium.
var timeUnits = map[string]string{
	"org.apache.kafka.connect.data.Date":      "days since 1970",
	"org.apache.kafka.connect.data.Time":      "milliseconds since midnight",
	"org.apache.kafka.connect.data.Timestamp": "milliseconds since 1970",
	"io.debezium.time.Date":                   "days since 1970",
	"io.debezium.time.Time":                   "milliseconds since midnight",
	"io.debezium.time.MicroTime":              "microseconds since midnight",
	"io.debezium.time.NanoTime":               "nanoseconds since midnight",
	"io.debezium.time.Timestamp":              "milliseconds since 1970",
	"io.debezium.time.MicroTimestamp":         "microseconds since 1970",
	"io.debezium.time.NanoTimestamp":          "nanoseconds since 1970",
	"io.debezium.time.MicroDuration":          "microseconds",
	"io.debezium.time.NanoDuration":           "nanoseconds",
}

// connectName is the name of a schema's Connect type. Connect's JSON Schema converter
// writes it as the title, and schemas that were converted from Avro keep connect.name.
func connectName(site document.Site) string {
	return cmp.Or(site.Get("connect.name").Str(), site.Get("title").Str())
}

// timeUnitOf says what a Connect time counts, or returns "" for any other schema.
func timeUnitOf(site document.Site) string { return timeUnits[connectName(site)] }

// scaleOf returns the scale of a Connect decimal, or "" for any other schema.
func scaleOf(site document.Site) string {
	if connectName(site) != "org.apache.kafka.connect.data.Decimal" {
		return ""
	}
	scale := site.Get("connect.parameters").Get("scale")
	return cmp.Or(scale.Str(), scale.Raw())
}
