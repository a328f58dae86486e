package association

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records of associations.
var Kind = &registry.Kind{
	ID:       storage.KindAssociation,
	Name:     "association",
	Scope:    func(e storage.Edit) registry.Subject { return registry.Subject(edited(e).Subject) },
	MayRead:  registry.MayReadScope,
	Describe: describeEdit,
	Undo:     registry.Always(registry.UndoRefuses),
	Prefix:   subjectPrefix,
	// An association has three records, of which the history shows one.
	Hidden:    func(e storage.Edit) bool { return e.Key.Parts()[0] != bySubject },
	Migration: &registry.Migration{Noun: "association", Export: export},
}

// edited is the association that an edit wrote, or else the one that it removed.
func edited(e storage.Edit) model.Association {
	return decodeRecord(*cmp.Or(e.After, e.Before))
}

func describeEdit(_ *registry.View, e registry.Edit) registry.Description {
	a := edited(e.Edit)
	subject := registry.Describe(registry.Subject(a.Subject))
	summary := fmt.Sprintf("%s the %s association of %s %.300q with %s", e.Operation(), a.Part, a.Type, a.Name, subject)
	return registry.Description{Summary: summary}
}

// MigrationItem is an association as a [registry.Item].
type MigrationItem model.Association

func export(_ *registry.View, _ storage.Key, record storage.Record) (registry.Item, error) {
	return new(MigrationItem(decodeRecord(record))), nil
}

// Key implements [registry.Item]. Of the three keys, it is the one by resource.
func (it *MigrationItem) Key() storage.Key { return resourceKey(model.Association(*it)) }

// Owner implements [registry.Item].
func (it *MigrationItem) Owner() registry.Subject { return registry.Subject(it.Subject) }

// Describe implements [registry.Item].
func (it *MigrationItem) Describe() string {
	return fmt.Sprintf("the %s association of the resource %.300q", it.Part, it.ID)
}

// Outline implements [registry.Item].
func (it *MigrationItem) Outline() string { return fmt.Sprintf("%.300s", model.Encode(it.Tie)) }

// Canonicalize implements [registry.Item].
func (it *MigrationItem) Canonicalize() error {
	it.Subject = string(registry.ParseSubject(it.Subject))
	if it.ID == "" || it.Type == "" || it.Part == "" || it.Lifecycle == "" {
		return errors.New("it needs a resourceId, a resourceType, an associationType and a lifecycle")
	}
	return nil
}

// Same implements [registry.Item]. The GUID and the times do not count.
func (it *MigrationItem) Same(other registry.Item) bool {
	a := other.(*MigrationItem)
	return it.Tie == a.Tie && it.Resource == a.Resource
}

// WrittenAt implements [registry.TimedItem].
func (it *MigrationItem) WrittenAt() int64 { return it.Updated }

// Import implements [registry.Item]. It replaces the association that the resource has
// for the same part, whose other two keys may differ from the new one's.
func (it *MigrationItem) Import(tx *registry.Tx) error {
	a := model.Association(*it)
	if err := requireWrite(tx.View, a); err != nil {
		return err
	}
	for old := range scan(tx.View, byResource, a.ID, a.Type, a.Part) {
		remove(tx, old)
	}
	store(tx, a)
	return nil
}

// Remove implements [registry.Item].
func (it *MigrationItem) Remove(tx *registry.Tx) error {
	remove(tx, model.Association(*it))
	return nil
}
