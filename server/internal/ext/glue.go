package ext

import (
	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// glueRoutes keeps the records of AWS Glue's serializers readable, whether or not Glue's API is served.
func glueRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/glue/versions/{uuid}", "Get the version that has a UUID of AWS Glue's", transport.Reads(getByUUID)).Bulky(),
	}
}

func getByUUID(r *transport.Request, v *registry.View) (api.Schema, error) {
	text := r.Segment("uuid")
	id, err := uuid.Parse(text)
	if err != nil {
		return api.Schema{}, errcode.SchemaNotFound.Errorf("%.80q is not a UUID, which has 32 hexadecimal digits.", text)
	}
	version, err := glue.Writer(v, id)
	return api.NewSchema(version), err
}
