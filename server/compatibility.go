package server

import (
	"errors"

	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/explain"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

func compatibilityRoutes() []route {
	return []route{
		post("/compatibility/subjects/{subject}/versions", "Check a schema as its subject's level asks", plainBody(checkCompatibility)).
			with("verbose", "normalize"),
		post("/compatibility/subjects/{subject}/versions/{version}", "Check a schema against one version", plainBody(checkCompatibility)).
			with("verbose", "normalize"),
	}
}

func checkCompatibility(r *request, body wire.SchemaRequest) (wire.Compatibility, error) {
	verdict, err := read(r, func(v *registry.View) (*registry.Verdict, error) {
		return v.Check(r.subject(v), body.Content, registry.CheckOptions{Against: r.version(), Normalize: r.flag("normalize")})
	})
	switch verbose := r.flag("verbose"); {
	case verbose && errors.Is(err, errcode.InvalidSchema):
		return wire.Compatibility{Messages: []string{err.Error()}}, nil
	case err != nil:
		return wire.Compatibility{}, err
	case verbose:
		return wire.Compatibility{Compatible: verdict.Compatible(), Messages: append(verdict.Messages(), explain.Short(r.ctx(), verdict)...)}, nil
	default:
		return wire.Compatibility{Compatible: verdict.Compatible()}, nil
	}
}
