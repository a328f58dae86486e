package ext

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

func decodeRoutes() []transport.Route {
	return []transport.Route{
		transport.Post("/ext/v1/decode", "Turn a Kafka message into JSON", transport.PlainBody(decodeMessage)).Bulky(),
		transport.Post("/ext/v1/encode", "Turn JSON into a Kafka message", transport.PlainBody(encodeRecord)).Bulky(),
	}
}

// decodeMessage finds the schema that a message names, by its id, GUID or UUID, and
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
		subject := v.Resolve(r.Qualify(body.Subject))
		switch {
		case framed.UUID != nil:
			version, err = glue.Writer(v, *framed.UUID)
		case framed.GUID != nil:
			version, err = v.ByGUID(storage.GUID(*framed.GUID))
		default:
			version, err = v.ByID(framed.ID, subject)
		}
		if api.NeedsSubjectCheck(subject, string(version.Subject), err) {
			if _, err := v.Versions(subject, true); err != nil {
				return nil, err
			}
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

// encodeRecord writes a record with a version of a subject.
func encodeRecord(r *transport.Request, body api.EncodeRequest) (api.Encoded, error) {
	if body.Subject == "" {
		return api.Encoded{}, errcode.Unprocessable.Errorf(`The request has no "subject". Name the one whose schema is to be used.`)
	}
	number := cmp.Or(body.Version, registry.Latest)
	var version registry.Version
	schema, err := transport.Read(r, func(v *registry.View) (_ compat.Schema, err error) {
		// A message that was decoded may name a soft-deleted version.
		version, err = v.Version(v.Resolve(r.Qualify(body.Subject)), number, number != registry.Latest)
		if err != nil {
			return nil, err
		}
		return v.Parse(version)
	})
	if err != nil {
		return api.Encoded{}, err
	}
	return api.Encode(body, api.NewSchema(version), schema)
}
