package message

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// codecOf gives the part of a schema that reads and writes its records.
func codecOf(schema compat.Schema) (compat.Codec, error) {
	codec, ok := schema.(compat.Codec)
	if !ok {
		return nil, errcode.Unprocessable.Errorf("Records in %s cannot be decoded or encoded.", schema.Format().Name())
	}
	return codec, nil
}

// Write encodes a record with a schema. The frame only names that schema in an error.
func Write(schema compat.Schema, frame Frame, record compat.Record) (compat.Payload, error) {
	codec, err := codecOf(schema)
	if err != nil {
		return compat.Payload{}, err
	}
	payload, err := codec.Encode(record)
	if err != nil {
		return compat.Payload{}, errcode.Unprocessable.Errorf(
			"The record does not fit %s (%s): %v.", frame, schema.Format().Name(), err)
	}
	return payload, nil
}

// Read decodes the record with the schema that the frame names.
func (m Message) Read(schema compat.Schema) (compat.Record, error) {
	codec, err := codecOf(schema)
	if err != nil {
		return compat.Record{}, err
	}
	if indexed, ok := schema.(compat.Indexed); ok && m.guidOnly {
		// The indexes would have followed the frame in the header. Assume the schema's first type.
		indexes := indexed.FirstIndexes()
		m.start = -len(indexes)
		m.payload = slices.Concat(indexes, m.payload)
	}
	if m.UUID != nil {
		m, err = m.fromGlue(schema)
	}
	var record compat.Record
	if err == nil {
		record, err = codec.DecodeRecord(m.payload)
	}
	if err == nil && !jsontext.Value(record.JSON).IsValid() {
		err = errors.New("it has a repeated key or text that is not Unicode")
	}
	if err != nil {
		return compat.Record{}, errcode.Unprocessable.Errorf("The message is no record of %s (%s): %v. "+
			"Check that it is whole and was written with this registry.", m, schema.Format().Name(), m.locate(err))
	}
	return record, nil
}

// locate makes a decoding error count its offset from the start of the message, not of the payload.
// In a compressed message it counts from the start of the expanded payload.
func (m Message) locate(err error) error {
	decodeErr, ok := errors.AsType[*compat.DecodeError](err)
	switch {
	case !ok:
		return err
	case m.compressed:
		expanded := compat.DecodeError{Offset: max(decodeErr.Offset+m.start, 0), Field: decodeErr.Field, Message: decodeErr.Message}
		return fmt.Errorf("in its expanded payload, %w", &expanded)
	case decodeErr.Offset+m.start < 0:
		return errors.New("in the header: " + decodeErr.Message)
	default:
		return &compat.DecodeError{Offset: decodeErr.Offset + m.start, Field: decodeErr.Field, Message: decodeErr.Message}
	}
}
