package server

import "github.com/schemaregistry/schema-registry/internal/registry"

func contextRoutes() []route {
	return []route{
		get("/contexts", "List contexts", reads(listContexts)).with("contextPrefix").paged(),
		del("/contexts/{context}", "Delete an empty context", writes("delete", deleteContext)),
	}
}

func listContexts(r *request, v *registry.View) ([]string, error) {
	return page(r, uncapped, v.Contexts(r.text("contextPrefix"))), nil
}

func deleteContext(r *request, tx *registry.Tx) (noContent, error) {
	name, err := parseContext(r.param("context"))
	if err != nil {
		return noContent{}, err
	}
	return noContent{}, tx.DeleteContext(name)
}
