package avro

import (
	"fmt"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
)

// meaning is what the values of a scalar stand for, according to whoever wrote the schema.
// That is more than its logical type, which is all that an Avro library looks at.
type meaning struct {
	logical
	source meaningSource
	// label names the meaning in a message.
	label string
}

// meaningSource is the place in a schema that gives a scalar its meaning.
type meaningSource uint8

const (
	// fromType is the logicalType of the type, or the lack of any meaning.
	fromType meaningSource = iota
	// fromConnect is the type's connect.name, which Kafka Connect and Debezium write.
	fromConnect
	// fromField is a logicalType that is on the field by mistake.
	fromField
)

// connectTypes gives each connect.name that implies a unit the nearest logical type. Those
// of times in nanoseconds and of durations are named by analogy, as Avro has none.
var connectTypes = map[string]logical{
	"org.apache.kafka.connect.data.Date":      {name: "date", meaning: compat.KindDate},
	"org.apache.kafka.connect.data.Time":      {name: "time-millis", meaning: compat.KindTime, scale: 3},
	"org.apache.kafka.connect.data.Timestamp": {name: "timestamp-millis", meaning: compat.KindTimestamp, scale: 3},
	"io.debezium.time.Date":                   {name: "date", meaning: compat.KindDate},
	"io.debezium.time.Year":                   {name: "year"},
	"io.debezium.time.Time":                   {name: "time-millis", meaning: compat.KindTime, scale: 3},
	"io.debezium.time.MicroTime":              {name: "time-micros", meaning: compat.KindTime, scale: 6},
	"io.debezium.time.NanoTime":               {name: "time-nanos", meaning: compat.KindTime, scale: 9},
	"io.debezium.time.Timestamp":              {name: "timestamp-millis", meaning: compat.KindTimestamp, scale: 3},
	"io.debezium.time.MicroTimestamp":         {name: "timestamp-micros", meaning: compat.KindTimestamp, scale: 6},
	"io.debezium.time.NanoTimestamp":          {name: "timestamp-nanos", meaning: compat.KindTimestamp, scale: 9},
	"io.debezium.time.MicroDuration":          {name: "duration-micros", meaning: elapsedTime, scale: 6},
	"io.debezium.time.NanoDuration":           {name: "duration-nanos", meaning: elapsedTime, scale: 9},
}

// elapsedTime is the meaning of Debezium's durations, which no shape has.
const elapsedTime compat.Kind = "elapsed time"

// meaningOf gives the meaning of a scalar. f is the field whose type or branch it is, or nil.
func meaningOf(n *node, f *field) meaning {
	if l := n.logical(); l.name != "" {
		return meaning{logical: l, source: fromType, label: n.label()}
	}
	if m, ok := connectMeaning(n); ok {
		return m
	}
	if f != nil && f.json.Get("logicalType").Exists() {
		// This is the type as it would be with the field's properties.
		intended := *n
		intended.json = f.json
		intended.hasProps = true
		if l := intended.logical(); l.name != "" {
			return meaning{logical: l, source: fromField, label: intended.label()}
		}
	}
	return meaning{label: n.label()}
}

// connectMeaning gives the meaning of a type's connect.name, if it has a known one.
func connectMeaning(n *node) (meaning, bool) {
	name := n.json.Get("connect.name").Str()
	if name == "org.apache.kafka.connect.data.Decimal" {
		parameters := n.json.Get("connect.parameters")
		scale, err := strconv.Atoi(parameters.Get("scale").Str())
		precision, _ := strconv.Atoi(parameters.Get("connect.decimal.precision").Str()) // It is optional.
		l := logical{name: "decimal", meaning: compat.KindDecimal, precision: precision, scale: scale}
		return meaning{logical: l, source: fromConnect, label: fmt.Sprintf("%s (scale %d)", name, scale)}, err == nil
	}
	l, known := connectTypes[name]
	if !known {
		return meaning{}, false
	}
	return meaning{logical: l, source: fromConnect, label: fmt.Sprintf("%s (%s)", name, l.name)}, true
}

// meanings gives the meanings of the reader's and the writer's scalar at a location, in
// terms that can be compared.
func (loc *location) meanings() (read, written meaning) {
	var readField, writtenField *field
	if outer := loc.outsideBranches(); outer.read != noIndex {
		readField = &outer.parent.reader.fields[outer.read]
		writtenField = &outer.parent.writer.fields[outer.written]
	}
	read = meaningOf(loc.reader.node, readField)
	written = meaningOf(loc.writer.node, writtenField)
	if read.logical == written.logical {
		// Kafka Connect goes by connect.name even where there is a logical type too.
		readName, readOK := connectMeaning(loc.reader.node)
		writtenName, writtenOK := connectMeaning(loc.writer.node)
		if readOK && writtenOK {
			return readName, writtenName
		}
	}
	// A connect.name stands for timestamps both with and without a time zone.
	if read.source == fromConnect || written.source == fromConnect {
		return read.withoutLocality(), written.withoutLocality()
	}
	return read, written
}

// withoutLocality turns a local timestamp into the timestamp of the same unit.
func (m meaning) withoutLocality() meaning {
	if m.meaning == compat.KindLocalTimestamp {
		m.meaning = compat.KindTimestamp
		m.name = m.name[len("local-"):]
	}
	return m
}
