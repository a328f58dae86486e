// Package message turns a Kafka message into JSON, and JSON into a message.
//
// A serializer names the writer's schema in a frame: the byte 0 and a 32-bit
// id, or the byte 1 and a 16-byte GUID. The frame either starts the message or
// is the value of a header. Protobuf's message indexes follow the frame in both
// cases, so a header may hold more than its frame. AWS Glue's frame is in glue.go.
//
// To decode, [Bytes] reads the message from the text that a tool printed, [Open] finds
// the frame, the caller finds the schema, and [Message.Read] lets the schema's format do
// the rest. To encode, [Write] has the format make a payload, and a [Frame] is put on it.
// Only these two files know frames. Every failure is an errcode.Unprocessable.
package message

import (
	"encoding/binary"
	"fmt"
	"slices"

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

// Frame names the schema of a message.
type Frame struct {
	// ID names the schema, unless GUID or UUID is set.
	ID   int32
	GUID *uuid.UUID
	// UUID is that of a version in Glue's frame, which is read but never written.
	UUID *uuid.UUID
}

// Message is a Kafka message whose frame has been read.
type Message struct {
	Frame

	payload []byte
	// start is where the payload begins in the message. It is negative if its
	// first bytes came from the header.
	start int
	// guidOnly is set if the header was given as a GUID, so that whatever followed the frame is missing.
	guidOnly bool
	// compressed is set if the message has its payload in zlib.
	compressed bool
}

// Open reads the frame from the header, or from the start of the message if the
// header is empty. A header is given as hex, as base64 or as a GUID.
func Open(message []byte, header string) (Message, error) {
	if header == "" && len(message) > 0 && message[0] == glueMagic {
		return openGlue(message)
	}
	if header == "" {
		m, err := readFrame(message, "message")
		m.start = len(message) - len(m.payload)
		return m, err
	}
	if guid, err := uuid.Parse(header); err == nil {
		return Message{Frame: Frame{GUID: &guid}, payload: message, guidOnly: true}, nil
	}
	frame, err := fromText(header, true)
	if err != nil || len(frame) == 0 {
		return Message{}, errcode.Unprocessable.Errorf("The header %.80q is neither a GUID nor hex nor base64. "+
			"Give the value of __value_schema_id or __key_schema_id.", header)
	}
	return openWithHeader(message, frame)
}

// openWithHeader reads the frame from a header's bytes.
func openWithHeader(message, header []byte) (Message, error) {
	m, err := readFrame(header, "header")
	// What follows the frame in the header belongs in front of the message.
	m.start = -len(m.payload)
	m.payload = slices.Concat(m.payload, message)
	return m, err
}

// The headers in which a serializer may put the frame of a record's key and of its value.
const (
	KeyHeader   = "__key_schema_id"
	ValueHeader = "__value_schema_id"
)

// OpenRaw is [Open] for a key or a value as a broker sends it, with the bytes of its header if
// it has one. As in the deserializers, a header comes before a frame in the message.
func OpenRaw(message, header []byte) (Message, error) {
	if isFramed(header) {
		return openWithHeader(message, header)
	}
	return Open(message, "")
}

// Peeked is a [Frame] without pointers. What the frame does not have is zero.
type Peeked struct {
	ID         int32
	GUID, UUID uuid.UUID
}

// Peek gives the frame that [OpenRaw] would find. It allocates nothing, since it is called for
// every record of a topic.
func Peek(message, header []byte) (frame Peeked, framed bool) {
	if isFramed(header) {
		message = header
	}
	switch {
	case isGlueFramed(message):
		return Peeked{UUID: uuid.UUID(message[glueUUIDOffset:glueFrameLength])}, true
	case !isFramed(message):
		return Peeked{}, false
	case message[0] == idMagic:
		return Peeked{ID: int32(binary.BigEndian.Uint32(message[1:]))}, true
	default:
		return Peeked{GUID: uuid.UUID(message[1:guidFrameLength])}, true
	}
}

// isFramed reports whether data starts with a whole frame of Confluent's.
func isFramed(data []byte) bool {
	return len(data) >= idFrameLength && data[0] == idMagic || len(data) >= guidFrameLength && data[0] == guidMagic
}

// readFrame splits data into its frame and the rest. what names the data in errors.
func readFrame(data []byte, what string) (Message, error) {
	switch {
	case len(data) == 0:
		return Message{}, errcode.Unprocessable.Errorf("The %s is empty. A tombstone has no schema and nothing to decode.", what)
	case data[0] == idMagic && len(data) >= idFrameLength:
		id := int32(binary.BigEndian.Uint32(data[1:]))
		return Message{Frame: Frame{ID: id}, payload: data[idFrameLength:]}, nil
	case data[0] == guidMagic && len(data) >= guidFrameLength:
		guid := uuid.UUID(data[1:guidFrameLength])
		return Message{Frame: Frame{GUID: &guid}, payload: data[guidFrameLength:]}, nil
	case data[0] <= guidMagic:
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

func startsWithMagic(data []byte) bool {
	return len(data) > 0 && (data[0] <= guidMagic || data[0] == glueMagic)
}

// String names the schema.
func (f Frame) String() string {
	switch {
	case f.UUID != nil:
		return "Glue's schema version " + f.UUID.String()
	case f.GUID != nil:
		return "schema " + f.GUID.String()
	default:
		return fmt.Sprint("schema ", f.ID)
	}
}

// Header gives the frame and the payload's indexes. They are the value of a header, or else
// the start of the message.
func (f Frame) Header(payload compat.Payload) []byte {
	if f.GUID != nil {
		return slices.Concat([]byte{guidMagic}, f.GUID[:], payload.Indexes)
	}
	frame := binary.BigEndian.AppendUint32([]byte{idMagic}, uint32(f.ID))
	return append(frame, payload.Indexes...)
}
