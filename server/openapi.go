package server

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/openapi"
)

func descriptionRoutes() []route {
	return []route{get("/ext/v1/openapi.json", "Describe every route in OpenAPI 3", plain(describeAPI)).open()}
}

// The query parameters that are not a single text.
var (
	flagParameters = []string{
		"aliases", "cascadeLifecycle", "defaultToGlobal", "deleted", "deletedAsNegative", "deletedOnly", "dryRun", "effective", "fetchMaxId",
		"force", "includeSchemas", "latestOnly", "normalize", "permanent", "recursive", "rewrap", "testSharing", "verbose",
	}
	numberParameters   = []string{"offset", "limit"}
	repeatedParameters = []string{"associationType", "by", "findTags", "key", "lifecycle", "value"}
)

func describeAPI(r *request) (verbatim, error) {
	document, err := api.Marshal(openapi.Describe(openapi.API{
		Title:   "Schema registry",
		Version: cmp.Or(r.server.config.Version, "unknown"),
		Description: "The API of Confluent Schema Registry " + confluentVersion + ", and this registry's own under /ext/v1/. " +
			"Any path may be prefixed with /contexts/{context}.",
		Media: offered[:],
		Error: reflect.TypeFor[errcode.Error](),
	}, mapped(routes(), describeRoute)))
	return verbatim(document), err
}

func describeRoute(r route) openapi.Route {
	described := openapi.Route{
		Method: r.method, Path: r.path, Summary: r.summary, Query: mapped(r.query, describeParameter),
		Body: r.body, Answer: r.answer, Status: r.status, Public: r.public, Media: r.media,
	}
	switch r.answer {
	case reflect.TypeFor[noContent]():
		described.Answer = nil
	case reflect.TypeFor[verbatim]():
		described.Media = offered[:]
	}
	return described
}

func describeParameter(name string) openapi.Parameter {
	p := openapi.Parameter{Name: name, Type: reflect.TypeFor[string]()}
	switch {
	case slices.Contains(flagParameters, name):
		p.Type = reflect.TypeFor[bool]()
	case slices.Contains(numberParameters, name):
		p.Type = reflect.TypeFor[int32]()
	case slices.Contains(repeatedParameters, name):
		p.Type = reflect.TypeFor[[]string]()
	}
	return p
}
