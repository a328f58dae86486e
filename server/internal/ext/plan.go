package ext

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

// planRoutes serves manifests, which declare the subjects that a registry should have.
func (a *API) planRoutes() []transport.Route {
	return []transport.Route{
		transport.Post("/ext/v1/plan", "Rehearse a manifest", transport.PlainBody(a.makePlan)).Bulky().CheckingUse(),
		transport.Post("/ext/v1/apply", "Carry a manifest out as one change", transport.PlainBody(a.applyManifest)).CheckingUse(),
		transport.Post("/ext/v1/promote", "Take in versions from elsewhere as one change", transport.PlainBody(a.promote)).
			With(dryRunParam),
		transport.Get("/ext/v1/export", "Describe the live subjects as a manifest does", transport.Reads(exportSubjects)).
			With(transport.SubjectPrefixParam).Paged().Historic().Bulky(),
	}
}

func (a *API) makePlan(r *transport.Request, manifest plan.Manifest) (plan.Plan, error) {
	return plan.Make(r.Context(), a.job(r, manifest))
}

func (a *API) applyManifest(r *transport.Request, manifest plan.Manifest) (plan.Plan, error) {
	return plan.Apply(r.Context(), a.job(r, manifest))
}

func (a *API) promote(r *transport.Request, promotion plan.Promotion) (plan.Plan, error) {
	dryRun := r.Flag(dryRunParam)
	if err := r.Err(); err != nil { // A malformed dryRun must not write.
		return plan.Plan{}, err
	}
	job := a.job(r, plan.Manifest{})
	if dryRun {
		return plan.MakePromotion(r.Context(), job, promotion)
	}
	return plan.Promote(r.Context(), job, promotion)
}

// job places a manifest in this registry, and in the URL's context.
func (a *API) job(r *transport.Request, manifest plan.Manifest) plan.Job {
	return plan.Job{
		Manifest: manifest,
		Registry: r.Registry(),
		Context:  cmp.Or(r.URLContext(), storage.DefaultContext),
		Explain:  check.Options{Steps: a.CheckSteps},
	}
}

// exportSubjects answers with the revision, so that a client can ask for the next pages as of it.
func exportSubjects(r *transport.Request, v *registry.View) (transport.List[plan.ExportPage], error) {
	prefix := r.SubjectPrefix(registry.AnyContext)
	context := r.URLContext()
	owns := plan.RelativeName(context, string(prefix)+"*")
	export := plan.ExportPage{Revision: v.Records.PublicRevision(v.Records.Revision()), Owns: []string{owns}}
	subjects := transport.Page(r, transport.PageCap, v.Subjects(prefix, registry.LiveOnly))
	return transport.NewList(r, v, export, transport.Items[plan.DesiredSubject]{
		Key: "subjects",
		Len: len(subjects),
		Read: func(v *registry.View, i int) (plan.DesiredSubject, error) {
			desired, err := plan.Export(v, subjects[i], prefix)
			return desired.RelativeTo(context), err
		},
	})
}
