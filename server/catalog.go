package server

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
)

const defaultHits = 50

func catalogRoutes() []route {
	return []route{
		get("/ext/v1/search", "Search every context by subject, field, tag or id", reads(search)).
			with("query", "by", "deleted", "deletedOnly", "after", "limit"),
		get("/ext/v1/subjects/{subject}/settings", "Get the settings in force, and where each comes from", reads(getSettings)),
		get("/ext/v1/subjects/{subject}/fields", "List a version's records and fields", reads(getFields)).
			with("version"),
		get("/ext/v1/subjects/{subject}/graph", "List the references to and from a version", reads(getGraph)).
			with("version"),
	}
}

func search(r *request, v *registry.View) (catalog.SearchPage, error) {
	q := catalog.Query{Text: r.text("query"), Deletion: r.deletion(), Limit: r.limit(defaultHits, pageCap)}
	q.Aspects = mapped(r.texts("by"), func(text string) catalog.Aspect {
		return choice(r, "aspect", text, catalog.BySubject, catalog.ByField, catalog.ByTag, catalog.ByID)
	})
	if len(q.Aspects) == 0 {
		q.Aspects = []catalog.Aspect{catalog.BySubject, catalog.ByField, catalog.ByTag}
	}
	if len(r.texts("after")) > 0 {
		q.After = new(registry.Subject(r.text("after")))
	}
	return catalog.Search(v, q)
}

func getSettings(r *request, v *registry.View) (catalog.SubjectSettings, error) {
	return catalog.Settings(v, r.subject(v))
}

// askedVersion is the version, live or soft-deleted, that the query names, or the latest.
func askedVersion(r *request, v *registry.View) (registry.Version, error) {
	return v.Version(r.subject(v), r.versionIn(cmp.Or(r.text("version"), "latest")), true)
}

func getFields(r *request, v *registry.View) (catalog.FieldList, error) {
	version, err := askedVersion(r, v)
	if err != nil {
		return catalog.FieldList{}, err
	}
	return catalog.Fields(v, version)
}

func getGraph(r *request, v *registry.View) (catalog.ReferenceGraph, error) {
	version, err := askedVersion(r, v)
	if err != nil {
		return catalog.ReferenceGraph{}, err
	}
	return catalog.Graph(v, version.VersionKey), nil
}
