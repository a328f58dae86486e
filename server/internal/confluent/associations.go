package confluent

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// associationRoutes serves associations, which tie a resource such as a Kafka
// topic to the subjects of its key and its value.
func associationRoutes() []transport.Route {
	const (
		subject  = "/associations/subjects/{subject}"
		resource = "/associations/resources/{resource}"
	)
	filters := []transport.Param{resourceTypeParam, associationTypesParam, lifecycleParam}
	return []transport.Route{
		transport.Get(subject, "List a subject's associations", transport.Reads(associationsOfSubject)).
			With(filters...).Paged().Bulky(),
		transport.Get(resource, "List a resource id's associations", transport.Reads(associationsOfResource)).
			With(filters...).Paged().Bulky(),
		transport.Get(resource+"/{name}", "List associations by namespace and name", transport.Reads(associationsByName)).
			With(filters...).Paged().Bulky().Cached(),
		transport.Post("/associations", "Create associations", transport.PlainBody(createAssociations)).
			With(contextParam, dryRunParam),
		transport.Put(resource, "Create or update associations", transport.PlainBody(upsertAssociations)).
			With(contextParam, dryRunParam),
		transport.Delete(resource, "Delete associations", transport.Plain(deleteAssociations)).
			With(resourceTypeParam, associationTypesParam, cascadeLifecycleParam, dryRunParam),
		transport.Post("/associations:batchGet", "Read the associations of several resources", transport.ReadsBody(batchGet)).
			With(includeSchemasParam).Answering(http.StatusMultiStatus).Bulky(),
		transport.Post("/associations:batchMutate", "Change the associations of several resources", transport.PlainBody(batchMutate)).
			With(contextParam, dryRunParam).Answering(http.StatusMultiStatus),
	}
}

// typeFilter selects associations by the resourceType and associationType parameters.
func typeFilter(r *transport.Request) association.Filter {
	return association.Filter{ResourceType: r.Text(resourceTypeParam), Parts: r.Texts(associationTypesParam)}
}

// listFilter is typeFilter with the lifecycle parameter.
func listFilter(r *transport.Request) association.Filter {
	filter := typeFilter(r)
	filter.Lifecycle = transport.Choice(r, "lifecycle", r.Text(lifecycleParam), model.Strong, model.Weak)
	return filter
}

// associationSelection is the filter of GET /schemas, or nil if none is given.
func associationSelection(r *transport.Request) *association.Selection {
	selection := association.Selection{Filter: typeFilter(r)}
	for _, text := range r.Texts(lifecyclesParam) {
		lifecycle := transport.Choice(r, "lifecycle", text, model.Strong, model.Weak, association.Unassociated)
		selection.Lifecycles = append(selection.Lifecycles, lifecycle)
	}
	if selection.ResourceType == "" && len(selection.Parts) == 0 && len(selection.Lifecycles) == 0 {
		return nil
	}
	return &selection
}

// bodyContext is the context of those subjects in a body that name none. As with
// a subject, the parameter outranks the URL's prefix only if it is written ":.name:".
func bodyContext(r *transport.Request) string {
	given := r.Text(contextParam)
	if !strings.HasPrefix(given, ":.") {
		given = cmp.Or(r.URLContext(), given)
	}
	name, err := transport.ParseContext(given)
	r.Fail(err)
	return name
}

func associationsOfSubject(r *transport.Request, v *registry.View) ([]api.Association, error) {
	subject := r.Subject(v)
	page := pageOfAssociations(r, association.OfSubject(v, subject, listFilter(r)))
	return page, v.Require(registry.Read, subject)
}

func associationsOfResource(r *transport.Request, v *registry.View) ([]api.Association, error) {
	return pageOfAssociations(r, association.OfResource(v, r.Segment("resource"), listFilter(r))), nil
}

// associationsByName finds the namespace in the segment that otherwise holds a resource's id.
func associationsByName(r *transport.Request, v *registry.View) ([]api.Association, error) {
	namespace := r.Segment("resource")
	return pageOfAssociations(r, association.Named(v, namespace, r.Segment("name"), listFilter(r))), nil
}

func pageOfAssociations(r *transport.Request, all []model.Association) []api.Association {
	return presentAssociations(transport.Page(r, transport.PageCap, slices.Values(all)))
}

func presentAssociations(stored []model.Association) []api.Association {
	return mapped(stored, func(a model.Association) api.Association { return api.Association(a) })
}

func createAssociations(r *transport.Request, body api.AssociationRequest) (api.AssociationResult, error) {
	return saveAssociations(r, body, association.SaveOptions{Update: false})
}

func upsertAssociations(r *transport.Request, body api.AssociationRequest) (api.AssociationResult, error) {
	id := r.Segment("resource")
	if body.ID != "" && body.ID != id {
		return api.AssociationResult{},
			errcode.InvalidAssociation.Errorf(`The body's "resourceId" differs from the path's. Leave it out.`)
	}
	body.ID = id
	return saveAssociations(r, body, association.SaveOptions{Update: true})
}

func saveAssociations(r *transport.Request, body api.AssociationRequest, o association.SaveOptions) (api.AssociationResult, error) {
	request, err := associationRequest(r, body)
	if err != nil {
		return api.AssociationResult{}, err
	}
	saved, err := writeAssociations(r, func(tx *registry.Tx) ([]association.Saved, error) {
		o.Context = bodyContext(r)
		return association.Save(tx, request, o)
	})
	return api.AssociationResult{Resource: request.Resource, Ties: mapped(saved, presentSaved)}, err
}

func deleteAssociations(r *transport.Request) (transport.NoContent, error) {
	_, err := writeAssociations(r, func(tx *registry.Tx) ([]association.Saved, error) {
		return nil, association.Delete(tx, r.Segment("resource"), typeFilter(r), r.Flag(cascadeLifecycleParam))
	})
	return transport.NoContent{}, err
}

// writeAssociations makes a write. With dryRun it only tries it, and returns nothing as saved.
func writeAssociations(r *transport.Request, fn func(*registry.Tx) ([]association.Saved, error)) ([]association.Saved, error) {
	if !r.Flag(dryRunParam) {
		return writeSchema(r, "association", fn)
	}
	return nil, dryRun(r, func(tx *registry.Tx) error {
		_, err := fn(tx)
		return err
	})
}

// associationRequest turns a body into a validated request to the registry.
func associationRequest(r *transport.Request, body api.AssociationRequest) (association.Request, error) {
	request := association.Request{Resource: body.Resource, Items: mapped(body.Items, associationItem)}
	err := association.Validate(&request, r.Flag(dryRunParam))
	return request, err
}

func associationItem(sent api.AssociationItem) association.Item {
	item := association.Item{
		Subject:   sent.Subject,
		Part:      sent.Part,
		Lifecycle: sent.Lifecycle,
		Frozen:    sent.Frozen,
		Operation: sent.Operation,
		Cascade:   sent.Cascade,
	}
	if sent.Schema != nil {
		item.Schema = new(sent.Schema.Registration(sent.Normalize))
	}
	return item
}

// presentSaved is an association with the version that saving it registered, if any.
func presentSaved(saved association.Saved) api.TieWithSchema {
	tie := api.TieWithSchema{Tie: saved.Tie}
	if saved.Version != nil {
		tie.Schema = new(api.NewSchema(*saved.Version))
		tie.Schema.Time = 0
		tie.Schema.Deleted = nil
	}
	return tie
}
