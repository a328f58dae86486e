package association

import (
	"errors"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Mutate runs one item of a batch of writes, on a resource that has passed
// [Validate].
func Mutate(tx *registry.Tx, resource model.Resource, item Item, context string) ([]Saved, error) {
	request := Request{Resource: resource, Items: []Item{item}}
	switch item.Operation {
	case OpCreate, OpUpsert:
		saved, err := Save(tx, request, SaveOptions{Update: item.Operation == OpUpsert, Context: context})
		if errors.Is(err, errcode.InvalidSchema) {
			err = invalid("%v", err)
		}
		return saved, err
	case OpDelete:
		parts, err := partsOf(request.Items)
		if err != nil {
			return nil, err
		}
		err = Delete(tx, resource.ID, Filter{Parts: parts}, item.Cascade)
		if errors.Is(err, errcode.AssociationNotFound) {
			return nil, nil // In a batch, deleting what is not there succeeds.
		}
		return nil, err
	default:
		return nil, invalid(`An item of a batch needs an "opType": CREATE, UPSERT or DELETE.`)
	}
}
