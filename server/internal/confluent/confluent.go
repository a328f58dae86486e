// Package confluent is the API of Confluent Schema Registry: its routes, with its
// statuses, codes and keys, its oddities, and the layout of its messages.
//
// The recorded cases under conformance/ pin these answers. What Confluent lacks
// belongs in package ext, so that these routes carry no extra keys.
package confluent

import (
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// Version is the release of Confluent whose API the registry answers as.
const Version = "8.3.1"

// MediaTypes lists the content types of bodies and answers, the preferred one first.
func MediaTypes() []string {
	return []string{api.MediaType, "application/vnd.schemaregistry+json", "application/json"}
}

// dialect is how Confluent treats bad parameters: it answers 404 to a malformed
// number or name, takes any flag but "true" for false, and ignores what it does not know.
var dialect = transport.Dialect{MalformedCode: errcode.NoRoute, LooseFlags: true, IgnoreUnknown: true}

// API holds what the routes need beside the registry.
type API struct {
	// Release is the registry's own version.
	Release string
	// Refusals is told of each refused registration.
	Refusals *history.Refusals
}

// Routes is the table of Confluent's routes.
func (a *API) Routes() []transport.Route {
	return dialect.Routes(
		a.metadataRoutes(),
		a.subjectRoutes(),
		schemaRoutes(),
		compatibilityRoutes(),
		settingRoutes(),
		contextRoutes(),
		associationRoutes(),
		keyRoutes(),
	)
}

// mapped converts each item of a list.
func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
