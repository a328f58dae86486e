package server

import (
	"strings"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// wireSchema is a version with every key that a route may show of it.
func wireSchema(version registry.Version) api.Schema {
	return api.Schema{
		Subject: string(version.Subject), Version: version.Number, ID: new(version.ID), GUID: uuid.UUID(version.GUID).String(),
		Content: version.Content, Time: version.Time.UnixMilli(), Deleted: new(version.Deleted),
	}
}

// present is a version with its text as the format parameter asks.
func present(r *request, v *registry.View, version registry.Version) (schema api.Schema, err error) {
	schema = wireSchema(version)
	schema.Text, err = v.Render(version, r.text("format"))
	return schema, err
}

// presentRegistered is the answer to a registration, which names no subject.
func presentRegistered(r *request, v *registry.View, version registry.Version) (api.Schema, error) {
	schema, err := present(r, v, version)
	schema.Subject, schema.Time, schema.Deleted = "", 0, nil
	return schema, err
}

// presentInFull also heeds the referenceFormat and findTags parameters.
func presentInFull(r *request, v *registry.View, version registry.Version) (api.Schema, error) {
	schema, err := present(r, v, version)
	if err != nil {
		return schema, err
	}
	if strings.EqualFold(r.text("referenceFormat"), "qualified") {
		schema.References = mapped(schema.References, func(reference model.Reference) model.Reference {
			if !strings.HasPrefix(reference.Subject, ":.") {
				reference.Subject = string(registry.Qualify(version.Subject.Context(), reference.Subject))
			}
			return reference
		})
	}
	tags, err := v.FindTags(version, r.texts("findTags"))
	schema.Tags = api.NewTagEntries(tags)
	return schema, err
}
