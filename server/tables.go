package server

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

func tableRoutes() []route {
	return []route{
		get("/ext/v1/subjects/{subject}/table", "Derive a subject's Iceberg or Delta table", plain(getTable)).
			with("version", "as", "since", "table", "name"),
	}
}

// tableFormats is the table parameter.
func (r *request) tableFormats() []string {
	names := slices.DeleteFunc(slices.Clone(r.texts("table")), func(name string) bool { return name == "" })
	if _, err := table.ParseFormats(names...); err != nil {
		r.malformed("%v", err)
	}
	return names
}

func getTable(r *request) (table.Table, error) {
	ask := table.Request{As: r.text("as"), Format: cmp.Or(r.tableFormats()...)}
	if since := r.text("since"); since != "" {
		ask.Since = int(r.versionIn(since))
	}
	var subject registry.Subject
	history, err := read(r, func(v *registry.View) (history table.History, err error) {
		subject, history, err = tables.Read(v, r.subject(v), r.versionIn(cmp.Or(r.text("version"), "latest")))
		found, _ := policy.Effective(v, subject)
		ask.Fed = found.Policy.Tables
		return history, err
	})
	if err != nil {
		return table.Table{}, err
	}
	ask.Name = cmp.Or(r.text("name"), table.DefaultName(subject.Name()))
	table, err := table.Describe(history, ask, r.server.registry.Budget(r.ctx()))
	table.Subject = string(subject)
	return table, registry.OverBudget(err)
}
