package ext

import (
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// DescriptionPath is where the OpenAPI description is served.
const DescriptionPath = "/ext/v1/openapi.json"

func (a *API) descriptionRoutes() []transport.Route {
	return []transport.Route{
		transport.Get(DescriptionPath, "Describe every route in OpenAPI 3", transport.Plain(a.describe)).Public(),
	}
}

// describe answers with text, so that the document does not have to describe its own shape.
func (a *API) describe(*transport.Request) (transport.Verbatim, error) {
	document, err := a.Description()
	if err != nil {
		return "", err
	}
	text, err := api.Marshal(document)
	return transport.Verbatim(text), err
}
