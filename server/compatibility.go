package server

import (
	"errors"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/server/internal/explain"
)

func compatibilityRoutes() []route {
	return []route{
		post("/compatibility/subjects/{subject}/versions", "Check a schema as its subject's level asks", plainBody(checkCompatibility)).
			with("verbose", "normalize"),
		post("/compatibility/subjects/{subject}/versions/{version}", "Check a schema against one version", plainBody(checkCompatibility)).
			with("verbose", "normalize"),
	}
}

func checkCompatibility(r *request, body api.SchemaRequest) (api.Compatibility, error) {
	verdict, err := read(r, func(v *registry.View) (*check.Verdict, error) {
		return v.Check(r.subject(v), body.Content, registry.CheckOptions{Against: r.version(), Normalize: r.flag("normalize")})
	})
	switch verbose := r.flag("verbose"); {
	case verbose && errors.Is(err, errcode.InvalidSchema):
		return api.Compatibility{Messages: []string{err.Error()}}, nil
	case err != nil:
		return api.Compatibility{}, err
	case verbose:
		return api.Compatibility{Compatible: verdict.Compatible(), Messages: append(registry.Messages(verdict), explain.Short(r.ctx(), verdict)...)}, nil
	default:
		return api.Compatibility{Compatible: verdict.Compatible()}, nil
	}
}
