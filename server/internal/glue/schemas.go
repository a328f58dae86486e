package glue

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// schemaSettings are the members that both CreateSchema and GetSchema answer with.
type schemaSettings struct {
	schemaNames
	RegistryArn         string
	DataFormat          string
	Compatibility       glue.Compatibility
	SchemaCheckpoint    int32 `json:",omitzero"`
	LatestSchemaVersion int32 `json:",omitzero"`
	NextSchemaVersion   int64
	SchemaStatus        glue.Status
}

func settingsOf(schema glue.Schema) schemaSettings {
	return schemaSettings{
		schemaNames:         namesOf(schema.Subject),
		RegistryArn:         registryARN(schema.Subject),
		DataFormat:          schema.Format,
		Compatibility:       schema.Compatibility,
		SchemaCheckpoint:    schema.Checkpoint,
		LatestSchemaVersion: schema.Latest,
		NextSchemaVersion:   schema.Next,
		SchemaStatus:        glue.Available,
	}
}

type createSchemaRequest struct {
	RegistryId       registryID
	SchemaName       string
	DataFormat       string
	Compatibility    glue.Compatibility
	SchemaDefinition string
	labels
}

type createSchemaAnswer struct {
	schemaSettings
	labels
	SchemaVersionId     string      `json:",omitempty"`
	SchemaVersionStatus glue.Status `json:",omitempty"`
}

func (a *API) createSchema(r *transport.Request, request createSchemaRequest) (createSchemaAnswer, error) {
	scope, err := request.RegistryId.scope()
	if err != nil {
		return createSchemaAnswer{}, err
	}
	subject, err := glue.Subject(glue.RegistryName(scope), request.SchemaName)
	if err != nil {
		return createSchemaAnswer{}, err
	}
	wanted := glue.NewSchema{
		Labels:        glue.Labels(request.labels),
		Definition:    glue.Definition{Format: request.DataFormat, Text: request.SchemaDefinition},
		Compatibility: request.Compatibility,
	}
	answer, err := write(r, registerAction, subject, func(tx *registry.Tx, subject registry.Subject) (createSchemaAnswer, error) {
		first, err := glue.CreateSchema(tx, subject, wanted)
		if err != nil {
			return createSchemaAnswer{}, err
		}
		schema, err := glue.GetSchema(tx.View, subject)
		answer := createSchemaAnswer{schemaSettings: settingsOf(schema), labels: request.labels}
		if first.Number != 0 {
			answer.SchemaVersionId = first.UUID.String()
			answer.SchemaVersionStatus = first.Status
			markProduced(r, first)
		}
		return answer, err
	})
	a.noteRefusal(r, subject, wanted.Definition, err)
	return answer, err
}

type schemaRequest struct{ SchemaId schemaID }

// schemaNotes are the members that both GetSchema and ListSchemas answer with.
type schemaNotes struct {
	Description string `json:",omitempty"`
	CreatedTime string `json:",omitempty"`
	UpdatedTime string `json:",omitempty"`
}

func notesOf(schema glue.Schema) schemaNotes {
	return schemaNotes{Description: schema.Description, CreatedTime: timestamp(schema.Created), UpdatedTime: timestamp(schema.Updated)}
}

type getSchemaAnswer struct {
	schemaSettings
	schemaNotes
}

func getSchema(_ *transport.Request, v *registry.View, request schemaRequest) (getSchemaAnswer, error) {
	subject, err := request.SchemaId.resolve(v)
	if err != nil {
		return getSchemaAnswer{}, err
	}
	schema, err := glue.GetSchema(v, subject)
	return getSchemaAnswer{schemaSettings: settingsOf(schema), schemaNotes: notesOf(schema)}, err
}

type listSchemasRequest struct {
	RegistryId registryID
	pageRequest
}

type listedSchema struct {
	schemaNames
	schemaNotes
	SchemaStatus glue.Status
}

type listSchemasAnswer struct {
	Schemas   []listedSchema
	NextToken string `json:",omitempty"`
}

func listSchemas(_ *transport.Request, v *registry.View, request listSchemasRequest) (answer listSchemasAnswer, err error) {
	scope, scopeErr := request.RegistryId.scope()
	page, pageErr := request.page()
	if err := cmp.Or(scopeErr, pageErr); err != nil {
		return answer, err
	}
	if request.RegistryId == (registryID{}) {
		scope = registry.Everywhere
	}
	schemas, err := glue.Schemas(v, scope, registry.Subject(page.after), page.limit())
	schemas, answer.NextToken = cut(page, schemas, func(last glue.Schema) string { return string(last.Subject) })
	for _, schema := range schemas {
		listed := listedSchema{schemaNames: namesOf(schema.Subject), schemaNotes: notesOf(schema), SchemaStatus: glue.Available}
		answer.Schemas = append(answer.Schemas, listed)
	}
	return answer, err
}

type updateSchemaRequest struct {
	SchemaId            schemaID
	SchemaVersionNumber *versionNumber
	Compatibility       glue.Compatibility
	Description         *string
}

func updateSchema(r *transport.Request, request updateSchemaRequest) (schemaNames, error) {
	subject, err := request.SchemaId.subject()
	if err != nil {
		return schemaNames{}, err
	}
	update := glue.Update{Description: request.Description, Compatibility: request.Compatibility}
	if request.SchemaVersionNumber != nil {
		update.Checkpoint, err = request.SchemaVersionNumber.number()
		if err != nil {
			return schemaNames{}, err
		}
	}
	if update == (glue.Update{}) {
		return schemaNames{}, invalid("The request changes nothing. Give a Description, a Compatibility or a SchemaVersionNumber.")
	}
	return write(r, updateAction, subject, func(tx *registry.Tx, subject registry.Subject) (schemaNames, error) {
		return namesOf(subject), glue.UpdateSchema(tx, subject, update)
	})
}

type deleteSchemaAnswer struct {
	SchemaArn, SchemaName string
	Status                glue.Status
}

func deleteSchema(r *transport.Request, request schemaRequest) (deleteSchemaAnswer, error) {
	subject, err := request.SchemaId.subject()
	if err != nil {
		return deleteSchemaAnswer{}, err
	}
	return write(r, deleteAction, subject, func(tx *registry.Tx, subject registry.Subject) (deleteSchemaAnswer, error) {
		answer := deleteSchemaAnswer{SchemaArn: schemaARN(subject), SchemaName: subject.Name(), Status: glue.Deleting}
		return answer, glue.DeleteSchema(tx, subject)
	})
}
