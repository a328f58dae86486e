package server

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
)

func associationRoutes() []route {
	filters := []string{"resourceType", "associationType", "lifecycle"}
	return []route{
		get("/associations/subjects/{subject}", "List a subject's associations", reads(associationsOfSubject)).
			with(filters...).paged(),
		get("/associations/resources/{resource}", "List a resource id's associations", reads(associationsOfResource)).
			with(filters...).paged(),
		get("/associations/resources/{resource}/{name}", "List associations by namespace and name", reads(associationsByName)).
			with(filters...).paged().cached(),
		post("/associations", "Create associations", plainBody(createAssociations)).
			with("context", "dryRun"),
		put("/associations/resources/{resource}", "Create or update associations", plainBody(upsertAssociations)).
			with("context", "dryRun"),
		del("/associations/resources/{resource}", "Delete associations", plain(deleteAssociations)).
			with("resourceType", "associationType", "cascadeLifecycle", "dryRun"),
		post("/associations:batchGet", "Read the associations of several resources", readsBody(batchGet)).
			with("includeSchemas").answering(http.StatusMultiStatus),
		post("/associations:batchMutate", "Change the associations of several resources", plainBody(batchMutate)).
			with("context", "dryRun").answering(http.StatusMultiStatus),
	}
}

func (r *request) associationFilter() association.Filter {
	return association.Filter{ResourceType: r.text("resourceType"), Parts: r.texts("associationType")}
}

func (r *request) lifecycleFilter() association.Filter {
	f := r.associationFilter()
	f.Lifecycle = choice(r, "lifecycle", r.text("lifecycle"), model.Strong, model.Weak)
	return f
}

// associationSelection is the filter of GET /schemas, or nil if none is given.
func (r *request) associationSelection() *association.Selection {
	s := association.Selection{Filter: r.associationFilter(), Lifecycles: mapped(r.texts("lifecycle"), func(text string) model.Lifecycle {
		return choice(r, "lifecycle", text, model.Strong, model.Weak, association.Unassociated)
	})}
	if s.ResourceType == "" && len(s.Parts)+len(s.Lifecycles) == 0 {
		return nil
	}
	return &s
}

// subjectContext is where the subjects of a body lie that name no context. As
// with a subject, only a qualified parameter outranks the URL's prefix.
func (r *request) subjectContext() string {
	given := r.text("context")
	if !strings.HasPrefix(given, ":.") {
		given = cmp.Or(r.urlContext(), given)
	}
	name, err := parseContext(given)
	r.note(err)
	return name
}

func associationsOfSubject(r *request, v *registry.View) ([]api.Association, error) {
	subject := r.subject(v)
	return pageOfAssociations(r, association.OfSubject(v, subject, r.lifecycleFilter())), v.Require(registry.Read, subject)
}

func associationsOfResource(r *request, v *registry.View) ([]api.Association, error) {
	return pageOfAssociations(r, association.OfResource(v, r.param("resource"), r.lifecycleFilter())), nil
}

func associationsByName(r *request, v *registry.View) ([]api.Association, error) {
	return pageOfAssociations(r, association.Named(v, r.param("resource"), r.param("name"), r.lifecycleFilter())), nil
}

// writeAssociations is a write, or with dryRun its rehearsal, which saves nothing.
func writeAssociations(r *request, fn func(*registry.Tx) ([]association.Saved, error)) ([]association.Saved, error) {
	if !r.flag("dryRun") {
		return write(r, "association", fn)
	}
	_, err := r.server.registry.DryRun(r.ctx(), func(tx *registry.Tx) error {
		_, err := fn(tx)
		return err
	})
	return nil, err
}

func createAssociations(r *request, body api.AssociationRequest) (api.AssociationResult, error) {
	return saveAssociations(r, body, false)
}

func upsertAssociations(r *request, body api.AssociationRequest) (api.AssociationResult, error) {
	id := r.param("resource")
	if body.ID = cmp.Or(body.ID, id); body.ID != id {
		return api.AssociationResult{}, errcode.InvalidAssociation.Errorf(`The body's "resourceId" differs from the path's. Leave it out.`)
	}
	return saveAssociations(r, body, true)
}

func saveAssociations(r *request, sent api.AssociationRequest, update bool) (api.AssociationResult, error) {
	body := associationRequest(sent)
	if err := association.Validate(&body, r.flag("dryRun")); err != nil {
		return api.AssociationResult{}, err
	}
	saved, err := writeAssociations(r, func(tx *registry.Tx) ([]association.Saved, error) {
		return association.Save(tx, body, association.SaveOptions{Update: update, Context: r.subjectContext()})
	})
	return api.AssociationResult{Resource: body.Resource, Ties: mapped(saved, wireSaved)}, err
}

func wireSaved(saved association.Saved) api.TieWithSchema {
	tie := api.TieWithSchema{Tie: saved.Tie}
	if saved.Version != nil {
		tie.Schema = new(wireSchema(*saved.Version))
		tie.Schema.Time, tie.Schema.Deleted = 0, nil
	}
	return tie
}

func deleteAssociations(r *request) (noContent, error) {
	_, err := writeAssociations(r, func(tx *registry.Tx) ([]association.Saved, error) {
		return nil, association.Delete(tx, r.param("resource"), r.associationFilter(), r.flag("cascadeLifecycle"))
	})
	return noContent{}, err
}

// batch answers each request with its own result or error.
func batch[R any](body api.Batch[R], answer func(R) (api.AssociationResult, error)) (api.BatchResults, error) {
	if len(body.Requests) == 0 || len(body.Requests) > pageCap {
		return api.BatchResults{}, errcode.InvalidAssociation.Errorf(`A batch needs 1 to %d entries in "requests".`, pageCap)
	}
	return api.BatchResults{Results: mapped(body.Requests, func(request R) api.BatchResult {
		result, err := answer(request)
		if err != nil {
			return api.BatchResult{Error: new(envelope(err))}
		}
		return api.BatchResult{Result: &result}
	})}, nil
}

// batchAnswerBytes bounds the answer to a batch of reads, in which a few bytes
// can ask for a large schema again and again.
const batchAnswerBytes = 32 << 20

var errBatchAnswer = errcode.InvalidAssociation.Errorf("The batch's answer is over the limit of %d bytes. Send this request in a smaller batch.", batchAnswerBytes)

func batchGet(r *request, v *registry.View, body api.Batch[api.AssociationQuery]) (api.BatchResults, error) {
	room := batchAnswerBytes
	return batch(body, func(query api.AssociationQuery) (result api.AssociationResult, err error) {
		if err = r.ctx().Err(); room < 0 || err != nil {
			return result, cmp.Or(err, errBatchAnswer)
		}
		result, err = queryAssociations(v, query)
		for i, tie := range result.Ties {
			if record, live := v.LatestRecord(registry.Subject(tie.Subject)); live && r.flag("includeSchemas") {
				version, err := v.Load(record)
				if err != nil {
					return result, err
				}
				result.Ties[i].Schema = new(wireSchema(version))
			}
			if room -= len(model.Encode(result.Ties[i])); room < 0 {
				return result, errBatchAnswer
			}
		}
		return result, err
	})
}

func batchMutate(r *request, body api.Batch[api.AssociationRequest]) (api.BatchResults, error) {
	return batch(body, func(request api.AssociationRequest) (api.AssociationResult, error) { return mutate(r, request) })
}

// mutate makes each item a write of its own, since those before a failure stay.
// It answers with all the resource's associations.
func mutate(r *request, sent api.AssociationRequest) (api.AssociationResult, error) {
	body := associationRequest(sent)
	result, registered := api.AssociationResult{}, map[string]*api.Schema{}
	if err := association.Validate(&body, r.flag("dryRun")); err != nil {
		return result, err
	}
	for _, item := range body.Items {
		saved, err := writeAssociations(r, func(tx *registry.Tx) ([]association.Saved, error) {
			return association.Mutate(tx, body.Resource, item, r.subjectContext())
		})
		if err != nil {
			return result, err
		}
		for _, s := range saved {
			registered[s.Part] = wireSaved(s).Schema
		}
	}
	return read(r, func(v *registry.View) (api.AssociationResult, error) {
		ties := mapped(association.OfResource(v, body.ID, association.Filter{}), func(a model.Association) api.TieWithSchema {
			return api.TieWithSchema{Tie: a.Tie, Schema: registered[a.Part]}
		})
		return api.AssociationResult{Resource: body.Resource, Ties: ties}, nil
	})
}

func pageOfAssociations(r *request, all []model.Association) []api.Association {
	return presentAssociations(page(r, pageCap, slices.Values(all)))
}

func presentAssociations(stored []model.Association) []api.Association {
	return mapped(stored, func(a model.Association) api.Association { return api.Association(a) })
}

func associationRequest(body api.AssociationRequest) association.Request {
	items := mapped(body.Items, func(sent api.AssociationItem) association.Item {
		item := association.Item{
			Subject: sent.Subject, Part: sent.Part, Lifecycle: sent.Lifecycle, Frozen: sent.Frozen,
			Operation: sent.Operation, Cascade: sent.Cascade,
		}
		if sent.Schema != nil {
			item.Schema = new(sent.Schema.Registration(sent.Normalize))
		}
		return item
	})
	return association.Request{Resource: body.Resource, Items: items}
}

// queryAssociations answers one request of a batch of reads. It completes the
// resource from the matches.
func queryAssociations(v *registry.View, q api.AssociationQuery) (api.AssociationResult, error) {
	found, err := association.Query(v, q.Resource, association.Filter{ResourceType: q.Type, Parts: q.Parts, Lifecycle: q.Lifecycle})
	result := api.AssociationResult{Resource: q.Resource}
	for _, a := range found {
		result.Name = cmp.Or(result.Name, a.Name)
		result.Namespace = cmp.Or(result.Namespace, a.Namespace)
		result.ID = cmp.Or(result.ID, a.ID)
		result.Type = a.Type
		result.Ties = append(result.Ties, api.TieWithSchema{Tie: a.Tie})
	}
	return result, err
}
