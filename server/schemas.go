package server

import (
	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

func schemaRoutes() []route {
	return []route{
		get("/schemas", "List versions across subjects", reads(listSchemas)).
			with("subjectPrefix", "deleted", "latestOnly", "aliases", "ruleType", "resourceType", "associationType", "lifecycle").paged(),
		get("/schemas/types", "List the formats", plain(listTypes)),
		get("/schemas/ids/{id}", "Get a schema by id", reads(getByID)).
			with("subject", "format", "referenceFormat", "findTags", "fetchMaxId").cached(),
		get("/schemas/ids/{id}/schema", "Get a schema's text by id", reads(getTextByID)).
			with("subject", "format").cached(),
		get("/schemas/ids/{id}/subjects", "List the subjects that hold an id", reads(listHoldingSubjects)).
			with("subject", "deleted").paged(),
		get("/schemas/ids/{id}/versions", "List the versions that hold an id", reads(listHolders)).
			with("subject", "deleted").paged(),
		get("/schemas/guids/{guid}", "Get a schema by GUID", reads(getByGUID)).
			with("format").cached(),
		get("/schemas/guids/{guid}/ids", "List a GUID's id in each context", reads(listIDs)),
	}
}

func listSchemas(r *request, v *registry.View) ([]api.ListedSchema, error) {
	query := registry.SchemaQuery{
		Prefix: r.prefix(""), Deleted: r.flag("deleted"), LatestOnly: r.flag("latestOnly"),
		RuleType: r.text("ruleType"), Aliases: r.flag("aliases"),
	}
	associations := map[registry.Subject][]model.Association{}
	if selection := r.associationSelection(); selection != nil {
		query.Keep = func(subject registry.Subject) (picked bool) {
			associations[subject], picked = selection.Pick(v, subject)
			return picked
		}
	}
	listed := page(r, pageCap, v.Schemas(query))
	schemas := make([]api.ListedSchema, len(listed))
	for i, entry := range listed {
		version, err := v.Load(entry.Version)
		if err != nil {
			return nil, err
		}
		schemas[i] = api.ListedSchema{Schema: wireSchema(version), Aliases: entry.Aliases, Associations: presentAssociations(associations[entry.Subject])}
	}
	return schemas, nil
}

func listTypes(r *request) ([]string, error) {
	return r.server.registry.Types(), nil
}

func getByID(r *request, v *registry.View) (api.Schema, error) {
	version, err := v.ByID(r.id(), r.hint(v))
	if err != nil {
		return api.Schema{}, err
	}
	schema, err := presentInFull(r, v, version)
	if schema.ID = nil; r.flag("fetchMaxId") {
		schema.MaxID = new(v.Records.Context(version.Subject.Context()).LastID)
	}
	return schema, err
}

func getTextByID(r *request, v *registry.View) (verbatim, error) {
	schema, err := getByID(r, v)
	return verbatim(schema.Text), err
}

func listHolders(r *request, v *registry.View) ([]model.SubjectVersion, error) {
	holders, err := v.Holders(r.id(), r.hint(v), r.flag("deleted"))
	if err != nil {
		return nil, err
	}
	return mapped(page(r, uncapped, holders), func(h storage.Holder) model.SubjectVersion {
		return model.SubjectVersion{Subject: string(h.Subject), Version: h.Number}
	}), nil
}

func listHoldingSubjects(r *request, v *registry.View) ([]string, error) {
	holders, err := listHolders(r, v)
	return mapped(holders, func(h model.SubjectVersion) string { return h.Subject }), err
}

func getByGUID(r *request, v *registry.View) (api.Schema, error) {
	guid, err := uuid.Parse(r.param("guid"))
	if err != nil {
		return api.Schema{}, errcode.SchemaNotFound.Errorf("%.80q is not a GUID, which has 32 hexadecimal digits.", r.param("guid"))
	}
	version, err := v.ByGUID(storage.GUID(guid))
	if err != nil {
		return api.Schema{}, err
	}
	schema, err := present(r, v, version)
	schema.Subject, schema.Version, schema.ID = "", 0, nil
	return schema, err
}

func listIDs(r *request, v *registry.View) ([]api.ContextID, error) {
	var identities []storage.Identity
	if guid, err := uuid.Parse(r.param("guid")); err == nil {
		identities = v.Identities(storage.GUID(guid))
	}
	if stale := storage.Stale(r.ctx()); stale != nil && len(identities) == 0 {
		return nil, stale
	}
	return mapped(identities, func(i storage.Identity) api.ContextID {
		return api.ContextID{Context: i.Context, ID: i.ID}
	}), nil
}
