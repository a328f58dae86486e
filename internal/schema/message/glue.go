package message

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// AWS Glue's serializers have a frame of their own, which is never in a header: the magic byte,
// a byte for the payload's compression, and the UUID of a schema version.
const (
	glueMagic       = 3
	glueUUIDOffset  = 2
	glueFrameLength = 18

	gluePlain = 0
	glueZlib  = 5
)

// maxExpanded bounds a payload after zlib, which can make a thousand bytes of one.
const maxExpanded = 8 << 20

// isGlueFramed reports whether a message starts with a whole frame of Glue's.
func isGlueFramed(message []byte) bool {
	return len(message) >= glueFrameLength && message[0] == glueMagic && isGlueCompression(message[1])
}

func isGlueCompression(b byte) bool { return b == gluePlain || b == glueZlib }

// openGlue reads the frame of a message that starts with Glue's magic byte.
func openGlue(message []byte) (Message, error) {
	switch {
	case isGlueFramed(message):
		return Message{
			Frame:      Frame{UUID: new(uuid.UUID(message[glueUUIDOffset:glueFrameLength]))},
			payload:    message[glueFrameLength:],
			start:      glueFrameLength,
			compressed: message[1] == glueZlib,
		}, nil
	case len(message) > 1 && !isGlueCompression(message[1]):
		return Message{}, errcode.Unprocessable.Errorf("The message starts with Glue's magic byte 3, but at byte 1 it has 0x%02x, "+
			"not the compression 0 or 5. If a header names its schema, give that too.", message[1])
	default:
		return Message{}, errcode.Unprocessable.Errorf(
			"The message ends at byte %d, inside its schema's UUID. Copy all of it.", len(message))
	}
}

// fromGlue gives the message with the payload that Confluent's serializers would have written.
func (m Message) fromGlue(schema compat.Schema) (_ Message, err error) {
	if m.compressed {
		m.start = 0
		m.payload, err = expand(m.payload)
		if err != nil {
			return m, err
		}
	}
	decoder, differs := schema.(compat.GlueDecoder)
	if !differs {
		return m, nil
	}
	prefix, rest, err := decoder.FromGlue(m.payload)
	if err != nil {
		return m, err
	}
	payload := slices.Concat(prefix, rest)
	m.start += len(m.payload) - len(payload)
	m.payload = payload
	return m, nil
}

// expand reads a payload that is exactly one zlib stream.
func expand(compressed []byte) ([]byte, error) {
	source := bytes.NewReader(compressed)
	stream, openErr := zlib.NewReader(source)
	var payload []byte
	var readErr error
	if openErr == nil {
		payload, readErr = io.ReadAll(io.LimitReader(stream, maxExpanded+1))
	}
	switch err := cmp.Or(openErr, readErr); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("its zlib data is cut short")
	case err != nil:
		return nil, fmt.Errorf("its zlib data is damaged (%w)", err)
	case len(payload) > maxExpanded:
		return nil, fmt.Errorf("its zlib data expands to more than the limit of %d MiB", maxExpanded>>20)
	case source.Len() > 0:
		return nil, errors.New("it goes on after its zlib data")
	}
	return payload, nil
}
