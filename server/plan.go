package server

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

func planRoutes() []route {
	return []route{
		post("/ext/v1/plan", "Rehearse a manifest", plainBody(makePlan)),
		post("/ext/v1/apply", "Carry a manifest out as one change", plainBody(applyManifest)),
		get("/ext/v1/export", "Describe the live subjects as a manifest does", reads(exportSubjects)).
			with("subjectPrefix").paged().historic(),
	}
}

func (r *request) job(manifest plan.Manifest) plan.Job {
	return plan.Job{
		Manifest: manifest, Registry: r.server.registry, Context: cmp.Or(r.urlContext(), storage.DefaultContext),
		Explain: check.Options{Steps: r.server.config.Limits.CheckSteps},
	}
}

func makePlan(r *request, manifest plan.Manifest) (plan.Plan, error) {
	return plan.Make(r.ctx(), r.job(manifest))
}

func applyManifest(r *request, manifest plan.Manifest) (plan.Plan, error) {
	return plan.Apply(r.ctx(), r.job(manifest))
}

func exportSubjects(r *request, v *registry.View) (plan.ExportPage, error) {
	prefix := r.prefix(registry.AnyContext)
	export := plan.ExportPage{Revision: v.Records.Revision(), Owns: []string{string(prefix) + "*"}}
	for _, subject := range page(r, pageCap, v.Subjects(prefix, registry.LiveOnly)) {
		desired, err := plan.Export(v, subject, prefix)
		if err != nil {
			return export, err
		}
		export.Subjects = append(export.Subjects, desired)
	}
	return export, nil
}
