package server

import (
	"errors"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/server/internal/explain"
	"github.com/schemaregistry/schema-registry/storage"
)

func explainRoutes() []route {
	return []route{
		post("/ext/v1/subjects/{subject}/check", "Explain the verdict that registering a schema would get", plainBody(previewRegistration)).
			with("normalize", "table"),
		post("/ext/v1/decode", "Turn a Kafka message into JSON", plainBody(decodeMessage)),
	}
}

func previewRegistration(r *request, body api.SchemaRequest) (check.Report, error) {
	var existing registry.Version
	var verdict *check.Verdict
	_, err := r.server.registry.DryRun(r.ctx(), func(tx *registry.Tx) (err error) {
		existing, verdict, err = tx.Preview(r.subject(tx.View), body.Registration(r.flag("normalize")), r.demandTables)
		return err
	})
	if err != nil || verdict == nil {
		return check.Report{Compatible: true, Existing: existing.Number}, err
	}
	return verdict.Report(r.ctx(), check.Options{Steps: r.server.config.Limits.CheckSteps}), nil
}

// demandTables holds a schema to the tables that the request names.
func (r *request) demandTables(v *registry.View, subject registry.Subject, verdict *check.Verdict) error {
	return tables.ApplyPolicy(v, subject, &verdict.Terms, model.Policy{Tables: r.tableFormats()})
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
func (r *request) missed(err error, body api.SchemaRequest, o registry.LookupOptions) error {
	if errcode.Of(err) != errcode.SchemaNotFound {
		return err
	}
	miss, _ := read(r, func(v *registry.View) (registry.Miss, error) { return v.Miss(r.subject(v), body.Content, o) })
	if nearest := explain.Miss(r.ctx(), miss); nearest != "" {
		return errcode.SchemaNotFound.Errorf("%v %s", err, nearest)
	}
	return err
}

func decodeMessage(r *request, body api.DecodeRequest) (api.Decoded, error) {
	data, err := message.Bytes([]byte(body.Message), body.Encoding, body.Header != "")
	if err != nil {
		return api.Decoded{}, err
	}
	framed, err := message.Open(data, body.Header)
	if err != nil {
		return api.Decoded{}, err
	}
	var version registry.Version
	schema, err := read(r, func(v *registry.View) (_ compat.Schema, err error) {
		if framed.GUID != nil {
			version, err = v.ByGUID(storage.GUID(*framed.GUID))
		} else {
			version, err = v.ByID(framed.ID, v.Resolve(r.qualified(body.Subject)))
		}
		if err != nil {
			return nil, err
		}
		return v.Parse(version)
	})
	if err != nil {
		return api.Decoded{}, err
	}
	return api.Decode(framed, wireSchema(version), schema)
}
