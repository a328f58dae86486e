package api

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
)

// EncodeRequest is a record to turn into a Kafka message. The JSON of a [Decoded] is one.
type EncodeRequest struct {
	Subject string `json:"subject"`
	// Version is the latest if it is left out.
	Version int32 `json:"version,omitzero"`
	WrittenRecord
	// Framing is "payload" to name the schema at the start of the message, which is the
	// default, or "header".
	Framing string `json:"framing,omitempty"`
	// Encoding is "hex", which is the default, or "base64".
	Encoding string `json:"encoding,omitempty"`
}

// Encoded is a Kafka message with the schema that wrote it.
type Encoded struct {
	WriterSchema
	Message string `json:"message"`
	// Header is the value for __key_schema_id or __value_schema_id, if that framing was asked for.
	Header string `json:"header,omitempty"`
}

// Encode writes a request's record with a schema, and frames it. found is the registry's
// answer for that schema.
func Encode(request EncodeRequest, found Schema, schema compat.Schema) (Encoded, error) {
	framing := strings.ToLower(request.Framing)
	switch {
	case !slices.Contains([]string{"", "payload", "header"}, framing):
		return Encoded{}, errcode.Unprocessable.Errorf("%.80q is not a framing; use payload or header.", request.Framing)
	case len(request.Record) == 0:
		return Encoded{}, errcode.Unprocessable.Errorf("There is no record to encode. Give it as JSON.")
	case found.ID == nil:
		return Encoded{}, errcode.Unprocessable.Errorf("The registry gave no id for the schema, so no message can name it.")
	}
	frame := message.Frame{ID: *found.ID}
	record := compat.Record{JSON: string(request.Record), Type: request.RecordType, Branches: request.Branches}
	payload, err := message.Write(schema, frame, record)
	if err != nil {
		return Encoded{}, err
	}
	encoded := Encoded{WriterSchema: newWriterSchema(found, schema)}
	if framing != "header" {
		encoded.Message, err = message.Text(append(frame.Header(payload), payload.Data...), request.Encoding)
		return encoded, err
	}
	// Serializers put the GUID in a header. An older registry has none, and then the id serves.
	if guid, err := uuid.Parse(found.GUID); err == nil {
		frame.GUID = &guid
	}
	encoded.Header, err = message.Text(frame.Header(payload), request.Encoding)
	if err != nil {
		return Encoded{}, err
	}
	encoded.Message, err = message.Text(payload.Data, request.Encoding)
	return encoded, err
}
