// Package message turns a Kafka message into JSON.
//
// A serializer names the writer's schema in a frame: the byte 0 and a 32-bit
// id, or the byte 1 and a 16-byte GUID. The frame either starts the message or
// is the value of a header. Protobuf's message indexes follow the frame in both
// cases, so a header may hold more than its frame.
//
// [Open] finds the frame, the caller finds the schema, and [Message.Read] lets
// the schema's format do the rest. Every failure is an errcode.Unprocessable.
package message

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Each kind of frame has its magic first byte, and a length that includes that byte.
const (
	idMagic       = 0
	idFrameLength = 5

	guidMagic       = 1
	guidFrameLength = 17
)

// Message is a Kafka message whose frame has been read.
type Message struct {
	// ID names the schema, unless GUID is set.
	ID   int32
	GUID *uuid.UUID

	payload []byte
	// start is where the payload begins in the message. It is negative if its
	// first bytes came from the header.
	start int
	// guidOnly is set if the header was given as a GUID, so that whatever followed the frame is missing.
	guidOnly bool
}

// Open reads the frame from the header, or from the start of the message if the
// header is empty. A header is given as hex, as base64 or as a GUID.
func Open(message []byte, header string) (Message, error) {
	if header == "" {
		m, err := readFrame(message, "message")
		m.start = len(message) - len(m.payload)
		return m, err
	}
	if guid, err := uuid.Parse(header); err == nil {
		return Message{GUID: &guid, payload: message, guidOnly: true}, nil
	}
	frame, ok := fromHexOrBase64(header, true)
	if !ok {
		return Message{}, errcode.Unprocessable.Errorf("The header %.80q is neither a GUID nor hex nor base64. "+
			"Give the value of __value_schema_id or __key_schema_id.", header)
	}
	m, err := readFrame(frame, "header")
	// What follows the frame in the header belongs in front of the message.
	m.start = -len(m.payload)
	m.payload = slices.Concat(m.payload, message)
	return m, err
}

// readFrame splits data into its frame and the rest. what names the data in errors.
func readFrame(data []byte, what string) (Message, error) {
	switch {
	case len(data) == 0:
		return Message{}, errcode.Unprocessable.Errorf("The %s is empty. A tombstone has no schema and nothing to decode.", what)
	case data[0] == idMagic && len(data) >= idFrameLength:
		return Message{ID: int32(binary.BigEndian.Uint32(data[1:])), payload: data[idFrameLength:]}, nil
	case data[0] == guidMagic && len(data) >= guidFrameLength:
		return Message{GUID: new(uuid.UUID(data[1:guidFrameLength])), payload: data[guidFrameLength:]}, nil
	case startsWithMagic(data):
		return Message{}, errcode.Unprocessable.Errorf(
			"The %s ends at byte %d, inside its schema's id. Copy all of it.", what, len(data))
	case data[0] == '{' || data[0] == '[':
		return Message{}, errcode.Unprocessable.Errorf("At byte 0 the %s starts with %q, not with the magic byte 0 or 1, "+
			"so it looks like plain JSON. If a header names its schema, give that too.", what, data[0])
	default:
		return Message{}, errcode.Unprocessable.Errorf("At byte 0 the %s starts with 0x%02x, not with the magic byte 0 or 1, "+
			"so no registry's serializer framed it. If a header names its schema, give that too.", what, data[0])
	}
}

func startsWithMagic(data []byte) bool { return len(data) > 0 && data[0] <= guidMagic }

// String names the message's schema.
func (m Message) String() string {
	if m.GUID != nil {
		return "schema " + m.GUID.String()
	}
	return fmt.Sprint("schema ", m.ID)
}

// Read decodes the record with the schema that the frame names.
func (m Message) Read(schema compat.Schema) (jsontext.Value, error) {
	format := schema.Format().Name()
	decoder, ok := schema.(compat.Decoder)
	if !ok {
		return nil, errcode.Unprocessable.Errorf("Records in %s cannot be decoded.", format)
	}
	if indexed, ok := schema.(compat.Indexed); ok && m.guidOnly {
		// The indexes would have followed the frame in the header. Assume the schema's first type.
		indexes := indexed.FirstIndexes()
		m.start = -len(indexes)
		m.payload = slices.Concat(indexes, m.payload)
	}
	text, err := decoder.Decode(m.payload)
	if err == nil && !jsontext.Value(text).IsValid() {
		err = errors.New("it has a repeated key or text that is not Unicode")
	}
	if err != nil {
		return nil, errcode.Unprocessable.Errorf("The message is no record of %s (%s): %v. "+
			"Check that it is whole and was written with this registry.", m, format, m.locate(err))
	}
	return jsontext.Value(text), nil
}

// locate makes a decoding error count its offset from the start of the message, not of the payload.
func (m Message) locate(err error) error {
	decodeErr, ok := errors.AsType[*compat.DecodeError](err)
	switch {
	case !ok:
		return err
	case decodeErr.Offset+m.start < 0:
		return errors.New("in the header: " + decodeErr.Message)
	default:
		return &compat.DecodeError{Offset: decodeErr.Offset + m.start, Field: decodeErr.Field, Message: decodeErr.Message}
	}
}
