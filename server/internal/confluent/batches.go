package confluent

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// batchAnswerBytes bounds the answer to a batch of reads, in which a few bytes
// can ask for a large schema again and again.
const batchAnswerBytes = 32 << 20

var errBatchAnswerTooLarge = errcode.InvalidAssociation.Errorf(
	"The batch's answer is over the limit of %d bytes. Send this request in a smaller batch.", batchAnswerBytes)

// batch answers each request in a body with its own result or error.
func batch[R any](body api.Batch[R], answer func(R) (api.AssociationResult, error)) (api.BatchResults, error) {
	if len(body.Requests) == 0 || len(body.Requests) > transport.PageCap {
		return api.BatchResults{},
			errcode.InvalidAssociation.Errorf(`A batch needs 1 to %d entries in "requests".`, transport.PageCap)
	}
	results := mapped(body.Requests, func(request R) api.BatchResult {
		result, err := answer(request)
		if err != nil {
			return api.BatchResult{Error: new(transport.Envelope(err))}
		}
		return api.BatchResult{Result: &result}
	})
	return api.BatchResults{Results: results}, nil
}

// batchGet answers queries until the answer is full, and refuses the rest.
func batchGet(r *transport.Request, v *registry.View, body api.Batch[api.AssociationQuery]) (api.BatchResults, error) {
	room := batchAnswerBytes
	return batch(body, func(query api.AssociationQuery) (api.AssociationResult, error) {
		if err := r.Context().Err(); err != nil {
			return api.AssociationResult{}, err
		}
		if room < 0 {
			return api.AssociationResult{}, errBatchAnswerTooLarge
		}
		result, err := queryAssociations(v, query)
		if err != nil {
			return result, err
		}
		for i := range result.Ties {
			tie := &result.Ties[i]
			if record, live := v.LatestRecord(registry.Subject(tie.Subject)); live && r.Flag(includeSchemasParam) {
				version, err := v.Load(record)
				if err != nil {
					return result, err
				}
				tie.Schema = new(api.NewSchema(version))
			}
			room -= len(model.Encode(*tie))
			if room < 0 {
				return result, errBatchAnswerTooLarge
			}
		}
		return result, nil
	})
}

// queryAssociations answers one query of a batch. It fills in from the matches
// what the query left out of the resource.
func queryAssociations(v *registry.View, q api.AssociationQuery) (api.AssociationResult, error) {
	filter := association.Filter{ResourceType: q.Type, Parts: q.Parts, Lifecycle: q.Lifecycle}
	found, err := association.Query(v, q.Resource, filter)
	result := api.AssociationResult{Resource: q.Resource}
	result.Type = cmp.Or(q.Type, association.Topic)
	for _, a := range found {
		result.Name = cmp.Or(result.Name, a.Name)
		result.Namespace = cmp.Or(result.Namespace, a.Namespace)
		result.ID = cmp.Or(result.ID, a.ID)
		result.Ties = append(result.Ties, api.TieWithSchema{Tie: a.Tie})
	}
	return result, err
}

func batchMutate(r *transport.Request, body api.Batch[api.AssociationRequest]) (api.BatchResults, error) {
	return batch(body, func(request api.AssociationRequest) (api.AssociationResult, error) { return mutate(r, request) })
}

// mutate changes one resource's associations, and answers with all that it then has, or
// in a dry run with none. Once all items are known to be well formed, each is a write of
// its own, because Confluent keeps those before a failure.
func mutate(r *transport.Request, body api.AssociationRequest) (api.AssociationResult, error) {
	request, err := associationRequest(r, body)
	if err != nil {
		return api.AssociationResult{}, err
	}
	if err := association.ValidateBatch(request, bodyContext(r)); err != nil {
		return api.AssociationResult{}, err
	}
	registered := map[string]*api.Schema{} // by association type, "key" or "value"
	for _, item := range request.Items {
		saved, err := writeAssociations(r, func(tx *registry.Tx) ([]association.Saved, error) {
			return association.Mutate(tx, request.Resource, item, bodyContext(r))
		})
		if err != nil {
			return api.AssociationResult{}, err
		}
		for _, s := range saved {
			registered[s.Part] = presentSaved(s).Schema
		}
	}
	if r.Flag(dryRunParam) {
		return api.AssociationResult{Resource: request.Resource}, nil
	}
	return transport.Read(r, func(v *registry.View) (api.AssociationResult, error) {
		all := association.OfResource(v, request.ID, association.Filter{})
		ties := mapped(all, func(a model.Association) api.TieWithSchema {
			return api.TieWithSchema{Tie: a.Tie, Schema: registered[a.Part]}
		})
		return api.AssociationResult{Resource: request.Resource, Ties: ties}, nil
	})
}
