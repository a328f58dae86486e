package transport

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

// asOfParam is a revision or a time.
var asOfParam = Text{Name: "asOf"}

// Historic gives a route the asOf parameter, with which its handler reads the
// registry as it was at an earlier revision or time.
func (route Route) Historic() Route {
	serve := route.serve
	route.serve = func(r *Request) ([]byte, error) {
		r.asOf = r.Text(asOfParam)
		return serve(r)
	}
	return route.With(asOfParam)
}

// rewind returns the view that the asOf parameter asks for.
func (r *Request) rewind(present *registry.View) (*registry.View, error) {
	if r.asOf == "" {
		return present, nil
	}
	revision, err := history.RevisionAt(present, r.asOf)
	if err != nil {
		return nil, err
	}
	return present.AsOf(revision)
}
