package confluent

import (
	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

func schemaRoutes() []transport.Route {
	const (
		id   = "/schemas/ids/{id}"
		guid = "/schemas/guids/{guid}"
	)
	return []transport.Route{
		transport.Get("/schemas", "List versions across subjects", transport.Reads(listSchemas)).
			With(transport.SubjectPrefixParam, deletedParam, latestOnlyParam, aliasesParam, ruleTypeParam).
			With(resourceTypeParam, associationTypesParam, lifecyclesParam).Paged().Bulky(),
		transport.Get("/schemas/types", "List the formats", transport.Plain(listTypes)),
		transport.Get(id, "Get a schema by id", transport.Reads(getByID)).
			With(subjectParam, formatParam, referenceFormatParam, findTagsParam, fetchMaxIDParam).Cached(),
		transport.Get(id+"/schema", "Get a schema's text by id", transport.Reads(getTextByID)).
			With(subjectParam, formatParam).Cached(),
		transport.Get(id+"/subjects", "List the subjects that hold an id", transport.Reads(listHoldingSubjects)).
			With(subjectParam, deletedParam).Paged().Bulky(),
		transport.Get(id+"/versions", "List the versions that hold an id", transport.Reads(listHolders)).
			With(subjectParam, deletedParam).Paged().Bulky(),
		transport.Get(guid, "Get a schema by GUID", transport.Reads(getByGUID)).
			With(formatParam).Cached(),
		transport.Get(guid+"/ids", "List a GUID's id in each context", transport.Reads(listIDs)),
	}
}

func listSchemas(r *transport.Request, v *registry.View) (transport.List[[]api.ListedSchema], error) {
	query := registry.SchemaQuery{
		Prefix:     r.SubjectPrefix(""),
		Deleted:    r.Flag(deletedParam),
		LatestOnly: r.Flag(latestOnlyParam),
		RuleType:   r.Text(ruleTypeParam),
		Aliases:    r.Flag(aliasesParam),
	}
	selection := associationSelection(r)
	if selection != nil {
		query.Keep = func(subject registry.Subject) bool {
			_, picked := selection.Pick(v, subject)
			return picked
		}
	}
	page := transport.Page(r, transport.PageCap, v.Schemas(query))
	read := func(v *registry.View, i int) (api.ListedSchema, error) {
		entry := page[i]
		record, _ := v.Records.Version(entry.VersionKey)
		version, err := v.Load(record)
		schema := api.ListedSchema{Schema: api.NewSchema(version), Aliases: entry.Aliases}
		if selection != nil {
			// An entry shows the associations for which its subject was selected.
			associations, _ := selection.Pick(v, entry.Subject)
			schema.Associations = presentAssociations(associations)
		}
		return schema, err
	}
	return transport.NewList(r, v, []api.ListedSchema{}, transport.Items[api.ListedSchema]{Len: len(page), Read: read})
}

func listTypes(r *transport.Request) ([]string, error) {
	return r.Registry().Types(), nil
}

// subjectHint is the subject parameter of a fetch by id. Ids are counted in each
// context, so the hint tells which one is meant.
func subjectHint(r *transport.Request, v *registry.View) registry.Subject {
	return v.Resolve(r.Qualify(r.Text(subjectParam)))
}

func getByID(r *transport.Request, v *registry.View) (api.Schema, error) {
	hint := subjectHint(r, v)
	version, err := v.ByID(r.NumberSegment("id"), hint)
	if err != nil {
		return api.Schema{}, err
	}
	r.Uses(usage.ConsumedByID(v, version, hint))
	schema, err := presentInFull(r, v, version)
	schema.ID = nil // Confluent does not repeat the id.
	if r.Flag(fetchMaxIDParam) {
		schema.MaxID = new(v.Records.Context(version.Subject.Context()).LastID)
	}
	return schema, err
}

func getTextByID(r *transport.Request, v *registry.View) (transport.Verbatim, error) {
	schema, err := getByID(r, v)
	return transport.Verbatim(schema.Text), err
}

// listHolders lists the versions that have an id.
func listHolders(r *transport.Request, v *registry.View) ([]model.SubjectVersion, error) {
	holders, err := v.Holders(r.NumberSegment("id"), subjectHint(r, v), r.Flag(deletedParam))
	if err != nil {
		return nil, err
	}
	page := transport.Page(r, transport.Uncapped, holders)
	return mapped(page, func(h storage.Holder) model.SubjectVersion {
		return model.SubjectVersion{Subject: string(h.Subject), Version: h.Number}
	}), nil
}

func listHoldingSubjects(r *transport.Request, v *registry.View) ([]string, error) {
	holders, err := listHolders(r, v)
	return mapped(holders, func(h model.SubjectVersion) string { return h.Subject }), err
}

func getByGUID(r *transport.Request, v *registry.View) (api.Schema, error) {
	text := r.Segment("guid")
	guid, err := uuid.Parse(text)
	if err != nil {
		return api.Schema{}, errcode.SchemaNotFound.Errorf("%.80q is not a GUID, which has 32 hexadecimal digits.", text)
	}
	version, err := v.ByGUID(storage.GUID(guid))
	if err != nil {
		return api.Schema{}, err
	}
	r.Uses(usage.ConsumedByGUID(v, version))
	// A GUID names the content alone, whichever subjects and contexts have it.
	schema, err := present(r, v, version)
	schema.Subject = ""
	schema.Version = 0
	schema.ID = nil
	return schema, err
}

// listIDs answers an unknown or malformed GUID with an empty list.
func listIDs(r *transport.Request, v *registry.View) ([]api.ContextID, error) {
	var identities []storage.Identity
	if guid, err := uuid.Parse(r.Segment("guid")); err == nil {
		identities = v.Identities(storage.GUID(guid))
	}
	// A node that is behind its cluster cannot say that there are none.
	if stale := storage.Stale(r.Context()); stale != nil && len(identities) == 0 {
		return nil, stale
	}
	return mapped(identities, func(i storage.Identity) api.ContextID {
		return api.ContextID{Context: i.Context, ID: i.ID}
	}), nil
}
