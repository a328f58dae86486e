package compat

import "fmt"

// Decoder is a [Schema] that can read the records written with it.
type Decoder interface {
	// Decode turns a payload into JSON text. The payload is what follows the
	// schema id in a Kafka message, so for Protobuf it starts with the message
	// indexes. Lengths in the payload are not trusted. A malformed payload
	// gives a [*DecodeError].
	Decode(payload []byte) (string, error)
}

// Indexed is a [Decoder] whose payloads start with indexes that choose one of
// the schema's types, as Protobuf's do. A serializer that names the schema in a
// header puts the indexes there too.
type Indexed interface {
	// FirstIndexes gives the indexes that choose the schema's first type.
	FirstIndexes() []byte
}

// GlueDecoder is a [Decoder] whose payloads may start otherwise if a serializer of AWS Glue wrote them.
type GlueDecoder interface {
	// FromGlue cuts Glue's start off a payload. The prefix and the rest together are the payload
	// that [Decoder.Decode] takes. A malformed start gives a [*DecodeError].
	FromGlue(payload []byte) (prefix, rest []byte, err error)
}

// DecodeError says where and why a payload does not match its schema.
type DecodeError struct {
	// Offset counts bytes from the start of the payload.
	Offset int
	// Field is the field being read, if any.
	Field   string
	Message string
}

// Error gives the place and the cause on one line.
func (e *DecodeError) Error() string {
	if e.Field == "" {
		return fmt.Sprintf("at byte %d: %s", e.Offset, e.Message)
	}
	return fmt.Sprintf("at byte %d, in %s: %s", e.Offset, e.Field, e.Message)
}

// Record is a record as JSON, with the choices of its writer that the JSON does not show.
type Record struct {
	JSON string
	// Type is the full name of the record's type, if it has one: a Protobuf message, or a
	// named Avro type.
	Type string
	// Branches says how values were written where there was a choice, by their JSON
	// Pointers. For Avro it names the branch of each union that has several besides null.
	// For Protobuf it gives the wire type of an unknown field that is a "fixed32", a
	// "fixed64" or a "group". For Thrift the whole record's is "compact", if that is its protocol.
	Branches map[string]string
}

// Payload is an encoded record. It does not name its schema, which is the job of a frame.
type Payload struct {
	// Indexes choose the record's type, if the schema is [Indexed]. They follow the frame,
	// wherever that is put.
	Indexes []byte
	Data    []byte
}

// Codec is a [Decoder] that also writes records.
type Codec interface {
	Decoder
	// DecodeRecord is Decode with all that it takes to write the record again.
	DecodeRecord(payload []byte) (Record, error)
	// Encode is the reverse of DecodeRecord. The record's Type and Branches are optional.
	// Nothing is dropped or rounded to make a record fit; it gives an [*EncodeError].
	Encode(record Record) (Payload, error)
}

// EncodeError says where and why a record does not fit a schema.
type EncodeError struct {
	// Field is the path of the value at fault, such as "Order.lines[2].price". It may be
	// empty for the record as a whole.
	Field   string
	Message string
}

// Error gives the place and the cause on one line.
func (e *EncodeError) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return fmt.Sprintf("in %s: %s", e.Field, e.Message)
}
