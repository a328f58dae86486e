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
	doomed := OfResource(tx.View, id, f)
	if len(doomed) == 0 {
		return errcode.AssociationNotFound.Errorf("The resource %.300q has no such association.", id)
	}
	for _, a := range doomed {
		if err := cmp.Or(requireWrite(tx.View, a), tx.RequireWritable(registry.Subject(a.Subject))); err != nil {
			return err
		}
	}
	for _, a := range doomed {
		if a.Frozen && !cascade {
			return errcode.AssociationFrozen.Errorf("The %s association of %q is frozen. Add cascadeLifecycle=true to delete it with its subject.", a.Part, a.Name)
		}
		remove(tx, a)
	}
	for _, a := range doomed {
		subject := registry.Subject(a.Subject)
		if cascade && a.Lifecycle == model.Strong && !tx.EffectiveMode(subject).Imports() {
			if err := purge(tx, subject); err != nil {
				return err
			}
		}
	}
	return nil
}

func purge(tx *registry.Tx, subject registry.Subject) (err error) {
	exists, live := tx.Records.Subject(subject)
	if live {
		_, err = tx.DeleteSubject(subject)
	}
	if exists && err == nil {
		_, err = tx.PurgeSubject(subject)
	}
	return err
}
