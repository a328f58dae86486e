package server

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

func policyRoutes() []route {
	const one = "/ext/v1/policies/{subject}"
	return []route{
		get("/ext/v1/policies", "List policies", reads(listPolicies)).paged(),
		get(one, "Get the policy of a subject, prefix or context", reads(getPolicy)).with("effective"),
		put(one, "Set the policy of a subject, prefix or context", writesBody("policy", setPolicy)),
		del(one, "Delete the policy of a subject, prefix or context", writes("policy", deletePolicy)),
	}
}

func listPolicies(r *request, v *registry.View) ([]policy.Scoped, error) {
	return page(r, uncapped, policy.List(v)), nil
}

func getPolicy(r *request, v *registry.View) (policy.Scoped, error) {
	if r.flag("effective") {
		return policy.Get(v, r.subject(v), true)
	}
	return policy.Get(v, r.scope(), false)
}

func setPolicy(r *request, tx *registry.Tx, body model.Policy) (policy.Scoped, error) {
	return policy.Set(tx, r.scope(), body)
}

func deletePolicy(r *request, tx *registry.Tx) (policy.Scoped, error) {
	return policy.Delete(tx, r.scope())
}
