package ext

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// policyRoutes serves policies, which refuse schemas that the compatibility level would let through.
func policyRoutes() []transport.Route {
	const one = "/ext/v1/policies/{subject}"
	return []transport.Route{
		transport.Get("/ext/v1/policies", "List policies", transport.Reads(listPolicies)).Paged().Bulky(),
		transport.Get(one, "Get the policy of a subject, prefix or context", transport.Reads(getPolicy)).With(effectiveParam),
		transport.Put(one, "Set the policy of a subject, prefix or context", transport.WritesBody("policy", setPolicy)).
			With(transport.IfSettingsParam),
		transport.Delete(one, "Delete the policy of a subject, prefix or context", transport.Writes("policy", deletePolicy)).
			With(transport.IfSettingsParam),
	}
}

func listPolicies(r *transport.Request, v *registry.View) ([]policy.Scoped, error) {
	return transport.Page(r, transport.Uncapped, policy.List(v)), nil
}

// getPolicy gives a scope's own policy, or with effective the one that a
// registration would meet, which follows an alias.
func getPolicy(r *transport.Request, v *registry.View) (policy.Scoped, error) {
	effective := r.Flag(effectiveParam)
	scope := r.Scope()
	if effective {
		scope = r.Subject(v)
	}
	return policy.Get(v, scope, effective)
}

func setPolicy(r *transport.Request, tx *registry.Tx, body model.Policy) (policy.Scoped, error) {
	r.RequireSettingsUnchanged(tx.View)
	return policy.Set(tx, r.Scope(), body)
}

func deletePolicy(r *transport.Request, tx *registry.Tx) (policy.Scoped, error) {
	r.RequireSettingsUnchanged(tx.View)
	return policy.Delete(tx, r.Scope())
}
