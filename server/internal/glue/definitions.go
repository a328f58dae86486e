package glue

import (
	"errors"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// This file has the operations that take a schema's text.

// maxValidityError is the length that Glue's model allows.
const maxValidityError = 5000

type definitionRequest struct {
	SchemaId         schemaID
	SchemaDefinition string
}

type registerAnswer struct {
	SchemaVersionId string
	VersionNumber   int32
	Status          glue.Status
}

func (a *API) registerSchemaVersion(r *transport.Request, request definitionRequest) (registerAnswer, error) {
	subject, err := request.SchemaId.subject()
	if err != nil {
		return registerAnswer{}, err
	}
	var outcome glue.Outcome
	reasons, err := write(r, registerAction, subject, func(tx *registry.Tx, subject registry.Subject) (_ []string, err error) {
		outcome, err = glue.Register(tx, subject, request.SchemaDefinition)
		return glue.Reasons(tx.View, outcome.Version), err
	})
	definition := glue.Definition{Format: outcome.Format, Text: request.SchemaDefinition}
	if err != nil {
		a.noteRefusal(r, subject, definition, err)
		return registerAnswer{}, err
	}
	if outcome.Refusal != nil {
		a.noteRefusal(r, subject, definition, outcome.Refusal)
		warn(r, reasons)
	}
	markProduced(r, outcome.Version)
	return registerAnswer{SchemaVersionId: outcome.UUID.String(), VersionNumber: outcome.Number, Status: outcome.Status}, nil
}

// noteRefusal keeps a refused registration. The error may be nil, or of another kind.
func (a *API) noteRefusal(r *transport.Request, subject registry.Subject, definition glue.Definition, cause error) {
	// Producers that start together all try to create their schema.
	if !transport.IsRefusal(cause) || errors.Is(cause, errcode.AlreadyExists) || definition.Text == "" {
		return
	}
	subject, err := transport.Read(r, func(v *registry.View) (registry.Subject, error) { return v.Resolve(string(subject)), nil })
	if err == nil {
		r.NoteRefusal(a.Refusals, subject, model.Content{Type: definition.Format, Text: definition.Text}, cause)
	}
}

// warn says in headers why a version failed, since Glue's answers have no member for that.
func warn(r *transport.Request, reasons []string) {
	warnings := make([]compat.Warning, len(reasons))
	for i, reason := range reasons {
		warnings[i] = compat.Warning{ID: string(glue.Failure), Message: reason}
	}
	r.Warn(warnings...)
}

func markProduced(r *transport.Request, version glue.Version) {
	if stored, ok := version.Stored(); ok {
		r.Uses(usage.Produced(stored))
	}
}

type byDefinitionAnswer struct {
	SchemaVersionId string
	SchemaArn       string
	DataFormat      string
	Status          glue.Status
	CreatedTime     string
}

func getSchemaByDefinition(r *transport.Request, v *registry.View, request definitionRequest) (byDefinitionAnswer, error) {
	subject, err := request.SchemaId.resolve(v)
	if err != nil {
		return byDefinitionAnswer{}, err
	}
	found, err := glue.ByDefinition(v, subject, request.SchemaDefinition)
	if err != nil {
		return byDefinitionAnswer{}, err
	}
	markProduced(r, found.Version)
	warn(r, glue.Reasons(v, found.Version))
	return byDefinitionAnswer{
		SchemaVersionId: found.UUID.String(),
		SchemaArn:       schemaARN(subject),
		DataFormat:      found.Format,
		Status:          found.Status,
		CreatedTime:     timestamp(found.Created),
	}, nil
}

type validityRequest struct{ DataFormat, SchemaDefinition string }

type validityAnswer struct {
	Valid bool
	Error string `json:",omitempty"`
}

func checkSchemaVersionValidity(_ *transport.Request, v *registry.View, request validityRequest) (validityAnswer, error) {
	problem, err := glue.Validate(v, glue.Definition{Format: request.DataFormat, Text: request.SchemaDefinition})
	return validityAnswer{Valid: problem == "", Error: phrase.Clip(problem, maxValidityError-1)}, err
}
