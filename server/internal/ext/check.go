package ext

import (
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func (a *API) checkRoutes() []transport.Route {
	const path = "/ext/v1/subjects/{subject}/check"
	return []transport.Route{
		transport.Post(path, "Explain the verdict that registering a schema would get", transport.PlainBody(a.previewRegistration)).
			With(normalizeParam, tablesParam, forceStatusParam),
	}
}

// previewRegistration tries a registration without saving it, and reports on its verdict.
func (a *API) previewRegistration(r *transport.Request, body api.SchemaRequest) (check.Report, error) {
	// The schema must also suit the table formats that the request names.
	demandTables := func(v *registry.View, subject registry.Subject, verdict *check.Verdict) error {
		return tables.ApplyPolicy(v, subject, &verdict.Terms, model.Policy{Tables: tableFormats(r)})
	}
	var existing registry.Version
	var verdict *check.Verdict
	var mayForce bool
	asksForce := r.Flag(forceStatusParam)
	_, err := r.Registry().DryRun(r.Context(), func(tx *registry.Tx) (err error) {
		subject := r.Subject(tx.View)
		existing, verdict, err = tx.Preview(subject, body.Registration(r.Flag(normalizeParam)), demandTables)
		mayForce = asksForce && verdict != nil && tx.MayForce(subject, verdict)
		return err
	})
	if err != nil {
		return check.Report{}, err
	}
	if verdict == nil { // Nothing had to be checked, as when the subject has the schema already.
		return check.Report{Compatible: true, Existing: existing.Number}, nil
	}
	// The report searches for examples and a fix, so it is made after the view has ended.
	report := verdict.Report(r.Context(), check.Options{Steps: a.CheckSteps})
	report.MayForce = mayForce
	return report, nil
}
