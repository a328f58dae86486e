package ext

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// defaultHits is the size of a page of search results, unless limit says otherwise.
const defaultHits = 50

// catalogRoutes serves what the web page browses.
func catalogRoutes() []transport.Route {
	const subject = "/ext/v1/subjects/{subject}"
	return []transport.Route{
		transport.Get("/ext/v1/search", "Search every context by subject, field, tag or id", transport.Reads(search)).
			With(queryParam, byParam, exactParam, allVersionsParam, transport.DeletedParam, transport.DeletedOnlyParam,
				afterParam, afterVersionParam, transport.LimitParam).Bulky(),
		transport.Get(subject+"/settings", "Get the settings in force, and where each comes from", transport.Reads(getSettings)).Historic(),
		transport.Get(subject+"/fields", "List a version's records and fields", transport.Reads(getFields)).
			With(versionParam).Bulky(),
		transport.Get(subject+"/source", "Get a version as its author wrote it", transport.Reads(getSource)).
			With(versionParam).Historic().Bulky(),
		transport.Get(subject+"/graph", "List the references to and from a version", transport.Reads(getGraph)).
			With(versionParam, allVersionsParam),
		transport.Get(subject+"/referrers", "List the subjects that refer to any version", transport.Reads(listReferrers)).
			Paged().Bulky(),
	}
}

func search(r *transport.Request, v *registry.View) (catalog.SearchPage, error) {
	q := catalog.Query{
		Text:        r.Text(queryParam),
		Exact:       r.Flag(exactParam),
		AllVersions: r.Flag(allVersionsParam),
		Deletion:    r.Deletion(),
		Limit:       r.Limit(defaultHits, transport.PageCap),
	}
	for _, text := range r.Texts(byParam) {
		aspect := transport.Choice(r, "aspect", text, catalog.BySubject, catalog.ByField, catalog.ByTag, catalog.ByID)
		q.Aspects = append(q.Aspects, aspect)
	}
	if len(q.Aspects) == 0 {
		q.Aspects = []catalog.Aspect{catalog.BySubject, catalog.ByField, catalog.ByTag}
	}
	if r.Has(afterParam) {
		q.After = new(registry.Subject(r.Text(afterParam)))
	}
	if r.Text(afterVersionParam) != "" {
		q.AfterVersion = r.VersionOrLatest(afterVersionParam)
	}
	return catalog.Search(v, q)
}

func getSettings(r *transport.Request, v *registry.View) (catalog.SubjectSettings, error) {
	return catalog.Settings(v, r.Subject(v))
}

// versionNamedBy loads the subject's version that a parameter names, even a
// soft-deleted one, or else the latest.
func versionNamedBy(p transport.Text, r *transport.Request, v *registry.View) (registry.Version, error) {
	const includeDeleted = true
	return v.Version(r.Subject(v), r.VersionOrLatest(p), includeDeleted)
}

func getFields(r *transport.Request, v *registry.View) (catalog.FieldList, error) {
	version, err := versionNamedBy(versionParam, r, v)
	if err != nil {
		return catalog.FieldList{}, err
	}
	return catalog.Fields(v, version)
}

func getSource(r *transport.Request, v *registry.View) (sources.Original, error) {
	version, err := versionNamedBy(versionParam, r, v)
	if err != nil {
		return sources.Original{}, err
	}
	return sources.Get(v, version), nil
}

func getGraph(r *transport.Request, v *registry.View) (catalog.ReferenceGraph, error) {
	if r.Flag(allVersionsParam) {
		return catalog.SubjectGraph(v, r.Subject(v))
	}
	version, err := versionNamedBy(versionParam, r, v)
	if err != nil {
		return catalog.ReferenceGraph{}, err
	}
	return catalog.Graph(v, version.VersionKey), nil
}

func listReferrers(r *transport.Request, v *registry.View) (catalog.ReferrerList, error) {
	all, err := catalog.Referrers(v, r.Subject(v))
	return catalog.ReferrerList{Count: len(all), Referrers: transport.Page(r, transport.PageCap, slices.Values(all))}, err
}
