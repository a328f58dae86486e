// Package connect knows the logical types that Kafka Connect and Debezium note in a schema.
package connect

// TimeUnit says what the integers of a logical type count, or returns "" if it is no time type.
func TimeUnit(name string) string { return timeUnits[name] }

// timeUnits says what the integers of Connect's and Debezium's time types count.
var timeUnits = map[string]string{
	"org.apache.kafka.connect.data.Date":      "days since 1970",
	"org.apache.kafka.connect.data.Time":      "milliseconds since midnight",
	"org.apache.kafka.connect.data.Timestamp": "milliseconds since 1970",
	"io.debezium.time.Year":                   "years",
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
