package ext

import (
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func diffRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/subjects/{subject}/diff", "Compare two versions field by field", transport.Reads(diffVersions)).
			With(fromParam, toParam).Historic(),
	}
}

// diffVersions compares the latest version with the live one before it, unless
// told otherwise. A version that is named may be soft-deleted.
func diffVersions(r *transport.Request, v *registry.View) (api.Diff, error) {
	to, err := versionNamedBy(toParam, r, v)
	if err != nil {
		return api.Diff{}, err
	}
	fromNumber := previousLive(v, to)
	if r.Text(fromParam) != "" {
		fromNumber = r.VersionOrLatest(fromParam)
	}
	if fromNumber == 0 { // A first version has nothing to be compared with.
		return api.Diff{To: api.NewSchema(to), Differences: []diff.Difference{}}, nil
	}
	const includeDeleted = true
	from, err := v.Version(to.Subject, fromNumber, includeDeleted)
	if err != nil {
		return api.Diff{}, err
	}
	fromSchema, err := v.Parse(from)
	if err != nil {
		return api.Diff{}, err
	}
	toSchema, err := v.Parse(to)
	if err != nil {
		return api.Diff{}, err
	}
	return api.Diff{
		From:        new(api.NewSchema(from)),
		To:          api.NewSchema(to),
		Differences: append(diff.Schemas(fromSchema, toSchema), diff.Contracts(from.Content, to.Content)...),
	}, nil
}

// previousLive is the number of the highest live version below a given one, or 0.
func previousLive(v *registry.View, version registry.Version) int32 {
	for earlier := range v.Records.NewestFirst(version.Subject) {
		if earlier.Number < version.Number && !earlier.Deleted {
			return earlier.Number
		}
	}
	return 0
}
