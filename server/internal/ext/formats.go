package ext

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func (a *API) formatRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/formats", "List the formats, with a title and a first schema for each", transport.Plain(a.listFormats)),
	}
}

// schemaFormat is all that the web page knows of a format.
type schemaFormat struct {
	// Type is the format's name in requests, such as "JSON".
	Type string `json:"schemaType"`
	// Title is the name that people use, such as "JSON Schema".
	Title string `json:"title"`
	// Starter is a small valid schema to begin editing from.
	Starter string `json:"starter"`
}

func (a *API) listFormats(*transport.Request) ([]schemaFormat, error) {
	listed := make([]schemaFormat, len(a.Formats))
	for i, format := range a.Formats {
		listed[i] = schemaFormat{Type: format.Name(), Title: format.Name()}
		if presenter, ok := format.(compat.Presenter); ok {
			listed[i].Title = presenter.Title()
			listed[i].Starter = presenter.Starter()
		}
	}
	return listed, nil
}
