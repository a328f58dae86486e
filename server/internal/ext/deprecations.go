package ext

import (
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// deprecationRoutes serves the announcements that a subject, a version or a field will go.
func deprecationRoutes() []transport.Route {
	const one = "/ext/v1/subjects/{subject}/deprecation"
	return []transport.Route{
		transport.Get("/ext/v1/deprecations", "List the deprecations", transport.Reads(listDeprecations)).
			With(transport.SubjectPrefixParam).Paged().Bulky(),
		transport.Put(one, "Deprecate a subject, a version or a field", transport.WritesBody("deprecate", deprecate)).
			With(versionParam, fieldParam),
		transport.Delete(one, "Lift a deprecation", transport.Writes("undeprecate", liftDeprecation)).
			With(versionParam, fieldParam),
	}
}

func listDeprecations(r *transport.Request, v *registry.View) ([]deprecation.Deprecation, error) {
	return transport.Page(r, transport.Uncapped, deprecation.List(v, r.SubjectPrefix(registry.AnyContext))), nil
}

func deprecate(r *transport.Request, tx *registry.Tx, body deprecation.Announcement) (deprecation.Deprecation, error) {
	return deprecation.Set(tx, deprecationTarget(r, tx.View), body)
}

func liftDeprecation(r *transport.Request, tx *registry.Tx) (deprecation.Deprecation, error) {
	return deprecation.Lift(tx, deprecationTarget(r, tx.View))
}

// deprecationTarget refuses an empty parameter, which would stand for the whole subject.
func deprecationTarget(r *transport.Request, v *registry.View) deprecation.Target {
	target := deprecation.Target{Subject: r.Subject(v), Field: r.Text(fieldParam)}
	if r.Has(versionParam) {
		target.Version = r.VersionOrLatest(versionParam)
	}
	if target.Version == registry.Latest {
		r.Fail(errcode.InvalidVersion.Errorf("Name the version by its number."))
		target.Version = 0
	}
	if r.Has(fieldParam) && target.Field == "" {
		r.Malformed("The field is empty. Give its path, or leave it out to mean the whole subject.")
	}
	return target
}
