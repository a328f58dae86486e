package avro

import (
	"fmt"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/connect"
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
	time, known := connect.TimeOf(name)
	if !known {
		return meaning{}, false
	}
	l := logical{name: time.Logical, meaning: time.Kind, scale: time.Scale}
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
