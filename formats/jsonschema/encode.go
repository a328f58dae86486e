package jsonschema

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// encodeSteps is the work allowed for validating a record that is to be written.
const encodeSteps = 10_000_000

var _ compat.Codec = (*schema)(nil)

// DecodeRecord is Decode, since a record in JSON leaves its writer no choices.
func (s *schema) DecodeRecord(payload []byte) (compat.Record, error) {
	text, err := s.Decode(payload)
	return compat.Record{JSON: text}, err
}

// Encode returns the record without white space, once jsonschema/v5 has found it valid.
// Unlike Decode, it refuses a record that cannot be judged. It does not assert "format".
func (s *schema) Encode(record compat.Record) (compat.Payload, error) {
	if record.Type != "" || len(record.Branches) > 0 {
		return compat.Payload{}, &compat.EncodeError{Message: "a JSON Schema has no types or branches to choose from"}
	}
	value, err := jsonrecord.Parse(record.JSON, false)
	if err != nil {
		return compat.Payload{}, err
	}
	set, err := document.Open(s.source)
	if err == nil {
		err = s.invalid
	}
	if err != nil {
		return compat.Payload{}, &compat.EncodeError{Message: fmt.Sprintf("the schema is not valid: %v", err)}
	}
	checker := meaning.Checker{Steps: encodeSteps}
	violations, err := checker.Prove(meaning.Read(set), meaning.ValueOf(value))
	if len(violations) > 0 {
		field, message := describeViolation(violations[0])
		return compat.Payload{}, &compat.EncodeError{Field: field, Message: message}
	}
	if err != nil {
		return compat.Payload{}, &compat.EncodeError{
			Message: "it cannot be validated: it is too large or too deep, or a $ref or a pattern of the schema cannot be evaluated",
		}
	}
	return compat.Payload{Data: []byte(value.String())}, nil
}
