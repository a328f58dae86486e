package association

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Delete removes a resource's associations. With cascade, the subjects that
// they own are permanently deleted too, except in IMPORT mode.
func Delete(tx *registry.Tx, id string, f Filter, cascade bool) error {
	selected := OfResource(tx.View, id, f)
	if len(selected) == 0 {
		return errcode.AssociationNotFound.Errorf("The resource %.300q has no such association.", id)
	}
	for _, a := range selected {
		if err := cmp.Or(requireWrite(tx.View, a), tx.RequireWritable(registry.Subject(a.Subject))); err != nil {
			return err
		}
	}
	for _, a := range selected {
		if a.Frozen && !cascade {
			return errcode.AssociationFrozen.Errorf(
				"The %s association of %q is frozen. Add cascadeLifecycle=true to delete it with its subject.", a.Part, a.Name)
		}
		remove(tx, a)
	}
	// The subjects go last, because an association protects its subject.
	for _, a := range selected {
		subject := registry.Subject(a.Subject)
		if cascade && a.Lifecycle == model.Strong && !tx.EffectiveMode(subject).Imports() {
			if err := purge(tx, subject); err != nil {
				return err
			}
		}
	}
	return nil
}

// purge permanently deletes a subject, whether it is live, soft-deleted or gone.
func purge(tx *registry.Tx, subject registry.Subject) error {
	exists, live := tx.Records.Subject(subject)
	if !exists {
		return nil
	}
	if live {
		if _, err := tx.DeleteSubject(subject); err != nil {
			return err
		}
	}
	_, err := tx.PurgeSubject(subject)
	return err
}
