package confluent

import (
	"errors"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func compatibilityRoutes() []transport.Route {
	const versions = "/compatibility/subjects/{subject}/versions"
	return []transport.Route{
		transport.Post(versions, "Check a schema as its subject's level asks", transport.PlainBody(checkCompatibility)).
			With(verboseParam, normalizeParam),
		transport.Post(versions+"/{version}", "Check a schema against one version", transport.PlainBody(checkCompatibility)).
			With(verboseParam, normalizeParam),
	}
}

func checkCompatibility(r *transport.Request, body api.SchemaRequest) (api.Compatibility, error) {
	verdict, err := transport.Read(r, func(v *registry.View) (*check.Verdict, error) {
		options := registry.CheckOptions{Against: r.Version(), Normalize: r.Flag(normalizeParam)}
		return v.Check(r.Subject(v), body.Content, options)
	})
	verbose := r.Flag(verboseParam)
	if verbose && errors.Is(err, errcode.InvalidSchema) {
		// Confluent answers a verbose check of an invalid schema with 200.
		return api.Compatibility{Compatible: false, Messages: []string{err.Error()}}, nil
	}
	if err != nil {
		return api.Compatibility{}, err
	}
	answer := api.Compatibility{Compatible: verdict.Compatible()}
	if verbose {
		_, explanation := explain(r, verdict)
		answer.Messages = append(messages(verdict), explanation...)
	}
	return answer, nil
}
