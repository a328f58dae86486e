package server

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/association"
	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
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
	f.Lifecycle = choice(r, "lifecycle", r.text("lifecycle"), wire.Strong, wire.Weak)
	return f
}

// associationSelection is the filter of GET /schemas, or nil if none is given.
func (r *request) associationSelection() *association.Selection {
	s := association.Selection{Filter: r.associationFilter(), Lifecycles: mapped(r.texts("lifecycle"), func(text string) wire.Lifecycle {
		return choice(r, "lifecycle", text, wire.Strong, wire.Weak, association.Unassociated)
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

func associationsOfSubject(r *request, v *registry.View) ([]wire.Association, error) {
	subject := r.subject(v)
	return page(r, pageCap, slices.Values(association.OfSubject(v, subject, r.lifecycleFilter()))), v.Require(registry.Read, subject)
}

func associationsOfResource(r *request, v *registry.View) ([]wire.Association, error) {
	return page(r, pageCap, slices.Values(association.OfResource(v, r.param("resource"), r.lifecycleFilter()))), nil
}

func associationsByName(r *request, v *registry.View) ([]wire.Association, error) {
	return page(r, pageCap, slices.Values(association.Named(v, r.param("resource"), r.param("name"), r.lifecycleFilter()))), nil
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

func createAssociations(r *request, body wire.AssociationRequest) (wire.AssociationResult, error) {
	return saveAssociations(r, body, false)
}

func upsertAssociations(r *request, body wire.AssociationRequest) (wire.AssociationResult, error) {
	id := r.param("resource")
	if body.ID = cmp.Or(body.ID, id); body.ID != id {
		return wire.AssociationResult{}, errcode.InvalidAssociation.Errorf(`The body's "resourceId" differs from the path's. Leave it out.`)
	}
	return saveAssociations(r, body, true)
}

func saveAssociations(r *request, body wire.AssociationRequest, update bool) (wire.AssociationResult, error) {
	if err := association.Validate(&body, r.flag("dryRun")); err != nil {
		return wire.AssociationResult{}, err
	}
	saved, err := writeAssociations(r, func(tx *registry.Tx) ([]association.Saved, error) {
		return association.Save(tx, body, association.SaveOptions{Update: update, Context: r.subjectContext()})
	})
	return wire.AssociationResult{Resource: body.Resource, Ties: mapped(saved, wireSaved)}, err
}

func wireSaved(saved association.Saved) wire.TieWithSchema {
	tie := wire.TieWithSchema{Tie: saved.Tie}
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
func batch[R any](body wire.Batch[R], answer func(R) (wire.AssociationResult, error)) (wire.BatchResults, error) {
	if len(body.Requests) == 0 || len(body.Requests) > pageCap {
		return wire.BatchResults{}, errcode.InvalidAssociation.Errorf(`A batch needs 1 to %d entries in "requests".`, pageCap)
	}
	return wire.BatchResults{Results: mapped(body.Requests, func(request R) wire.BatchResult {
		result, err := answer(request)
		if err != nil {
			return wire.BatchResult{Error: new(envelope(err))}
		}
		return wire.BatchResult{Result: &result}
	})}, nil
}

// batchAnswerBytes bounds the answer to a batch of reads, in which a few bytes
// can ask for a large schema again and again.
const batchAnswerBytes = 32 << 20

var errBatchAnswer = errcode.InvalidAssociation.Errorf("The batch's answer is over the limit of %d bytes. Send this request in a smaller batch.", batchAnswerBytes)

func batchGet(r *request, v *registry.View, body wire.Batch[wire.AssociationQuery]) (wire.BatchResults, error) {
	room := batchAnswerBytes
	return batch(body, func(query wire.AssociationQuery) (result wire.AssociationResult, err error) {
		if err = r.ctx().Err(); room < 0 || err != nil {
			return result, cmp.Or(err, errBatchAnswer)
		}
		result, err = association.Query(v, query)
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

func batchMutate(r *request, body wire.Batch[wire.AssociationRequest]) (wire.BatchResults, error) {
	return batch(body, func(request wire.AssociationRequest) (wire.AssociationResult, error) { return mutate(r, request) })
}

// mutate makes each item a write of its own, since those before a failure stay.
// It answers with all the resource's associations.
func mutate(r *request, body wire.AssociationRequest) (wire.AssociationResult, error) {
	result, registered := wire.AssociationResult{}, map[string]*wire.Schema{}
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
	return read(r, func(v *registry.View) (wire.AssociationResult, error) {
		ties := mapped(association.OfResource(v, body.ID, association.Filter{}), func(a wire.Association) wire.TieWithSchema {
			return wire.TieWithSchema{Tie: a.Tie, Schema: registered[a.Part]}
		})
		return wire.AssociationResult{Resource: body.Resource, Ties: ties}, nil
	})
}
