package server

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/diff"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

// diffVersions compares the latest version with the live one before it, unless
// told otherwise. A version that is named may be soft-deleted.
func diffVersions(r *request, v *registry.View) (wire.Diff, error) {
	to, err := v.Version(r.subject(v), r.versionIn(cmp.Or(r.text("to"), "latest")), true)
	if err != nil {
		return wire.Diff{}, err
	}
	answer := wire.Diff{To: wireSchema(to), Differences: []wire.Difference{}}
	number := diff.Previous(v, to.VersionKey)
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
	answer.Differences, err = diff.Versions(v, from, to)
	return answer, err
}
