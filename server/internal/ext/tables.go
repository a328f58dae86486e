package ext

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func tableRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/subjects/{subject}/table", "Derive a subject's Iceberg or Delta table", transport.Plain(getTable)).
			With(versionParam, asParam, sinceParam, tablesParam, nameParam, withNamesParam).Bulky(),
		transport.Get("/ext/v1/table-formats", "List the table formats, and what each can be given as", transport.Plain(listTableFormats)),
	}
}

func listTableFormats(*transport.Request) ([]table.FormatOffer, error) { return table.Offers(), nil }

// tableFormats is the table formats that the table parameter names.
func tableFormats(r *transport.Request) []string {
	names := slices.Clone(r.Texts(tablesParam))
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if _, err := table.ParseFormats(names...); err != nil {
		r.Malformed("%v", err)
	}
	return names
}

// getTable reads the subject's history in a view, and derives the table after the view has ended.
func getTable(r *transport.Request) (table.Table, error) {
	request := table.Request{
		As:     r.Text(asParam),
		Format: cmp.Or(tableFormats(r)...), // Of several formats, the first counts.

		WithNames: r.Flag(withNamesParam),
	}
	if r.Text(sinceParam) != "" {
		request.Since = int(r.VersionOrLatest(sinceParam))
	}
	var subject registry.Subject
	history, err := transport.Read(r, func(v *registry.View) (history table.History, err error) {
		subject, history, err = tables.Read(v, r.Subject(v), r.VersionOrLatest(versionParam))
		effective, _ := policy.Effective(v, subject)
		request.Fed = effective.Policy.Tables
		return history, err
	})
	if err != nil {
		return table.Table{}, err
	}
	request.Name = cmp.Or(r.Text(nameParam), table.DefaultName(subject.Name()))
	derived, err := table.Describe(history, request, r.Registry().Budget(r.Context()))
	derived.Subject = string(subject)
	return derived, registry.OverBudget(err)
}
