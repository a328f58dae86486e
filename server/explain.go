package server

import (
	"errors"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/decode"
	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/explain"
	"github.com/schemaregistry/schema-registry/internal/lakehouse"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
	"github.com/schemaregistry/schema-registry/storage"
)

func explainRoutes() []route {
	return []route{
		post("/ext/v1/subjects/{subject}/check", "Explain the verdict that registering a schema would get", plainBody(previewRegistration)).
			with("normalize", "table"),
		post("/ext/v1/decode", "Turn a Kafka message into JSON", plainBody(decodeMessage)),
	}
}

func previewRegistration(r *request, body wire.SchemaRequest) (wire.Report, error) {
	var existing registry.Version
	var verdict *registry.Verdict
	_, err := r.server.registry.DryRun(r.ctx(), func(tx *registry.Tx) (err error) {
		existing, verdict, err = tx.Preview(r.subject(tx.View), registry.NewRequest(body, r.flag("normalize")))
		if err != nil || verdict == nil {
			return err
		}
		return tx.Tighten(verdict, func(v *registry.View, verdict *registry.Verdict) error {
			return lakehouse.Demand(v, verdict, r.tableFormats())
		})
	})
	if err != nil || verdict == nil {
		return wire.Report{Compatible: true, Existing: existing.Number}, err
	}
	return explain.Verdict(r.ctx(), verdict, explain.Options{Steps: r.server.config.Limits.CheckSteps}), nil
}

// explained adds the short form to a refusal. Call it after the write has ended.
// It quotes old versions, so it is only for a caller who may read them.
func (r *request) explained(err error) error {
	if refusal, ok := errors.AsType[*registry.Refusal](err); ok && r.caller().Allows(registry.Read, refusal.Subject) {
		refusal.Explanation = explain.Short(r.ctx(), refusal.Verdict)
	}
	return err
}

// missed adds the nearest version to the error of a lookup that found none.
func (r *request) missed(err error, body wire.SchemaRequest, o registry.LookupOptions) error {
	if errcode.Of(err) != errcode.SchemaNotFound {
		return err
	}
	miss, _ := read(r, func(v *registry.View) (registry.Miss, error) { return v.Miss(r.subject(v), body.Content, o) })
	if nearest := explain.Miss(r.ctx(), miss); nearest != "" {
		return errcode.SchemaNotFound.Errorf("%v %s", err, nearest)
	}
	return err
}

func decodeMessage(r *request, body wire.DecodeRequest) (wire.Decoded, error) {
	data, err := decode.Bytes([]byte(body.Message), body.Encoding, body.Header != "")
	if err != nil {
		return wire.Decoded{}, err
	}
	message, err := decode.Open(data, body.Header)
	if err != nil {
		return wire.Decoded{}, err
	}
	var version registry.Version
	schema, err := read(r, func(v *registry.View) (_ compat.Schema, err error) {
		if message.GUID != nil {
			version, err = v.ByGUID(storage.GUID(*message.GUID))
		} else {
			version, err = v.ByID(message.ID, v.Resolve(r.qualified(body.Subject)))
		}
		if err != nil {
			return nil, err
		}
		return v.Parse(version)
	})
	if err != nil {
		return wire.Decoded{}, err
	}
	return message.Read(wireSchema(version), schema)
}
