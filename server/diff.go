package server

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// diffVersions compares the latest version with the live one before it, unless
// told otherwise. A version that is named may be soft-deleted.
func diffVersions(r *request, v *registry.View) (api.Diff, error) {
	to, err := v.Version(r.subject(v), r.versionIn(cmp.Or(r.text("to"), "latest")), true)
	if err != nil {
		return api.Diff{}, err
	}
	answer := api.Diff{To: wireSchema(to), Differences: []diff.Difference{}}
	number := previousLive(v, to)
	if text := r.text("from"); text != "" {
		number = r.versionIn(text)
	}
	if number == 0 {
		return answer, nil
	}
	from, err := v.Version(to.Subject, number, true)
	if err != nil {
		return answer, err
	}
	answer.From = new(wireSchema(from))
	old, err := v.Parse(from)
	if err != nil {
		return answer, err
	}
	next, err := v.Parse(to)
	if err == nil {
		answer.Differences = append(diff.Schemas(old, next), diff.Contracts(from.Content, to.Content)...)
	}
	return answer, err
}

// previousLive is the number of the highest live version below one, or 0.
func previousLive(v *registry.View, version registry.Version) int32 {
	for earlier := range v.Records.NewestFirst(version.Subject) {
		if earlier.Number < version.Number && !earlier.Deleted {
			return earlier.Number
		}
	}
	return 0
}
