// Package connect knows the logical types that Kafka Connect and Debezium note in a schema.
package connect

import "github.com/schemaregistry/schema-registry/compat"

// Time is a type whose integers count a unit of time.
type Time struct {
	// Unit says what the integers count.
	Unit string
	// Logical is the nearest of Avro's logical types. Where Avro has none, as for times in
	// nanoseconds and for durations, it is named by analogy.
	Logical string
	// Kind and Scale are those of [compat.Type]. A year has no kind.
	Kind  compat.Kind
	Scale int
}

// elapsed is the kind of Debezium's durations, which no shape has.
const elapsed compat.Kind = "elapsed time"

// TimeOf looks a type up by its connect.name.
func TimeOf(name string) (Time, bool) {
	t, known := times[name]
	return t, known
}

// TimeUnit says what the integers of a logical type count, or returns "" if it is no time type.
func TimeUnit(name string) string { return times[name].Unit }

// The types that both Connect and Debezium have.
var (
	date            = Time{Unit: "days since 1970", Logical: "date", Kind: compat.KindDate}
	timeMillis      = Time{Unit: "milliseconds since midnight", Logical: "time-millis", Kind: compat.KindTime, Scale: 3}
	timestampMillis = Time{Unit: "milliseconds since 1970", Logical: "timestamp-millis", Kind: compat.KindTimestamp, Scale: 3}
)

var times = map[string]Time{
	"org.apache.kafka.connect.data.Date":      date,
	"org.apache.kafka.connect.data.Time":      timeMillis,
	"org.apache.kafka.connect.data.Timestamp": timestampMillis,

	"io.debezium.time.Year":           {Unit: "years", Logical: "year"},
	"io.debezium.time.Date":           date,
	"io.debezium.time.Time":           timeMillis,
	"io.debezium.time.MicroTime":      {Unit: "microseconds since midnight", Logical: "time-micros", Kind: compat.KindTime, Scale: 6},
	"io.debezium.time.NanoTime":       {Unit: "nanoseconds since midnight", Logical: "time-nanos", Kind: compat.KindTime, Scale: 9},
	"io.debezium.time.Timestamp":      timestampMillis,
	"io.debezium.time.MicroTimestamp": {Unit: "microseconds since 1970", Logical: "timestamp-micros", Kind: compat.KindTimestamp, Scale: 6},
	"io.debezium.time.NanoTimestamp":  {Unit: "nanoseconds since 1970", Logical: "timestamp-nanos", Kind: compat.KindTimestamp, Scale: 9},
	"io.debezium.time.MicroDuration":  {Unit: "microseconds", Logical: "duration-micros", Kind: elapsed, Scale: 6},
	"io.debezium.time.NanoDuration":   {Unit: "nanoseconds", Logical: "duration-nanos", Kind: elapsed, Scale: 9},
}
