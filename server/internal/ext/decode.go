package ext

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

func decodeRoutes() []transport.Route {
	return []transport.Route{
		transport.Post("/ext/v1/decode", "Turn a Kafka message into JSON", transport.PlainBody(decodeMessage)),
	}
}

// decodeMessage finds the schema that a message names, by its id or its GUID, and
// reads the record with it.
func decodeMessage(r *transport.Request, body api.DecodeRequest) (api.Decoded, error) {
	hasHeader := body.Header != ""
	data, err := message.Bytes([]byte(body.Message), body.Encoding, hasHeader)
	if err != nil {
		return api.Decoded{}, err
	}
	framed, err := message.Open(data, body.Header)
	if err != nil {
		return api.Decoded{}, err
	}
	var version registry.Version
	schema, err := transport.Read(r, func(v *registry.View) (_ compat.Schema, err error) {
		if framed.GUID != nil {
			version, err = v.ByGUID(storage.GUID(*framed.GUID))
		} else {
			version, err = v.ByID(framed.ID, v.Resolve(r.Qualify(body.Subject)))
		}
		if err != nil {
			return nil, err
		}
		return v.Parse(version)
	})
	if err != nil {
		return api.Decoded{}, err
	}
	return api.Decode(framed, api.NewSchema(version), schema)
}
