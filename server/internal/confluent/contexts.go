package confluent

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func contextRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/contexts", "List contexts", transport.Reads(listContexts)).With(contextPrefixParam).Paged().Bulky(),
		transport.Delete("/contexts/{context}", "Delete an empty context", transport.Writes("delete", deleteContext)),
	}
}

func listContexts(r *transport.Request, v *registry.View) ([]string, error) {
	return transport.Page(r, transport.Uncapped, v.Contexts(r.Text(contextPrefixParam))), nil
}

func deleteContext(r *transport.Request, tx *registry.Tx) (transport.NoContent, error) {
	name, err := transport.ParseContext(r.Segment("context"))
	if err != nil {
		return transport.NoContent{}, err
	}
	return transport.NoContent{}, tx.DeleteContext(name)
}
