package api

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/storage"
)

// DecodeRequest is a Kafka message to turn into JSON.
type DecodeRequest struct {
	// Message is a record's key or value.
	Message string `json:"message"`
	// Encoding is "hex", "base64", "escaped", "dump" or "list". Without one, it is inferred from the message.
	Encoding string `json:"encoding,omitempty"`
	// Header is the value of __key_schema_id or __value_schema_id in hex or
	// base64, or its GUID, where the message does not name its schema.
	Header string `json:"header,omitempty"`
	// Subject picks the context that an id counts in.
	Subject string `json:"subject,omitempty"`
}

// WriterSchema names the schema that a record is written with.
type WriterSchema struct {
	ID      *int32 `json:"id,omitzero"`
	GUID    string `json:"guid,omitempty"`
	Subject string `json:"subject,omitempty"`
	Version int32  `json:"version,omitzero"`
	Type    string `json:"schemaType"`
}

func newWriterSchema(found Schema, schema compat.Schema) WriterSchema {
	return WriterSchema{
		ID:      found.ID,
		GUID:    found.GUID,
		Subject: found.Subject,
		Version: found.Version,
		Type:    schema.Format().Name(),
	}
}

// Decoded is a record with the schema that wrote it.
type Decoded struct {
	WriterSchema
	WrittenRecord
	// Notes say so if the record's type was guessed.
	Notes []string `json:"notes,omitempty"`
}

// WrittenRecord is a record with the choices of its writer that its JSON does not show.
// [compat.Record] explains them.
type WrittenRecord struct {
	Record     jsontext.Value    `json:"record"`
	RecordType string            `json:"recordType,omitempty"`
	Branches   map[string]string `json:"branches,omitempty"`
}

// Decode reads a message with its writer's schema. found is the registry's answer
// for that schema, and supplies the id, subject and version.
func Decode(m message.Message, found Schema, schema compat.Schema) (Decoded, error) {
	record, err := m.Read(schema)
	if err != nil {
		return Decoded{}, err
	}
	if m.GUID == nil && m.UUID == nil {
		found.ID = &m.ID
	}
	return Decoded{
		WriterSchema:  newWriterSchema(found, schema),
		WrittenRecord: WrittenRecord{Record: jsontext.Value(record.JSON), RecordType: record.Type, Branches: record.Branches},
		Notes:         compat.RecordNotes(schema),
	}, nil
}

// NeedsSubjectCheck reports whether the subject that came with a message has yet to be shown to
// exist, after the search for its schema has given a holder of it or err. The search passes
// over an unknown subject, and the same id in the default context would give a plausible, wrong record.
func NeedsSubjectCheck(subject registry.Subject, holder string, err error) bool {
	if subject.Name() == "" {
		return false
	}
	if err != nil {
		// A subject without a context may lie in any, so only one that names its own is checked.
		return errors.Is(err, errcode.SchemaNotFound) && subject.Context() != storage.DefaultContext
	}
	return registry.Subject(holder).Name() != subject.Name()
}
