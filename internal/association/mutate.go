package association

import (
	"errors"

	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

// Mutate runs one item of a batch of writes, on a resource that has passed
// [Validate].
func Mutate(tx *registry.Tx, resource wire.Resource, item wire.AssociationItem, context string) ([]Saved, error) {
	request := wire.AssociationRequest{Resource: resource, Items: []wire.AssociationItem{item}}
	switch item.Operation {
	case wire.CreateAssociation, wire.UpsertAssociation:
		saved, err := Save(tx, request, SaveOptions{Update: item.Operation == wire.UpsertAssociation, Context: context})
		if errors.Is(err, errcode.InvalidSchema) {
			err = invalid("%v", err)
		}
		return saved, err
	case wire.DeleteAssociation:
		parts, err := partsOf(request.Items)
		if err == nil {
			err = Delete(tx, resource.ID, Filter{Parts: parts}, item.Cascade)
		}
		if errors.Is(err, errcode.AssociationNotFound) {
			err = nil
		}
		return nil, err
	default:
		return nil, invalid(`An item of a batch needs an "opType": CREATE, UPSERT or DELETE.`)
	}
}
