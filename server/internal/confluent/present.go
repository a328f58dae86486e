package confluent

import (
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// present is a version with its text as the format parameter asks.
func present(r *transport.Request, v *registry.View, version registry.Version) (schema api.Schema, err error) {
	r.About(transport.Served{VersionKey: version.VersionKey, ID: version.ID})
	announceSunset(r, v, version.VersionKey)
	schema = api.NewSchema(version)
	schema.Text, err = v.Render(version, r.Text(formatParam))
	return schema, err
}

// presentRegistered is the answer to a registration, which leaves out the subject,
// the time and whether the version is deleted.
func presentRegistered(r *transport.Request, v *registry.View, version registry.Version) (api.Schema, error) {
	schema, err := present(r, v, version)
	schema.Subject = ""
	schema.Time = 0
	schema.Deleted = nil
	return schema, err
}

// presentInFull is present with the referenceFormat and findTags parameters.
func presentInFull(r *transport.Request, v *registry.View, version registry.Version) (api.Schema, error) {
	schema, err := present(r, v, version)
	if err != nil {
		return schema, err
	}
	if strings.EqualFold(r.Text(referenceFormatParam), "qualified") {
		schema.References = qualifyReferences(schema.References, version.Subject.Context())
	}
	tags, err := v.FindTags(version, r.Texts(findTagsParam))
	schema.Tags = api.NewTagEntries(tags)
	return schema, err
}

// qualifyReferences writes a context into each reference that names none.
func qualifyReferences(references []model.Reference, context string) []model.Reference {
	return mapped(references, func(reference model.Reference) model.Reference {
		if !strings.HasPrefix(reference.Subject, ":.") {
			reference.Subject = string(registry.Qualify(context, reference.Subject))
		}
		return reference
	})
}
