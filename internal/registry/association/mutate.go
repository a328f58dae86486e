package association

import (
	"errors"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

var errNoOperation = invalid(`An item of a batch needs an "opType": CREATE, UPSERT or DELETE.`)

// ValidateBatch checks the items of a request that has passed [Validate], for the faults
// that do not depend on what is stored. It comes before the first item is written, so
// such a request writes nothing.
func ValidateBatch(request Request, context string) error {
	for _, item := range request.Items {
		parts, err := partsOf([]Item{item})
		if err != nil {
			return err
		}
		s := saving{Item: item, SaveOptions: SaveOptions{Context: context}}
		s.wanted.Resource = request.Resource
		s.wanted.Part = parts[0]
		switch item.Operation {
		case OpCreate:
			err = s.validateCreate()
		case OpUpsert:
			err = s.validateUpsert()
		case OpDelete:
		default:
			err = errNoOperation
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// validateCreate takes the steps of a create that read nothing.
func (s *saving) validateCreate() error {
	if err := s.applyDefaults(); err != nil {
		return err
	}
	if err := s.chooseSubject(); err != nil {
		return err
	}
	return s.checkLifecycle()
}

// validateUpsert checks only what the item states, since the rest may come from the
// association that exists.
func (s *saving) validateUpsert() error {
	s.wanted.Lifecycle = s.Lifecycle
	s.wanted.Frozen = model.Or(s.Frozen, false)
	if s.Subject != nil {
		s.subject = registry.Qualify(s.Context, *s.Subject)
	} else if s.wanted.Frozen {
		s.subject = s.defaultSubject()
	}
	return s.checkLifecycle()
}

// Mutate runs one item of a request that has passed [ValidateBatch].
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
		return nil, errNoOperation
	}
}
