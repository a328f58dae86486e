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
