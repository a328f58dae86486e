package thrift

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/record"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

const noStruct = "the schema defines no struct, so it has no records"

func (s *schema) RecordGuess() string {
	if !s.file.RecordIsGuess {
		return ""
	}
	return s.file.Record.Name + " is a guess: it is only the first of several structs that could be the record. " +
		"Mark the one that messages hold with (registry.record) after its closing brace."
}

func (s *schema) Decode(payload []byte) (string, error) {
	decoded, err := s.DecodeRecord(payload)
	return decoded.JSON, err
}

// DecodeRecord reads the schema's record in either protocol. The compact one is noted as the
// branch of the whole record.
func (s *schema) DecodeRecord(payload []byte) (compat.Record, error) {
	if s.file.Record == nil {
		return compat.Record{}, &compat.DecodeError{Message: noStruct}
	}
	json, protocol, err := record.Decode(s.file.Record, payload)
	if invalid, ok := errors.AsType[*compat.DecodeError](err); ok && s.file.RecordIsGuess {
		invalid.Message += ". " + strings.TrimSuffix(s.RecordGuess(), ".")
	}
	if err != nil {
		return compat.Record{}, err
	}
	decoded := compat.Record{JSON: json, Type: s.file.Record.FullName()}
	if protocol != record.Binary {
		decoded.Branches = map[string]string{"": string(protocol)}
	}
	return decoded, nil
}

// Encode writes a record of any of the file's structs, by default in the binary protocol.
func (s *schema) Encode(r compat.Record) (compat.Payload, error) {
	t, err := s.structNamed(r.Type)
	if err != nil {
		return compat.Payload{}, err
	}
	choices := jsonrecord.NewChoices(r.Branches)
	protocol := cmp.Or(record.Protocol(choices.At(jsonrecord.Root(""))), record.Binary)
	if protocol != record.Binary && protocol != record.Compact {
		return compat.Payload{}, &compat.EncodeError{Message: fmt.Sprintf("%.80q is no protocol; use binary or compact", protocol)}
	}
	data, err := record.Encode(t, r.JSON, protocol)
	if err := cmp.Or(err, choices.Check()); err != nil {
		return compat.Payload{}, err
	}
	return compat.Payload{Data: data}, nil
}

// structNamed finds a struct with or without its namespace. The empty name means the record.
func (s *schema) structNamed(name string) (*tree.Type, error) {
	if s.file.Record == nil {
		return nil, &compat.EncodeError{Message: noStruct}
	}
	if name == "" {
		return s.file.Record, nil
	}
	for _, t := range s.file.Structs {
		if name == t.Name || name == t.FullName() {
			return t, nil
		}
	}
	return nil, &compat.EncodeError{Message: fmt.Sprintf("the schema has no struct named %.200q; its record is %s", name, s.file.Record.Name)}
}
