package api

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
)

// DecodeRequest is a Kafka message to turn into JSON.
type DecodeRequest struct {
	// Message is a record's key or value.
	Message string `json:"message"`
	// Encoding is "hex" or "base64". Without one, it is inferred from the message.
	Encoding string `json:"encoding,omitempty"`
	// Header is the value of __key_schema_id or __value_schema_id in hex or
	// base64, or its GUID, where the message does not name its schema.
	Header string `json:"header,omitempty"`
	// Subject picks the context that an id counts in.
	Subject string `json:"subject,omitempty"`
}

// Decoded is a record with the schema that wrote it.
type Decoded struct {
	ID      *int32 `json:"id,omitzero"`
	GUID    string `json:"guid,omitempty"`
	Subject string `json:"subject,omitempty"`
	Version int32  `json:"version,omitzero"`
	Type    string `json:"schemaType"`

	Record jsontext.Value `json:"record"`
}

// Decode reads a message with its writer's schema. found is the registry's answer
// for that schema, and supplies the id, subject and version.
func Decode(m message.Message, found Schema, schema compat.Schema) (Decoded, error) {
	record, err := m.Read(schema)
	if err != nil {
		return Decoded{}, err
	}
	if m.GUID == nil {
		found.ID = &m.ID
	}
	return Decoded{
		ID:      found.ID,
		GUID:    found.GUID,
		Subject: found.Subject,
		Version: found.Version,
		Type:    schema.Format().Name(),
		Record:  record,
	}, nil
}
